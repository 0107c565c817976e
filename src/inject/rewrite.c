#include "inject/rewrite.h"

#include "inject/marks.h"
#include "system/embedded.h"

/* Every form that is written here has its pattern in marks.c. */

typedef enum {
    INSERT_CLOSE,
    INSERT_LINT_OFF,
    INSERT_LOADER,
    INSERT_PAUSE,
    INSERT_OPEN,
} InsertKind;

typedef struct {
    guint32 offset;
    InsertKind kind; /* also the order among those at one offset */
    const DelaySite *site;
} Insert;

char *site_name(const SourceFile *file, const DelaySite *site)
{
    return g_strdup_printf("%s:%u", file->path, site->line);
}

/* Appends a runtime without its comments and indentation, if `separator` makes it one line. */
static void append_runtime(GString *out, const char *name, const char *comment,
                           const char *separator)
{
    g_auto(GStrv) lines = g_strsplit(embedded_get(name, NULL), "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *code = *line + strspn(*line, " ");
        gboolean is_jsdoc = g_str_has_prefix(code, "/**") || g_str_has_prefix(code, "* ");
        if (*code && !is_jsdoc && !g_str_has_prefix(code, comment))
            g_string_append(g_string_append(out, *separator == ' ' ? code : *line), separator);
    }
}

static void set_range(GString *runtime, const char *before, const char *between,
                      const DelayPlan *plan)
{
    g_autofree char *usual = g_strdup_printf("%s0%s%d", before, between, DEFAULT_MAX_DELAY_MS);
    g_autofree char *wanted =
        g_strdup_printf("%s%u%s%u", before, plan->least_ms, between, plan->most_ms);
    g_string_replace(runtime, usual, wanted, 1);
}

static void append_javascript_runtime(GString *out, const SourceFile *file, const DelayPlan *plan,
                                      const char *newline)
{
    g_autoptr(GString) runtime = g_string_new(NULL);
    append_runtime(runtime, "inject/delays.js", "//", " ");
    set_range(runtime, "__jostleStart(", ", ", plan);
    const char *types = "/** @type {(ms: number, id: number, kind?: string) => <T>(v: T) => T} */";
    if (file->language->id != LANGUAGE_JAVASCRIPT)
        g_string_replace(runtime, "__jostle(ms, id, kind)",
                         "__jostle(ms: number, id: number, kind?: string): <T>(value: T) => T", 1);
    g_string_replace(runtime, "function __jostleStart",
                     "/* istanbul ignore next */ function __jostleStart", 1);
    g_string_append_printf(out, "/* c8 ignore start */%s// @ts-ignore%s%s %s%s", newline, newline,
                           types, runtime->str, newline);
}

/* Each file has a class of its own, so that any subset of them compiles. */
static char *csharp_class(const SourceFile *file)
{
    return g_strdup_printf("__Jostle%08x", g_str_hash(file->path));
}

static void append_csharp_runtime(GString *out, const SourceFile *file, const DelayPlan *plan,
                                  const char *newline)
{
    g_autoptr(GString) runtime = g_string_new(NULL);
    g_autofree char *name = csharp_class(file);
    append_runtime(runtime, "inject/delays.cs", "//", newline);
    set_range(runtime, "Least = ", ", Most = ", plan);
    g_string_replace(runtime, "__Jostle", name, 0);
    g_string_replace(runtime, "System.", "global::System.", 0);
    g_string_append(out, runtime->str);
}

static void append_python_loader(GString *out, const DelayPlan *plan)
{
    g_autoptr(GString) runtime = g_string_new(NULL);
    append_runtime(runtime, "inject/delays.py", "#", "\\n");
    set_range(runtime, "LEAST, MOST = ", ", ", plan);
    g_string_replace(runtime, "\"", "\\x22", 0);
    g_string_append_printf(
        out, "__jostle__ = (lambda jostle: exec(\"%s\", jostle) or jostle[\"at\"])({})",
        runtime->str);
}

static void append_footer(GString *out, const SourceFile *file, const DelayPlan *plan)
{
    const char *newline = memchr(file->text, '\r', file->length) ? "\r\n" : "\n";
    g_string_append(out, newline);
    if (file->language->id == LANGUAGE_PYTHON) {
        append_python_loader(out, plan);
    } else {
        g_string_append_printf(out, MARK_BEGIN " `jostle restore` takes the delays out.%s",
                               newline);
        if (file->language->id == LANGUAGE_CSHARP)
            append_csharp_runtime(out, file, plan, newline);
        else
            append_javascript_runtime(out, file, plan, newline);
        g_string_append(out, MARK_END);
    }
    g_string_append(out, newline);
}

