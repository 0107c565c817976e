#include "report/browser-report.h"
#include "report/diagnosis.h"
#include "system/text.h"

#define MAX_ERRORS 3

/* Indents every line, and keeps the user's text from steering the terminal. */
G_GNUC_PRINTF(3, 4) static void append_lines(GString *out, int indent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *clean = text_clean(text, G_MAXINT);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(clean), "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "%*s%s\n", indent, "", *line);
}

static void append_each(GString *out, int indent, const GPtrArray *texts, guint most)
{
    for (guint i = 0; i < MIN(texts->len, most); i++)
        append_lines(out, indent, "%s", (char *)texts->pdata[i]);
}

static void append_step(GString *out, const StepResult *step, const Style *style)
{
    g_string_append(out, step->failures->len ? style->red : style->dim);
    append_lines(out, 2, "%4u %6u %6u %9u %5u  %s", step->step->line, step->score.tally.passed,
                 step->score.tally.failed, step->not_reached, step->score.score,
                 step->step->instruction);
    g_string_append(out, style->reset);
    if (!step->failures->len)
        return;
    append_each(out, 9, step->errors, MAX_ERRORS);
    g_autoptr(GPtrArray) faults = browser_words_faults(step->failures);
    append_each(out, 9, faults, faults->len);
    const Play *first = step->failures->pdata[0];
    if (first->screenshot)
        append_lines(out, 9, "screenshot: %s", first->screenshot);
}

static void append_test(GString *out, const TestResult *result, const Style *style)
{
    Tally tally = result->score.tally;
    gboolean clean = tally.passed == result->plays->len;
    g_autofree char *class = browser_words_class(result);
    g_autofree char *figures = browser_words_figures(result);
    g_string_append_printf(out, "\n%s",
                           clean          ? style->green
                           : tally.passed ? style->yellow
                                          : style->red);
    append_lines(out, 0, "%s: %s", result->test->name, class);
    g_string_append(out, style->reset);
    append_lines(out, 2, "%s", figures);
    g_autoptr(GPtrArray) asides = browser_words_asides(result);
    append_each(out, 2, asides, asides->len);
    if (clean)
        return;
    append_lines(out, 2, "line passed failed unreached score  step");
    for (guint i = 0; i < result->test->steps->len; i++)
        append_step(out, &result->steps[i], style);
}

static void append_heading(GString *out, const char *heading, const Style *style)
{
    g_string_append_printf(out, "\n%s%s%s\n", style->bold, heading, style->reset);
}

static void append_recommendations(GString *out, const FlakyCheck *check, const Style *style)
{
    if (check->recommendations->len)
        append_heading(out, "Recommendations", style);
    for (guint i = 0; i < check->recommendations->len; i++) {
        const Recommendation *advice = check->recommendations->pdata[i];
        append_lines(out, 2, "%s:%u: %s", check->suite->path, advice->step->line,
                     advice->step->instruction);
        append_lines(out, 4, "%s", advice->message);
        if (advice->wait)
            append_lines(out, 4, "Add before it: %s", advice->wait);
    }
}

static void append_repairs(GString *out, const FlakyCheck *check, const Style *style)
{
    append_heading(out, "Repairs", style);
    g_autoptr(GPtrArray) lines = browser_words_repairs(check);
    append_each(out, 2, lines, lines->len);
    if (check->patch) {
        g_string_append_c(out, '\n');
        append_lines(out, 2, "%s", check->patch);
    }
}

static void append_summary(GString *out, const FlakyCheck *check, const Style *style)
{
    g_autofree char *counts = browser_words_counts(check);
    append_heading(out, counts, style);
    append_lines(out, 0, "Overall flakiness: %u of 100", check->overall_score);
    g_autoptr(GPtrArray) lines = browser_words_summary(check);
    append_each(out, 0, lines, lines->len);
}

void browser_report_text(GString *out, const FlakyCheck *check, const Style *style)
{
    g_autofree char *extent = browser_words_extent(check);
    append_lines(out, 0, "%s: %s", check->suite->name, extent);
    for (guint i = 0; i < check->results->len; i++)
        append_test(out, check->results->pdata[i], style);
    append_recommendations(out, check, style);
    if (check->repairs)
        append_repairs(out, check, style);
    if (check->diagnoses && check->diagnoses->len)
        append_heading(out, "Under stress", style);
    for (guint i = 0; check->diagnoses && i < check->diagnoses->len; i++)
        text_append_diagnosis(out, check->diagnoses->pdata[i], style);
    append_summary(out, check, style);
}
