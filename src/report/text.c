#include "system/text.h"
#include "report/diagnosis.h"
#include "report/formats.h"
#include "report/wording.h"

/* More than this scrolls the summary out of sight; the other formats have them all. */
#define MAX_TESTS 50
#define MAX_WARNINGS 10
#define MAX_FAILURES 3

static void append_line(GString *out, const char *lead, const char *colour, const char *text,
                        const Style *style)
{
    g_autofree char *clean = text_clean(text, G_MAXSIZE);
    g_string_append_printf(out, "%s%s%s%s\n", lead, colour, clean, *colour ? style->reset : "");
}

static void append_rest(GString *out, guint count, guint shown)
{
    if (count > shown)
        g_string_append_printf(out, "  … and %u more; --format json or html has them all\n",
                               count - shown);
}

static void append_test(GString *out, const Findings *findings, const Judgement *judgement,
                        const Style *style)
{
    g_autofree char *reason = wording_reason(findings, judgement);
    append_line(out, "  ", style->bold, test_table_id(findings->tests, judgement->test), style);
    append_line(out, "    ", "", reason, style);
    if (judgement->reading.standing == STANDING_FLAKY) {
        g_autofree char *figures = wording_figures(findings, judgement);
        append_line(out, "    ", "", figures, style);
    }
    g_autoptr(GPtrArray) failures = judgement_failures(findings, judgement);
    for (guint i = 0; i < MIN(failures->len, MAX_FAILURES); i++) {
        const FailureCount *seen = failures->pdata[i];
        g_autofree char *lead = g_strdup_printf("    %u× ", seen->count);
        g_autofree char *failure = wording_failure(seen->failure);
        append_line(out, lead, style->dim, failure, style);
    }
}

static void append_section(GString *out, const Findings *findings, const Section *section,
                           const Style *style)
{
    g_autoptr(GPtrArray) listed = wording_listed(findings, section);
    if (listed->len == 0)
        return;
    const char *colour = style->red;
    if (section->standing == STANDING_FLAKY || section->standing == STANDING_SUSPECT)
        colour = style->yellow;
    else if (section->standing == STANDING_FIXED)
        colour = style->green;
    g_string_append_printf(out, "%s%s%s (%u)%s\n", style->bold, colour, section->heading,
                           listed->len, style->reset);
    for (guint i = 0; i < MIN(listed->len, MAX_TESTS); i++)
        append_test(out, findings, listed->pdata[i], style);
    append_rest(out, listed->len, MAX_TESTS);
    if (section->advice)
        append_line(out, "  ", style->cyan, section->advice, style);
    g_string_append_c(out, '\n');
}

static void append_groups(GString *out, const Findings *findings, const Style *style)
{
    g_autoptr(GPtrArray) shared = wording_shared_failures(findings);
    if (shared->len == 0)
        return;
    append_line(out, "", style->bold, "Failures that several tests share", style);
    for (guint i = 0; i < shared->len; i++)
        append_line(out, "  ", "", shared->pdata[i], style);
    g_string_append_c(out, '\n');
}

static void append_output_tail(GString *out, const Evidence *evidence, const Style *style)
{
    for (guint index = 0; index < evidence_run_count(evidence); index++) {
        const RunRecord *run = evidence_run(evidence, index);
        if (!run->problem || !run->output_tail || !*run->output_tail)
            continue;
        g_string_append_printf(out, "The output of run %u ended with:\n", index + 1);
        g_autofree char *tail = g_strchomp(g_strdup(run->output_tail));
        g_auto(GStrv) lines = g_strsplit(tail, "\n", -1);
        for (guint i = MAX(g_strv_length(lines), 12) - 12; lines[i]; i++)
            append_line(out, "  ", style->dim, lines[i], style);
        return;
    }
}

static void append_warnings(GString *out, const Findings *findings, const Style *style)
{
    g_autoptr(GPtrArray) warnings = wording_warnings(findings);
    for (guint i = 0; i < MIN(warnings->len, MAX_WARNINGS); i++)
        append_line(out, "", style->yellow, warnings->pdata[i], style);
    append_rest(out, warnings->len, MAX_WARNINGS);
    append_output_tail(out, findings->evidence, style);
    if (warnings->len)
        g_string_append_c(out, '\n');
}

void report_text(GString *out, const Findings *findings, const Style *style)
{
    if (findings->diagnoses->len)
        text_append_diagnoses(out, findings, style);
    if (out->len && !g_str_has_suffix(out->str, "\n\n"))
        g_string_append_c(out, '\n');
    for (const Section *section = report_sections; section->heading; section++)
        append_section(out, findings, section, style);
    append_groups(out, findings, style);
    append_warnings(out, findings, style);

    g_autofree char *headline = wording_headline(findings);
    g_autofree char *counts = wording_counts(findings);
    g_autofree char *trend = wording_trend(findings);
    g_string_append_printf(out, "%s%s%s (%s)\n", style->bold, headline, style->reset, counts);
    if (trend)
        append_line(out, "", "", trend, style);
    if (findings->stopped)
        append_line(out, "Stopped early: ", style->yellow, findings->stopped, style);
    for (guint i = 0; i < findings->limits->len; i++)
        append_line(out, "", style->dim, findings->limits->pdata[i], style);
}
