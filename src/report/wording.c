#include "report/wording.h"

#include "system/text.h"
#include "verdict/statistics.h"

const Section report_sections[] = {
    {STANDING_REGRESSION, "Regressions", "These are not flakes: fix or revert the change."},
    {STANDING_FAILING, "Always failing", NULL},
    {STANDING_NEW, "New and failing", NULL},
    {STANDING_SUSPECT, "Suspect",
     "To tell a flake from a break, rerun it on the same code: jostle investigate TEST"},
    {STANDING_FLAKY, "Flaky", "To find the cause: jostle investigate TEST"},
    {STANDING_FIXED, "Fixed", NULL},
    {0},
};

static gboolean is_explained(const Judgement *judgement)
{
    return judgement->diagnosis &&
           (judgement->diagnosis->verdict != VERDICT_NOT_REPRODUCED || !judgement->tally.failed);
}

GPtrArray *wording_listed(const Findings *findings, const Section *section)
{
    const GPtrArray *all = findings->analysis->lists[section->standing];
    GPtrArray *listed = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        Judgement *judgement = all->pdata[i];
        if (!is_explained(judgement) &&
            (section->standing != STANDING_NEW || judgement->tally.failed))
            g_ptr_array_add(listed, judgement);
    }
    return listed;
}

char *wording_counts(const Findings *findings)
{
    static const char *const words[STANDING_COUNT] = {[STANDING_REGRESSION] = "regression",
                                                      [STANDING_FAILING] = "always failing",
                                                      [STANDING_FLAKY] = "flaky",
                                                      [STANDING_SUSPECT] = "suspect",
                                                      [STANDING_FIXED] = "fixed",
                                                      [STANDING_STABLE] = "stable",
                                                      [STANDING_NEW] = "new",
                                                      [STANDING_SKIPPED] = "skipped"};
    GString *text = g_string_new(NULL);
    for (Standing standing = STANDING_COUNT - 1; standing > STANDING_UNSEEN; standing--) {
        guint count = findings->analysis->lists[standing]->len;
        if (count || standing == STANDING_FLAKY)
            g_string_append_printf(text, "%s%u %s%s", text->len ? ", " : "", count, words[standing],
                                   standing == STANDING_REGRESSION ? plural(count) : "");
    }
    return g_string_free(text, FALSE);
}

double wording_score(const Findings *findings)
{
    double score = findings->analysis->flake_score;
    return score < 100 ? MIN(score, 99.9) : 100;
}

char *wording_headline(const Findings *findings)
{
    guint tests = findings->analysis->total_tests;
    guint runs = evidence_run_count(findings->evidence);
    GString *text = g_string_new(NULL);
    if (tests && runs)
        g_string_printf(text, "FlakeScore %.1f: ", wording_score(findings));
    g_string_append_printf(text, "%u test%s", tests, plural(tests));
    if (runs)
        g_string_append_printf(text, " in %u run%s", runs, plural(runs));
    if (findings->trials > runs)
        g_string_append_printf(text, ", %u trial%s in all", findings->trials,
                               plural(findings->trials));
    return g_string_free(text, FALSE);
}

char *wording_run(const Findings *findings, guint run)
{
    const Origin *origin = &evidence_run(findings->evidence, run)->origin;
    if (origin->commit)
        return g_strdup_printf("run %u (commit %.10s)", run + 1, origin->commit);
    if (origin->source)
        return g_strdup_printf("run %u (%s)", run + 1, origin->source);
    return g_strdup_printf("run %u", run + 1);
}

static void append_run(GString *text, const char *lead, const Findings *findings, guint run)
{
    g_autofree char *name = wording_run(findings, run);
    g_string_append_printf(text, "%s%s", lead, name);
}

static void append_rate(GString *text, const Findings *findings, const Judgement *judgement)
{
    Tally tally = judgement->tally;
    g_string_append_printf(text, "failed %u of %u", tally.failed, tally_total(tally));
    if (findings->provoked) {
        g_string_append(text, " under varied conditions, which is not its natural rate");
        return;
    }
    double interval[2];
    wilson_interval(tally, interval);
    double percent = 100 * tally_failure_rate(tally);
    int decimals = percent < 2 || percent > 98;
    g_string_append_printf(text, " (%.*f%%, 95%% interval %.*f-%.*f%%)", decimals, percent,
                           decimals, 100 * interval[0], decimals, 100 * interval[1]);
    if (findings->recorded && judgement->reading.proven)
        g_string_append(text, ", with both outcomes on the same code");
    if (judgement->reading.trend != TREND_STEADY)
        g_string_append(text, judgement->reading.trend == TREND_RISING ? "; getting worse"
                                                                       : "; getting better");
}

