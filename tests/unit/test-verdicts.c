#include "verdict/analysis.h"

#define RUNS 100
#define TESTS 2000

/* One letter a run: P passed, F failed, R failed and then passed, S skipped, - absent. */
static Findings *findings_of(const char *letters, const char *codes, gboolean same_code)
{
    Findings *findings = findings_new("analyze");
    TestIndex test = test_table_add(findings->tests, "a::b");
    for (guint i = 0; letters[i]; i++) {
        g_autoptr(Run) run = run_new();
        if (strchr("FR", letters[i]))
            run_add(run, test, STATUS_FAILED, 10, NULL);
        if (strchr("PRS", letters[i]))
            run_add(run, test, letters[i] == 'S' ? STATUS_SKIPPED : STATUS_PASSED, 30, NULL);
        g_autofree char *code = codes ? g_strndup(codes + i, 1) : NULL;
        evidence_add_run_from(findings->evidence, run, &(Origin){.code = code});
    }
    findings_analyse(findings, same_code);
    return findings;
}

static const char *verdict_of(const char *letters, const char *codes, gboolean same_code)
{
    g_autoptr(Findings) findings = findings_of(letters, codes, same_code);
    return standing_name(findings->analysis->judgements[0].reading.standing);
}

static void each_shape_gets_its_verdict(void)
{
    static const char *const shapes[][2] = {
        {"PPP", "stable-pass"},
        {"P-P", "stable-pass"},
        {"PSP", "stable-pass"},
        {"PP-", "stable-pass"},
        {"SSS", "skipped"},
        {"--P", "new"},
        {"--F", "new"},
        {"F", "stable-fail"},
        {"FSF", "stable-fail"},
        {"PF", "suspect"},
        {"PPPPPPPPPF", "suspect"},
        {"PFF", "regression"},
        {"-PPFSF", "regression"},
        {"FFFPPP", "fixed"},
        {"PPFFFFFP", "fixed"},
        {"PPFFFFFPPPPPPFFFFFPP", "fixed"},
        {"PPPPFFFFFPPPPPPFF", "regression"},
        {"PPPPFFFFFPPPPPPF", "suspect"},
        {"R", "flaky"},
        {"PPR", "flaky"},
        {"PFP", "flaky"},
        {"PPFFPP", "flaky"},
        {"PFPF", "flaky"},
        {"PFPPFPPFF", "flaky"},
        {"PFPPFPPPFFFFFFFF", "regression"},
        {"RPPRPPPPFFFFFFFF", "regression"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_test_message("%s", shapes[i][0]);
        g_assert_cmpstr(verdict_of(shapes[i][0], NULL, FALSE), ==, shapes[i][1]);
    }
}

static void both_outcomes_on_one_commit_are_flaky(void)
{
    g_assert_cmpstr(verdict_of("PPFF", "abcd", FALSE), ==, "regression");
    g_assert_cmpstr(verdict_of("PPFF", "abbc", FALSE), ==, "flaky");
    g_assert_cmpstr(verdict_of("PPF", "abb", FALSE), ==, "flaky");
    g_assert_cmpstr(verdict_of("PFFFFFFFFF", NULL, TRUE), ==, "flaky");
    g_assert_cmpstr(verdict_of("--F", NULL, TRUE), ==, "stable-fail");
}

static void a_retry_counts_as_an_execution(void)
{
    g_autoptr(Findings) findings = findings_of("PRF", NULL, TRUE);
    const Judgement *judgement = &findings->analysis->judgements[0];
    g_assert_cmpuint(judgement->tally.passed, ==, 2);
    g_assert_cmpuint(judgement->tally.failed, ==, 2);
    g_assert_cmpuint(judgement->builds_broken, ==, 1);
    Spread spread = test_record_spread(evidence_test(findings->evidence, 0));
    g_assert_cmpfloat(spread.mean, ==, 20);
    g_assert_cmpfloat(spread.least, ==, 10);
    g_assert_cmpfloat(spread.most, ==, 30);
    g_assert_cmpfloat(spread.deviation, ==, 10);
}

static void a_doubted_test_is_suspect_and_a_diagnosed_one_flaky(void)
{
    g_autoptr(Findings) findings = findings_of("PFP", NULL, TRUE);
    evidence_doubt(findings->evidence, 0, "only beside others");
    static const Verdict verdicts[] = {VERDICT_ORDER, VERDICT_HOST_CRASH, VERDICT_NOT_REPRODUCED};
    for (gsize i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        Diagnosis *diagnosis = diagnosis_new(verdict_name(verdicts[i]));
        diagnosis->verdict = verdicts[i];
        g_ptr_array_add(findings->diagnoses, diagnosis);
    }
    findings_analyse(findings, TRUE);
    const Judgement *all = findings->analysis->judgements;
    g_assert_cmpint(all[0].reading.standing, ==, STANDING_SUSPECT);
    g_assert_cmpuint(all[0].tally.failed, ==, 0);
    g_assert_cmpint(all[1].reading.standing, ==, STANDING_FLAKY);
    g_assert_cmpint(all[2].reading.standing, ==, STANDING_FAILING);
    g_assert_cmpint(all[3].reading.standing, ==, STANDING_STABLE);
}

static Standing standing_with(const char *letters, Verdict verdict)
{
    g_autoptr(Findings) findings = findings_of(letters, NULL, FALSE);
    Diagnosis *diagnosis = diagnosis_new("a::b");
    diagnosis->verdict = verdict;
    g_ptr_array_add(findings->diagnoses, diagnosis);
    findings_analyse(findings, FALSE);
    return findings->analysis->judgements[0].reading.standing;
}

static void an_old_diagnosis_hides_neither_a_break_nor_a_repair(void)
{
    g_assert_cmpint(standing_with("PPPP", VERDICT_ORDER), ==, STANDING_FLAKY);
    g_assert_cmpint(standing_with("PPFF", VERDICT_ORDER), ==, STANDING_REGRESSION);
    g_assert_cmpint(standing_with("FFFFFFFF", VERDICT_ORDER), ==, STANDING_FAILING);
    g_assert_cmpint(standing_with("PPPP", VERDICT_CONSISTENTLY_FAILS), ==, STANDING_STABLE);
}

/* Tests that fail at `rate`, and with `breaks` in one stretch of 5 to 40 runs too. Each is absent
 * or skipped in 4% of the runs outside that stretch. The caller frees the findings. */
static Findings *simulate(double rate, gboolean breaks)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(7);
    g_autoptr(Failure) failure = failure_new(FAILURE_ERROR, NULL, "no", NULL);
    Findings *findings = findings_new("analyze");
    findings->recorded = TRUE;
    int starts[TESTS];
    int ends[TESTS];
    for (guint test = 0; test < TESTS; test++) {
        g_autofree char *id = g_strdup_printf("%u", test);
        test_table_add(findings->tests, id);
        starts[test] = g_rand_int_range(chance, 3, RUNS - 4);
        ends[test] = breaks ? starts[test] + g_rand_int_range(chance, 5, 41) : 0;
    }
    for (int index = 0; index < RUNS; index++) {
        g_autoptr(Run) run = run_new();
        for (guint test = 0; test < TESTS; test++) {
            gboolean broken = index >= starts[test] && index < ends[test];
            int missing = broken ? 2 : g_rand_int_range(chance, 0, 50);
            if (missing == 1)
                run_add(run, test, STATUS_SKIPPED, 0, NULL);
            else if (missing && (broken || g_rand_double(chance) < rate))
                run_add(run, test, STATUS_FAILED, 1, failure_ref(failure));
            else if (missing)
                run_add(run, test, STATUS_PASSED, 1, NULL);
        }
        evidence_add_run(findings->evidence, run);
    }
    findings_analyse(findings, FALSE);
    return findings;
}

