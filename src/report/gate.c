/* A ruling for people. */
#include "report/gate.h"

#include "report/diagnosis.h"
#include "report/wording.h"
#include "system/json.h"
#include "system/text.h"

/* When a database is down, every test fails. The runner has listed them all. */
#define MOST_OF_A_KIND 50

const RemarkWords remark_words[REMARK_KIND_COUNT] = {
    [REMARK_FAILED] = {"failed", "Failed"},
    [REMARK_NEW_FAILURE] = {"newFailures", "Quarantined, but failed in a new way",
                            "If it is the same flake: jostle quarantine add TEST --signature TEXT"},
    [REMARK_BROKEN] = {"alwaysFailing", "Quarantined, but now fails every time",
                       "That is a break: fix or revert the change."},
    [REMARK_NEW_FLAKE] = {"newFlakes", "New or changed, and flaky"},
    [REMARK_FLAKY] = {"flaky", "Flaky", "To find the cause: jostle investigate TEST"},
    [REMARK_FORGIVEN] = {"forgiven", "Forgiven"},
    [REMARK_NOT_RUN] = {"notRun", "Quarantined, and did not run"},
    [REMARK_EXPIRED] = {"expired", "Expired, and gating again",
                        "To renew one: jostle quarantine add TEST --expires 14d"},
    [REMARK_RELEASABLE] = {"releasable", "Ready for release",
                           "To release one: jostle quarantine remove TEST"},
    [REMARK_ADDED] = {"added", "To quarantine"},
    [REMARK_UPDATED] = {"updated", "To update"},
    [REMARK_LISTED] = {"listed", "In quarantine"},
    [REMARK_REMOVED] = {"removed", "Released"},
    [REMARK_REFUSED] = {"refused", "Not proposed"},
};

static char *headline(const Ruling *ruling)
{
    GateTotals totals = ruling_totals(ruling);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Gate %s: %u test%s", ruling_passes(ruling) ? "passed" : "failed",
                    totals.tests, plural(totals.tests));
    guint counts[] = {ruling_count_blocking(ruling), ruling_count(ruling, REMARK_FORGIVEN),
                      ruling_count(ruling, REMARK_FLAKY), totals.skipped};
    static const char *const words[] = {"failing the build", "forgiven", "flaky", "skipped"};
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i])
            g_string_append_printf(text, ", %u %s", counts[i], words[i]);
    if (ruling->problem)
        g_string_append_printf(text, ". The run is incomplete: %s", ruling->problem);
    return g_string_free(text, FALSE);
}

static void add_terms(GPtrArray *lines, const json_t *entry)
{
    static const char *const keys[] = {"owner", "ticket", "expires"};
    g_autoptr(GString) terms = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_text_at(entry, keys[i]))
            g_string_append_printf(terms, "%s%s %s", terms->len ? ", " : "", keys[i],
                                   json_text_at(entry, keys[i]));
    if (terms->len)
        g_ptr_array_add(lines, g_strdup(terms->str));
}

/* What is said under a test's id. */
static GPtrArray *details_of(const Remark *remark)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(lines, g_strdup(remark->reason));
    if (remark->failure)
        g_ptr_array_add(lines, wording_failure(remark->failure));
    gboolean is_new = remark->kind == REMARK_NEW_FAILURE && remark->failure->kind == FAILURE_ERROR;
    if (is_new)
        g_ptr_array_add(lines, g_strconcat("signature: ", remark->failure->signature, NULL));
    const json_t *signatures = json_object_get(remark->entry, "signatures");
    gboolean edits = remark->kind >= REMARK_ADDED && remark->kind <= REMARK_LISTED;
    for (gsize i = 0; (is_new || edits) && i < json_array_size(signatures); i++)
        g_ptr_array_add(lines, g_strconcat("forgives: ",
                                           json_string_value(json_array_get(signatures, i)), NULL));
    add_terms(lines, remark->entry);
    return lines;
}

typedef struct {
    void (*heading)(GString *out, const char *text, const char *colour, const Style *style);
    void (*remark)(GString *out, const Remark *remark, const Style *style);
    void (*sentence)(GString *out, const char *text);
} Layout;

static void append_line(GString *out, const char *indent, const char *text)
{
    g_autofree char *clean = g_strdelimit(text_clean(text, G_MAXSIZE), "\n", ' ');
    g_string_append_printf(out, "%s%s\n", indent, clean);
}

static void text_heading(GString *out, const char *text, const char *colour, const Style *style)
{
    g_autofree char *clean = text_clean(text, G_MAXSIZE);
    g_string_append_printf(out, "%s%s%s%s%s\n", out->len ? "\n" : "", style->bold, colour, clean,
                           style->reset);
}

static void text_remark(GString *out, const Remark *remark, const Style *style)
{
    if (remark->diagnosis) {
        text_append_diagnosis(out, remark->diagnosis, style);
        return;
    }
    append_line(out, "  ", remark->id);
    g_autoptr(GPtrArray) lines = details_of(remark);
    for (guint i = 0; i < lines->len; i++)
        append_line(out, "    ", lines->pdata[i]);
}

static void text_sentence(GString *out, const char *text)
{
    append_line(out, "  ", text);
}

static void markdown_sentence(GString *out, const char *text)
{
    markdown_append_text(g_string_append_c(out, '\n'), text);
    g_string_append_c(out, '\n');
}

