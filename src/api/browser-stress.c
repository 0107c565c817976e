#include "api/browser-stress.h"

#include "browser/stress-lab.h"
#include "search/search.h"
#include "system/text.h"

/* A test that always runs into a timeout would do so dozens of times more, to no purpose. One that
 * always finds the wrong text may be on the wrong side of a time zone or a locale. */
static gboolean is_worth_stressing(const TestResult *result)
{
    const Play *first = result->plays->pdata[0];
    return result->score.tally.passed || first->fault == FAULT_UNTRUE;
}

/* The search's own last step is for tests that `jostle repro` can run. */
static void adapt_next_steps(Diagnosis *diagnosis)
{
    for (guint i = diagnosis->next_steps->len; i-- > 0;)
        if (strstr(diagnosis->next_steps->pdata[i], "jostle "))
            g_ptr_array_remove_index(diagnosis->next_steps, i);
    if (diagnosis->repro)
        g_ptr_array_add(
            diagnosis->next_steps,
            g_strdup(
                "Run the repro to see the failing step's evidence, and again to prove the fix."));
}

static void hunt(Lab *lab, const Run *plain, Findings *findings, FlakyCheck *check)
{
    search_hunt(&(Search){lab, plain, findings, DEFAULT_HUNT_RUNS, DEFAULT_MAX_RUNS});
    g_ptr_array_extend_and_steal(check->diagnoses,
                                 g_ptr_array_copy(findings->diagnoses, NULL, NULL));
    g_ptr_array_set_free_func(findings->diagnoses, NULL);
    for (guint i = 0; i < check->diagnoses->len; i++)
        adapt_next_steps(check->diagnoses->pdata[i]);
    check->stopped = g_strdup(lab->stopped);
}

void browser_stress(Driver *driver, FlakyCheck *check, const CheckOptions *options)
{
    check->diagnoses = g_ptr_array_new_with_free_func((GDestroyNotify)diagnosis_free);
    g_autoptr(Findings) findings = findings_new("flaky-check");
    findings->base_seed = options->seed;
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_autoptr(Run) plain = run_new();
    plain->parsed = TRUE;
    for (guint i = 0; i < check->results->len; i++) {
        const TestResult *result = check->results->pdata[i];
        if (!is_worth_stressing(result))
            continue;
        g_autofree char *id = browser_test_id(check->suite, result->test);
        g_ptr_array_add(tests, (gpointer)result->test);
        play_add_to_run(result->plays->pdata[0], result->test, test_table_add(findings->tests, id),
                        plain);
    }
    guint left_out = check->results->len - tests->len;
    if (left_out)
        g_ptr_array_add(check->limits, g_strdup_printf("Not stressed: %u test%s that never passed.",
                                                       left_out, plural(left_out)));
    if (!tests->len)
        return;
    g_autoptr(StressLab) lab =
        stress_lab_new(driver, check->suite, tests, findings->tests, options);
    hunt(stress_lab_base(lab), plain, findings, check);
    if (!check->stopped)
        g_ptr_array_add(
            check->limits,
            g_strdup_printf("Stress varied CPU speed, response delays of up to %.0f ms, "
                            "locale and time zone over %d runs, with --seed %u.",
                            options->max_delay_ms, DEFAULT_HUNT_RUNS, options->seed));
}
