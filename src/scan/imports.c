#include "scan/imports.h"

#include "scan/span.h"

#define OPENED_LIMIT 64

/* A form of import. Its groups: `module`; `alias`, a name for the module itself; `members`, a list
 * such as "a, b as c, *"; `open`, which opens the module; `async`, a function's name. */
static const struct {
    Dialect dialect;
    const char *pattern;
} forms[] = {
    {PYTHON, "import (?<members>[\\w., ]+ as [\\w., ]+)"},
    {PYTHON, "from (?<module>[\\w.]++) +import\\b *+(?|\\((?<members>[^()]{0,4000})|([^\\n#;]+))"},
    {PYTHON, "async def (?<async>(?!test)\\w+)"},
    {JAVASCRIPT, "\\bimport\\s++(?:(?:\\*\\s*as\\s+)?(?<alias>[\\w$]++)[\\s,]*+)?"
                 "(?:\\{(?<members>[^{}]{0,4000})\\}\\s*+)?from\\s*['\"](?<module>[^'\"\\n]+)"},
    {JAVASCRIPT, "\\b(?:const|let|var|import)\\s++(?:(?<alias>[\\w$]++)|"
                 "\\{(?<members>[^{}]{0,4000})\\})\\s*=\\s*(?:require|"
                 "await import)\\(['\"](?<module>[^'\"\\n]+['\"]\\)[.\\w]*)"},
    {JAVASCRIPT, "(?|async function (?<async>[\\w$]+)|const ([\\w$]++) = async\\b)"},
    {CSHARP, "using (?:(?<open>static) +|(?<alias>\\w++) *= *)(?<module>[\\w.]+);"},
    {GO, "(?m)^(?:import |\\t| +)(?:(?<open>\\.)|(?<alias>\\w++)) \"(?<module>[\\w./-]+)\"\\r?$"},
    {JAVA, "import static (?<module>[\\w.]+)\\.(?<members>\\w+|\\*);"},
    {RUST, "\\buse (?|(?<module>[\\w:]+)::\\{(?<members>[^;]{0,4000})|([\\w:]+)::([\\w *]+);)"},
};

/* Joins the words with dots: "node:timers/promises" gives "timers.promises". */
static char *dotted(const char *module, const char *member)
{
    g_autofree char *path = g_strconcat(module, ".", member, NULL);
    GString *name = g_string_new(NULL);
    for (const char *at = path + (g_str_has_prefix(path, "node:") ? 5 : 0); *at; at++) {
        if (!is_word_byte(*at))
            continue;
        if (name->len && !is_word_byte(at[-1]))
            g_string_append_c(name, '.');
        g_string_append_c(name, *at);
    }
    return g_string_free(name, FALSE);
}

static void open_module(Imports *imports, const char *module)
{
    if (imports->opened->len < OPENED_LIMIT)
        g_ptr_array_add(imports->opened, dotted(module, ""));
}

static void add_member(Imports *imports, const char *module, char *member)
{
    char *rename = strstr(member, " as ") ?: strstr(member, ": ");
    if (rename)
        *rename = '\0';
    g_strstrip(member);
    if (g_str_equal(member, "*")) {
        open_module(imports, module);
    } else if (*member) {
        char *target = dotted(module, g_str_equal(member, "self") ? "" : member);
        const char *last = strrchr(target, '.');
        const char *alias = last ? last + 1 : target;
        if (rename)
            alias = g_strstrip(strchr(rename + 1, ' '));
        g_hash_table_insert(imports->aliases, g_strdup(alias), target);
    }
}

/* Rust nests lists, as in "a::{b, c}". Returns what follows the list. */
static const char *add_members(Imports *imports, const char *module, const char *list)
{
    while (*list && *list != '}') {
        gsize length = strcspn(list, ",{}");
        g_autofree char *member = g_strndup(list, length);
        list += length;
        if (*list == '{') {
            g_autofree char *inner = dotted(module, member);
            list = add_members(imports, inner, list + 1);
        } else {
            add_member(imports, module, member);
            list += *list == ',';
        }
    }
    return list + (*list == '}');
}

static char *group(const GMatchInfo *match, const char *name)
{
    return g_match_info_fetch_named(match, name) ?: g_strdup("");
}

static void add_import(Imports *imports, const GMatchInfo *match)
{
    g_autofree char *module = group(match, "module");
    g_autofree char *alias = group(match, "alias");
    g_autofree char *members = group(match, "members");
    g_autofree char *open = group(match, "open");
    g_autofree char *async = group(match, "async");
    if (*alias)
        g_hash_table_insert(imports->aliases, g_strdup(alias), dotted(module, ""));
    if (*async)
        g_hash_table_insert(imports->aliases, g_strdup(async), g_strdup(OWN_ASYNC));
    if (*open)
        open_module(imports, module);
    add_members(imports, module, members);
}

Imports imports_read(Dialect dialect, const char *text, gsize length)
{
    Imports imports = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       g_ptr_array_new_with_free_func(g_free)};
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (forms[i].dialect != dialect)
            continue;
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match_full(regex_for(forms[i].pattern), text, (gssize)length, 0, 0, &match, NULL);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL))
            add_import(&imports, match);
    }
    return imports;
}

void imports_clear(Imports *imports)
{
    g_hash_table_unref(imports->aliases);
    g_ptr_array_unref(imports->opened);
}
