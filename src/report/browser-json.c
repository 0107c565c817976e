#include "report/browser-report.h"

#include <math.h>

static json_t *texts_json(const GPtrArray *texts)
{
    return json_texts((char *const *)texts->pdata, texts->len);
}

static json_t *whole_ms(double milliseconds)
{
    return json_integer(llround(milliseconds));
}

/* Takes `object`, and returns it. */
static json_t *with_score(json_t *object, const Score *score)
{
    json_object_update_new(object, json_pack("{si si si sb}", "passCount", score->tally.passed,
                                             "failCount", score->tally.failed, "flakinessScore",
                                             score->score, "isFlaky", score->is_flaky));
    return object;
}

static json_t *run_json(const Play *play, const BrowserTest *test, guint index)
{
    json_t *run =
        json_pack("{si sb so so so so so}", "runNumber", index + 1, "passed",
                  play->fault == FAULT_NONE, "duration", whole_ms(play->duration_ms),
                  "consoleErrors", texts_json(play->log.console_errors), "failedRequests",
                  texts_json(play->log.failed_requests), "dialogs", texts_json(play->log.dialogs),
                  "screenshots", texts_json(play->pictures));
    if (play->fault == FAULT_NONE)
        return run;
    const BrowserStep *step = browser_test_step(test, play->steps_passed);
    json_object_update_new(
        run, json_pack("{sb ss so ss si so so so}", "lost", fault_loses_run(play->fault), "cause",
                       fault_name(play->fault), "error", json_text(play->message), "failedStep",
                       step->instruction, "line", step->line, "screenshot",
                       json_text(play->screenshot), "nearestText", json_text(play->nearest_text),
                       "trueAfter", play->came_true ? whole_ms(play->watched_ms) : json_null()));
    return run;
}

static json_t *test_json(const TestResult *result)
{
    json_t *steps = json_array(), *runs = json_array();
    for (guint i = 0; i < result->test->steps->len; i++) {
        const StepResult *step = &result->steps[i];
        json_t *object = json_pack("{ss si si so}", "instruction", step->step->instruction, "line",
                                   step->step->line, "notReachedCount", step->not_reached, "errors",
                                   texts_json(step->errors));
        json_array_append_new(steps, with_score(object, &step->score));
    }
    for (guint i = 0; i < result->plays->len; i++)
        json_array_append_new(runs, run_json(result->plays->pdata[i], result->test, i));
    json_t *test = with_score(
        json_pack("{ss si}", "testName", result->test->name, "totalRuns", result->plays->len),
        &result->score);
    json_object_update_new(
        test, json_pack("{si ss so so so so so so so}", "lostCount", result->lost, "classification",
                        result->classification, "avgDuration", whole_ms(result->mean_ms),
                        "durationVariance", whole_ms(result->spread_ms), "minDuration",
                        whole_ms(result->least_ms), "maxDuration", whole_ms(result->most_ms),
                        "consistentError", json_text(result->consistent_error), "stepAnalysis",
                        steps, "runs", runs));
    return test;
}

static json_t *recommendation_json(const Recommendation *advice)
{
    return json_pack("{ss si ss ss so so}", "testName", advice->result->test->name, "line",
                     advice->step->line, "instruction", advice->step->instruction, "kind",
                     advice->kind, "message", json_text(advice->message), "insertBefore",
                     json_text(advice->wait));
}

static json_t *repair_json(const Repair *repair)
{
    const BrowserTest *test = repair->before->test;
    json_t *edits = json_array();
    for (guint i = 0; i < test->steps->len; i++) {
        guint line = browser_test_step(test, i)->line;
        const char *wait = g_hash_table_lookup(repair->waits, GUINT_TO_POINTER(line));
        if (wait)
            json_array_append_new(edits, json_pack("{si ss}", "line", line, "insertBefore", wait));
    }
    return json_pack("{ss so si si sb so}", "testName", test->name, "edits", edits, "passCount",
                     repair->after.passed, "failCount", repair->after.failed, "verified",
                     repair->works, "error", json_text(repair->still));
}

static json_t *summary_json(const FlakyCheck *check)
{
    return json_pack(
        "{si si si si si si ss? ss?}", "totalTests", check->results->len, "stablePassTests",
        check->stable_passes, "stableFailTests", check->stable_failures, "flakyTests", check->flaky,
        "lostRuns", check->lost_runs, "overallFlakinessScore", check->overall_score,
        "mostFlakyTest", check->flakiest_test ? check->flakiest_test->test->name : NULL,
        "mostFlakyStep", check->flakiest_step ? check->flakiest_step->step->instruction : NULL);
}

void browser_report_json(GString *out, const FlakyCheck *check)
{
    json_t *tests = json_array(), *advice = json_array(), *repairs = json_array();
    json_t *diagnoses = json_array();
    for (guint i = 0; i < check->results->len; i++)
        json_array_append_new(tests, test_json(check->results->pdata[i]));
    for (guint i = 0; i < check->recommendations->len; i++)
        json_array_append_new(advice, recommendation_json(check->recommendations->pdata[i]));
    for (guint i = 0; check->repairs && i < check->repairs->len; i++)
        json_array_append_new(repairs, repair_json(check->repairs->pdata[i]));
    for (guint i = 0; check->diagnoses && i < check->diagnoses->len; i++)
        json_array_append_new(diagnoses, diagnosis_to_json(check->diagnoses->pdata[i]));
    g_autoptr(json_t) report =
        json_pack("{si ss si si so so so so so so so so so}", "version", 1, "suiteName",
                  check->suite->name, "runsPerTest", check->runs, "threshold", check->threshold,
                  "duration", whole_ms(check->duration_ms), "testAnalyses", tests, "summary",
                  summary_json(check), "recommendations", advice, "repairs", repairs, "patch",
                  json_text(check->patch), "diagnoses", diagnoses, "limits",
                  texts_json(check->limits), "stopped", json_text(check->stopped));
    json_append(out, report, TRUE);
    g_string_append_c(out, '\n');
}