char *wording_reason(const Findings *findings, const Judgement *judgement)
{
    const char *doubt = evidence_test(findings->evidence, judgement->test)->doubt;
    const Reading *reading = &judgement->reading;
    Tally tally = judgement->tally;
    if (is_explained(judgement) && judgement->diagnosis->summary)
        return g_strdup(judgement->diagnosis->summary);
    if (doubt || !tally.failed)
        return g_strdup(doubt ? doubt : "never failed in a whole run");

    GString *text = g_string_new(NULL);
    if (judgement->variant && *judgement->variant)
        g_string_printf(text, "on %s, ", judgement->variant);
    if (reading->standing == STANDING_FLAKY) {
        append_rate(text, findings, judgement);
    } else if (reading->standing == STANDING_REGRESSION) {
        append_run(text, "has failed every time since ", findings, reading->since);
    } else if (reading->standing == STANDING_SUSPECT) {
        append_run(text, "passed until it failed once, in ", findings, reading->since);
    } else if (reading->standing == STANDING_FIXED) {
        append_run(text, "broke in ", findings, reading->since);
        append_run(text, " and has passed since ", findings, reading->until);
    } else {
        g_string_append_printf(text, "failed %u of %u", tally.failed, tally_total(tally));
    }
    if (!findings->analysis->same_code && !judgement->variant &&
        judgement->last_run + 1 < evidence_run_count(findings->evidence))
        append_run(text, "; it last ran in ", findings, judgement->last_run);
    return g_string_free(text, FALSE);
}

char *wording_figures(const Findings *findings, const Judgement *judgement)
{
    Spread spread = test_record_spread(evidence_test(findings->evidence, judgement->test));
    g_autofree char *mean = duration_format(spread.mean);
    g_autofree char *deviation = duration_format(spread.deviation);
    g_autofree char *least = duration_format(spread.least);
    g_autofree char *most = duration_format(spread.most);
    g_autofree char *lost = duration_format(judgement->lost_ms);
    GString *text = g_string_new(NULL);
    if (!findings->provoked)
        g_string_printf(text, "score %.0f, %s; ", flakiness_score(judgement->tally),
                        flakiness_class(judgement->tally));
    g_string_append_printf(text, "takes %s ± %s (%s to %s)", mean, deviation, least, most);
    if (findings->recorded && !findings->provoked)
        g_string_append_printf(text, "; broke %u build%s, lost %s", judgement->builds_broken,
                               plural(judgement->builds_broken), lost);
    return g_string_free(text, FALSE);
}

char *wording_failure(const Failure *failure)
{
    g_autofree char *line = g_strndup(failure->message, strcspn(failure->message, "\n"));
    g_autofree char *cut = text_clean(line, 160);
    GString *text = g_string_new(failure->type);
    g_string_append_printf(text, "%s%s%s", text->len && *cut ? ": " : "", cut,
                           strlen(line) > 160 ? "…" : "");
    if (text->len == 0)
        g_string_append(text, "no message");
    if (*failure->place)
        g_string_append_printf(text, " (%s)", failure->place);
    return g_string_free(text, FALSE);
}

GPtrArray *wording_shared_failures(const Findings *findings)
{
    const GArray *groups = findings->analysis->groups;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < groups->len && lines->len < 5 && !findings->provoked; i++) {
        const FailureGroup *group = &g_array_index(groups, FailureGroup, i);
        if (group->tests->len < 2 || !*group->failure->signature ||
            g_str_equal(group->failure->message, FAILURE_NOT_KEPT))
            continue;
        g_autofree char *failure = wording_failure(group->failure);
        g_ptr_array_add(lines, g_strdup_printf("%u× in %u tests: %s", group->count,
                                               group->tests->len, failure));
    }
    return lines;
}

GPtrArray *wording_warnings(const Findings *findings)
{
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint index = evidence_run_count(findings->evidence); index-- > 0;) {
        const RunRecord *run = evidence_run(findings->evidence, index);
        g_autofree char *name = wording_run(findings, index);
        *name = g_ascii_toupper(*name);
        if (run->problem)
            g_ptr_array_add(warnings, g_strdup_printf("%s is incomplete: %s", name, run->problem));
        if (findings->analysis->outages[index])
            g_ptr_array_add(warnings,
                            g_strdup_printf("%s was an outage: %u of %u tests failed, then "
                                            "recovered. It is not held against them.",
                                            name, run->tests_failed, run->tests_run));
    }
    return warnings;
}

guint trend_span(const Findings *findings)
{
    return CLAMP(evidence_run_count(findings->evidence) / 5, 5, 20);
}

char *wording_trend(const Findings *findings)
{
    guint runs = evidence_run_count(findings->evidence);
    guint span = trend_span(findings);
    if (findings->analysis->same_code || findings->provoked || runs < 2 * span ||
        findings->analysis->lists[STANDING_FLAKY]->len == 0)
        return NULL;
    g_autofree double *scores = analysis_score_trend(findings, span);
    return g_strdup_printf("Trend: the score was %.1f over the first %u runs, and %.1f over the "
                           "latest %u.",
                           scores[span - 1], span, scores[runs - 1], span);
}