static void append_call(GString *out, const SourceFile *file, const DelaySite *site, int ms)
{
    /* As in `await(x)`: a space could not be told from the user's own, later. */
    gboolean glued = out->len > 0 && g_ascii_isalpha(out->str[out->len - 1]);
    gboolean pauses = site->kind == SITE_PAUSE;
    if (file->language->id == LANGUAGE_PYTHON) {
        g_string_append_printf(out, pauses ? "await %s(%d, %u, \"pause\"); " : "%s(%d, %u)(",
                               glued && !pauses ? "(__jostle__)" : "__jostle__", ms, site->id);
        return;
    }
    g_string_append(out, pauses ? "await " : glued ? "/*jostle:*/" : "");
    if (file->language->id == LANGUAGE_CSHARP) {
        g_autofree char *name = csharp_class(file);
        g_string_append_printf(out, "%s.At(%d, %u).%s", name, ms, site->id,
                               pauses ? "Pause(); " : "Stretch(");
        return;
    }
    static const char *const endings[] = {
        [SITE_AWAIT] = ")(", [SITE_KEPT] = ", \"kept\")(", [SITE_PAUSE] = ", \"pause\")(0); "};
    g_string_append_printf(out, "__jostle(%d, %u%s", ms, site->id, endings[site->kind]);
}

static void append_insert(GString *out, const SourceFile *file, const DelayPlan *plan,
                          const Insert *insert)
{
    if (insert->kind == INSERT_LOADER)
        append_python_loader(g_string_append(out, "; "), plan);
    else if (insert->kind == INSERT_LINT_OFF)
        g_string_append(out, MARK_LINT_OFF MARK_LINT_RULE);
    else if (insert->kind != INSERT_CLOSE)
        append_call(out, file, insert->site, plan_delay(plan, insert->site->id));
    else if (file->language->id == LANGUAGE_PYTHON)
        g_string_append(out, ", jostle=True)");
    else
        g_string_append(out, " /*jostle*/)");
}

static int compare_inserts(gconstpointer first, gconstpointer second)
{
    const Insert *a = first;
    const Insert *b = second;
    return a->offset != b->offset ? (a->offset > b->offset ? 1 : -1) : (int)a->kind - (int)b->kind;
}

static void add_insert(GArray *inserts, guint32 offset, InsertKind kind, const DelaySite *site)
{
    Insert insert = {offset, kind, site};
    g_array_append_val(inserts, insert);
}

/* After a byte order mark and a shebang line, which have to stay first. */
static guint32 top_of(const SourceFile *file)
{
    const char *top = file->text + (g_str_has_prefix(file->text, "\xEF\xBB\xBF") ? 3 : 0);
    const char *end = g_str_has_prefix(top, "#!") ? strchr(top, '\n') : NULL;
    return (end ? end + 1 : top) - file->text;
}

GBytes *rewrite_file(const SourceFile *file, const DelayPlan *plan, GHashTable *live, guint *count)
{
    g_autoptr(GArray) inserts = g_array_new(FALSE, FALSE, sizeof(Insert));
    for (guint i = 0; i < file->sites->len; i++) {
        const DelaySite *site = &g_array_index(file->sites, DelaySite, i);
        g_autofree char *name = live ? site_name(file, site) : NULL;
        if (site->mode > plan->mode || (live && !g_hash_table_contains(live, name)))
            continue;
        ++*count;
        add_insert(inserts, site->start, site->kind == SITE_PAUSE ? INSERT_PAUSE : INSERT_OPEN,
                   site);
        if (site->kind != SITE_PAUSE)
            add_insert(inserts, site->end, INSERT_CLOSE, site);
    }
    if (inserts->len == 0)
        return NULL;
    /* Python hoists nothing, so its runtime has to come before the code that uses it. */
    if (file->first_import)
        add_insert(inserts, file->first_import, INSERT_LOADER, NULL);
    if (file->language->id != LANGUAGE_PYTHON && file->language->id != LANGUAGE_CSHARP)
        add_insert(inserts, top_of(file), INSERT_LINT_OFF, NULL);
    g_array_sort(inserts, compare_inserts);

    GString *out = g_string_new(NULL);
    gsize copied = 0;
    for (guint i = 0; i < inserts->len; i++) {
        const Insert *insert = &g_array_index(inserts, Insert, i);
        g_string_append_len(out, file->text + copied, (gssize)(insert->offset - copied));
        copied = insert->offset;
        append_insert(out, file, plan, insert);
    }
    g_string_append_len(out, file->text + copied, (gssize)(file->length - copied));
    if (!file->first_import)
        append_footer(out, file, plan);
    return g_string_free_to_bytes(out);
}
