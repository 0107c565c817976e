#include "report/browser-report.h"
#include "system/text.h"
#include "verdict/statistics.h"

#define MAX_LOG_LINES 12

char *browser_words_extent(const FlakyCheck *check)
{
    g_autofree char *duration = duration_format(check->duration_ms);
    return g_strdup_printf("%u test%s, %u run%s each, in %s", check->results->len,
                           plural(check->results->len), check->runs, plural(check->runs), duration);
}

char *browser_words_counts(const FlakyCheck *check)
{
    guint not_run = 0;
    for (guint i = 0; i < check->results->len; i++)
        not_run += !tally_total(((TestResult *)check->results->pdata[i])->score.tally);
    guint tolerated = check->results->len - check->flaky - check->stable_failures -
                      check->stable_passes - not_run;
    GString *counts = g_string_new(NULL);
    g_string_append_printf(counts, "%u flaky, %u always failing, %u stable", check->flaky,
                           check->stable_failures, check->stable_passes);
    if (tolerated)
        g_string_append_printf(counts, ", %u mixed but under the threshold", tolerated);
    if (not_run)
        g_string_append_printf(counts, ", %u not run", not_run);
    if (check->lost_runs)
        g_string_append_printf(counts, "; %u run%s lost", check->lost_runs,
                               plural(check->lost_runs));
    if (check->diagnoses)
        g_string_append_printf(counts, "; %u failing under stress", check->diagnoses->len);
    return g_string_free(counts, FALSE);
}

char *browser_words_class(const TestResult *result)
{
    return g_strdelimit(g_strdup(result->classification), "_", ' ');
}

static char *describe_durations(const TestResult *result)
{
    if (!tally_total(result->score.tally))
        return g_strdup("not timed");
    g_autofree char *mean = duration_format(result->mean_ms);
    g_autofree char *spread = duration_format(result->spread_ms);
    g_autofree char *least = duration_format(result->least_ms);
    g_autofree char *most = duration_format(result->most_ms);
    return g_strdup_printf("%s ± %s (%s to %s)", mean, spread, least, most);
}

char *browser_words_figures(const TestResult *result)
{
    g_autofree char *durations = describe_durations(result);
    gboolean repeats =
        result->consistent_error && result->plays->len - result->score.tally.passed > 1;
    return g_strdup_printf("passed %u of %u, flakiness %u, %s%s", result->score.tally.passed,
                           result->plays->len, result->score.score, durations,
                           repeats ? ", the same error each time" : "");
}

GPtrArray *browser_words_summary(const FlakyCheck *check)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    if (check->flakiest_test)
        g_ptr_array_add(lines,
                        g_strconcat("Flakiest test: ", check->flakiest_test->test->name, NULL));
    if (check->flakiest_step)
        g_ptr_array_add(lines, g_strdup_printf("Flakiest step: %s (line %u)",
                                               check->flakiest_step->step->instruction,
                                               check->flakiest_step->step->line));
    for (guint i = 0; i < check->limits->len; i++)
        g_ptr_array_add(lines, g_strdup(check->limits->pdata[i]));
    if (check->stopped)
        g_ptr_array_add(lines, g_strconcat("Stopped early: ", check->stopped, NULL));
    return lines;
}

static char *describe_repair(const FlakyCheck *check, const Repair *repair)
{
    guint waits = g_hash_table_size(repair->waits);
    return g_strdup_printf(
        "%s: passed %u of %u reruns with %u wait%s put in, against %u of %u before%s%s",
        repair->before->test->name, repair->after.passed, check->runs, waits, plural(waits),
        repair->before->score.tally.passed, check->runs,
        repair->works ? "" : ". Left out of the patch. ", repair->still ? repair->still : "");
}

GPtrArray *browser_words_repairs(const FlakyCheck *check)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < check->repairs->len; i++)
        g_ptr_array_add(lines, describe_repair(check, check->repairs->pdata[i]));
    if (!lines->len)
        g_ptr_array_add(lines,
                        g_strdup("No verification came true late, so there is no wait to put in."));
    return lines;
}

static void add_lines(GPtrArray *lines, const char *kind, const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len && lines->len < MAX_LOG_LINES; i++) {
        g_autofree char *line = g_strconcat(kind, entries->pdata[i], NULL);
        if (!g_ptr_array_find_with_equal_func(lines, line, g_str_equal, NULL))
            g_ptr_array_add(lines, g_steal_pointer(&line));
    }
}

GPtrArray *browser_words_faults(const GPtrArray *plays)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < plays->len; i++) {
        const PageLog *log = &((Play *)plays->pdata[i])->log;
        add_lines(lines, "console error: ", log->console_errors);
        add_lines(lines, "failed request: ", log->failed_requests);
    }
    return lines;
}

GPtrArray *browser_words_asides(const TestResult *result)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < result->plays->len; i++) {
        const Play *play = result->plays->pdata[i];
        add_lines(lines, "accepted the dialog ", play->log.dialogs);
        if (i + 1 == result->plays->len)
            add_lines(lines, "screenshot: ", play->pictures);
    }
    return lines;
}