static double percent_of(const Findings *findings, Standing standing)
{
    return 100.0 * findings->analysis->lists[standing]->len / TESTS;
}

static void simulated_flakes_are_called_flaky(void)
{
    static const double rates[] = {0.05, 0.1, 0.2, 0.3, 0.4, 0.5};
    for (gsize i = 0; i < G_N_ELEMENTS(rates); i++) {
        g_autoptr(Findings) findings = simulate(rates[i], FALSE);
        g_test_message("rate %.2f: %.2f%% flaky, %.2f%% regression", rates[i],
                       percent_of(findings, STANDING_FLAKY),
                       percent_of(findings, STANDING_REGRESSION));
        g_assert_cmpfloat(percent_of(findings, STANDING_FLAKY), >=, 95);
    }
}

static void simulated_breaks_are_called_regression_or_fixed(void)
{
    g_autoptr(Findings) findings = simulate(0, TRUE);
    double right = percent_of(findings, STANDING_REGRESSION) + percent_of(findings, STANDING_FIXED);
    g_test_message("breaks: %.2f%% regression or fixed", right);
    g_assert_cmpfloat(right, >=, 99);
}

static void no_simulated_steady_test_is_flagged(void)
{
    g_autoptr(Findings) findings = simulate(0, FALSE);
    g_assert_cmpfloat(percent_of(findings, STANDING_STABLE), ==, 100);
    g_assert_cmpint(findings_found(findings), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/verdicts/shapes", each_shape_gets_its_verdict);
    g_test_add_func("/verdicts/same-code", both_outcomes_on_one_commit_are_flaky);
    g_test_add_func("/verdicts/retry", a_retry_counts_as_an_execution);
    g_test_add_func("/verdicts/diagnosed", a_doubted_test_is_suspect_and_a_diagnosed_one_flaky);
    g_test_add_func("/verdicts/old-diagnosis", an_old_diagnosis_hides_neither_a_break_nor_a_repair);
    g_test_add_func("/verdicts/simulated-flakes", simulated_flakes_are_called_flaky);
    g_test_add_func("/verdicts/simulated-breaks", simulated_breaks_are_called_regression_or_fixed);
    g_test_add_func("/verdicts/simulated-steady", no_simulated_steady_test_is_flagged);
    return g_test_run();
}