static void markdown_heading(GString *out, const char *text, G_GNUC_UNUSED const char *colour,
                             G_GNUC_UNUSED const Style *style)
{
    markdown_append_text(g_string_append(out, out->len ? "\n### " : "## "), text);
    g_string_append(out, "\n\n");
}

static void markdown_remark(GString *out, const Remark *remark, G_GNUC_UNUSED const Style *style)
{
    if (remark->diagnosis) {
        markdown_append_diagnosis(out, remark->diagnosis);
        return;
    }
    markdown_append_text(g_string_append(out, "- <b>"), remark->id);
    g_string_append(out, "</b>");
    g_autoptr(GPtrArray) lines = details_of(remark);
    for (guint i = 0; i < lines->len; i++)
        markdown_append_text(g_string_append(out, "<br>"), lines->pdata[i]);
    g_string_append_c(out, '\n');
}

static void append_kind(GString *out, const Ruling *ruling, RemarkKind kind, const Layout *layout,
                        const Style *style)
{
    guint count = ruling_count(ruling, kind);
    if (count == 0)
        return;
    g_autofree char *heading = g_strdup_printf("%s (%u)", remark_words[kind].heading, count);
    layout->heading(out, heading, kind < REMARK_FLAKY ? style->red : style->yellow, style);
    guint most = ruling->run ? MOST_OF_A_KIND : count;
    for (guint i = 0, shown = 0; i < ruling->remarks->len && shown < most; i++) {
        const Remark *remark = ruling->remarks->pdata[i];
        shown += remark->kind == kind;
        if (remark->kind == kind)
            layout->remark(out, remark, style);
    }
    g_autofree char *more = g_strdup_printf("... and %u more", count - most);
    if (count > most)
        layout->sentence(out, more);
    if (remark_words[kind].advice)
        layout->sentence(out, remark_words[kind].advice);
}

static void append_all(GString *out, const Ruling *ruling, const Layout *layout, const Style *style)
{
    for (RemarkKind kind = 0; kind < REMARK_KIND_COUNT; kind++)
        append_kind(out, ruling, kind, layout, style);
}

static void render_text(GString *out, const Ruling *ruling, const Style *style)
{
    append_all(out, ruling, &(Layout){text_heading, text_remark, text_sentence}, style);
    for (guint i = 0; i < ruling->notes->len; i++)
        append_line(out, i == 0 && out->len ? "\n" : "", ruling->notes->pdata[i]);
    /* It comes last, where a reader of a long log looks first. */
    g_autofree char *verdict = ruling->run ? headline(ruling) : NULL;
    if (verdict)
        text_heading(out, verdict, ruling_passes(ruling) ? style->green : style->red, style);
}

static void render_markdown(GString *out, const Ruling *ruling, const Style *style)
{
    g_autofree char *title = ruling->run ? headline(ruling) : g_strdup("Quarantine");
    markdown_heading(out, title, "", style);
    append_all(out, ruling, &(Layout){markdown_heading, markdown_remark, markdown_sentence}, style);
    for (guint i = 0; i < ruling->notes->len; i++)
        markdown_sentence(out, ruling->notes->pdata[i]);
}

void ruling_render(GString *out, const Ruling *ruling, const char *format, const Style *style)
{
    if (g_str_equal(format, "json"))
        ruling_render_json(out, ruling);
    else if (g_str_equal(format, "junit"))
        ruling_render_junit(out, ruling);
    else if (g_str_equal(format, "markdown"))
        render_markdown(out, ruling, style);
    else
        render_text(out, ruling, style);
}

/* `special` are the characters that would end the field. */
static void append_field(GString *out, const char *lead, const char *text, const char *special)
{
    g_autofree char *clean = text_clean(text, G_MAXSIZE);
    g_string_append(out, lead);
    for (const char *at = clean; *at; at++)
        g_string_append_printf(out, strchr(special, *at) ? "%%%02X" : "%c", *at);
}

static void append_annotation(GString *out, const Remark *remark)
{
    const char *level = remark->blocks                      ? "error"
                        : remark->kind == REMARK_RELEASABLE ? "notice"
                                                            : "warning";
    g_string_append_printf(out, "::%s ", level);
    append_field(out, "title=", remark_words[remark->kind].heading, "%\n:,");
    if (remark->file)
        append_field(out, ",file=", remark->file, "%\n:,");
    if (remark->line)
        g_string_append_printf(out, ",line=%u", remark->line);
    append_field(out, "::", remark->id, "%\n");
    g_autoptr(GPtrArray) lines = details_of(remark);
    for (guint i = 0; i < lines->len; i++)
        append_field(out, "%0A", lines->pdata[i], "%\n");
    if (remark->diagnosis && remark->diagnosis->summary)
        append_field(out, "%0A", remark->diagnosis->summary, "%\n");
    g_string_append_c(out, '\n');
}

void ruling_render_annotations(GString *out, const Ruling *ruling)
{
    if (ruling->problem) {
        append_field(out, "::error title=Incomplete run::", ruling->problem, "%\n");
        g_string_append_c(out, '\n');
    }
    guint shown[REMARK_KIND_COUNT] = {0};
    for (guint i = 0; i < ruling->remarks->len; i++) {
        const Remark *remark = ruling->remarks->pdata[i];
        /* With shards, most entries are for another job's tests. */
        if (remark->kind != REMARK_NOT_RUN && shown[remark->kind]++ < MOST_OF_A_KIND)
            append_annotation(out, remark);
    }
}
