#include "report/formats.h"
#include "report/json-writer.h"
#include "report/wording.h"
#include "verdict/statistics.h"

static void put_if_known(GString *out, const char *key, const char *text)
{
    if (text && *text)
        json_put_text(out, key, text);
}

static void put_run(GString *out, const Findings *findings, guint index)
{
    const RunRecord *run = evidence_run(findings->evidence, index);
    json_put_open(out, NULL, '{');
    json_put_whole(out, "runIndex", index);
    json_put_whole(out, "seed", run->seed);
    json_put_whole(out, "exitCode", run->exit_code);
    json_put_real(out, "durationMs", run->duration_ms, 0);
    json_put_bool(out, "parsed", run->parsed);
    json_put_bool(out, "complete", !run->problem);
    json_put_whole(out, "totalPassed", run->passed);
    json_put_whole(out, "totalFailed", run->failed);
    json_put_whole(out, "totalSkipped", run->skipped);
    if (findings->analysis->outages[index])
        json_put_bool(out, "outage", TRUE);
    put_if_known(out, "problem", run->problem);
    put_if_known(out, "outputTail", run->output_tail);
    put_if_known(out, "source", run->origin.source);
    put_if_known(out, "commit", run->origin.commit);
    put_if_known(out, "branch", run->origin.branch);
    put_if_known(out, "variant", run->origin.variant);
    put_if_known(out, "code", run->origin.code);
    if (run->origin.time)
        json_put_whole(out, "time", run->origin.time);
    json_put_close(out, '}');
}

static void put_runs_with(GString *out, const char *key, const Findings *findings,
                          const Judgement *judgement, Status status)
{
    json_put_open(out, key, '[');
    for (guint run = 0; run < evidence_run_count(findings->evidence); run++) {
        Cell cell = judgement_cell(findings, judgement, run);
        if (status == STATUS_PASSED ? cell.passed : cell.failed)
            json_put_whole(out, NULL, run);
    }
    json_put_close(out, ']');
}

static void put_failure(GString *out, const Failure *failure, guint count)
{
    json_put_text(out, "signature", failure->signature);
    json_put_whole(out, "count", count);
    json_put_text(out, "type", failure->type);
    json_put_text(out, "message", failure->message);
    json_put_text(out, "place", failure->place);
}

static void put_turn(GString *out, const char *run_key, const char *commit_key,
                     const Findings *findings, guint run)
{
    json_put_whole(out, run_key, run);
    json_put_text(out, commit_key, evidence_run(findings->evidence, run)->origin.commit);
}

static void put_details(GString *out, const Findings *findings, const Judgement *judgement)
{
    static const char *const trends[] = {"steady", "rising", "falling"};
    const Reading *reading = &judgement->reading;
    double interval[2];
    wilson_interval(judgement->tally, interval);
    put_runs_with(out, "passedRuns", findings, judgement, STATUS_PASSED);
    put_runs_with(out, "failedRuns", findings, judgement, STATUS_FAILED);
    json_put_real(out, "flakyRate", tally_failure_rate(judgement->tally), 4);
    json_put_open(out, "interval", '[');
    json_put_real(out, NULL, interval[0], 4);
    json_put_real(out, NULL, interval[1], 4);
    json_put_close(out, ']');
    json_put_real(out, "flakinessScore", flakiness_score(judgement->tally), 1);
    json_put_text(out, "classification", flakiness_class(judgement->tally));
    gboolean natural = !findings->provoked;
    if (judgement->diagnosis && (findings->provoked || !judgement->tally.failed))
        natural = judgement->diagnosis->natural;
    json_put_text(out, "exposure", natural ? "natural" : "provoked");
    json_put_text(out, "trend", trends[reading->trend]);
    json_put_whole(out, "buildsBroken", judgement->builds_broken);
    json_put_real(out, "timeLostMs", judgement->lost_ms, 0);
    put_if_known(out, "variant", judgement->variant);
    if (reading->standing == STANDING_REGRESSION || reading->standing == STANDING_FIXED)
        put_turn(out, "sinceRun", "sinceCommit", findings, reading->since);
    if (reading->standing == STANDING_FIXED)
        put_turn(out, "fixedRun", "fixedCommit", findings, reading->until);
    g_autofree char *reason = wording_reason(findings, judgement);
    json_put_text(out, "reason", reason);

    g_autoptr(GPtrArray) failures = judgement_failures(findings, judgement);
    json_put_open(out, "failures", '[');
    for (guint i = 0; i < failures->len; i++) {
        const FailureCount *seen = failures->pdata[i];
        json_put_open(out, NULL, '{');
        put_failure(out, seen->failure, seen->count);
        json_put_close(out, '}');
    }
    json_put_close(out, ']');
}

static void put_test(GString *out, const Findings *findings, const Judgement *judgement)
{
    const char *id = test_table_id(findings->tests, judgement->test);
    g_autofree char *file = test_id_file(id);
    Standing standing = judgement->reading.standing;
    json_put_open(out, NULL, '{');
    json_put_text(out, "id", id);
    json_put_text(out, "name", test_id_name(id));
    json_put_text(out, "file", file);
    json_put_text(out, "verdict", standing_name(standing));
    json_put_whole(out, "passed", judgement->tally.passed);
    json_put_whole(out, "failed", judgement->tally.failed);
    if (standing > STANDING_STABLE || judgement->tally.failed)
        put_details(out, findings, judgement);
    else if (judgement->tally.passed != evidence_run_count(findings->evidence))
        put_runs_with(out, "passedRuns", findings, judgement, STATUS_PASSED);

    Spread spread = test_record_spread(evidence_test(findings->evidence, judgement->test));
    json_put_open(out, "durationMs", '{');
    json_put_real(out, "mean", spread.mean, 2);
    json_put_real(out, "min", spread.least, 2);
    json_put_real(out, "max", spread.most, 2);
    json_put_real(out, "deviation", spread.deviation, 2);
    json_put_close(out, '}');
    json_put_close(out, '}');
}

static void put_groups(GString *out, const Findings *findings)
{
    json_put_line(out, 2);
    json_put_open(out, "failureGroups", '[');
    for (guint i = 0; i < findings->analysis->groups->len; i++) {
        const FailureGroup *group = &g_array_index(findings->analysis->groups, FailureGroup, i);
        json_put_line(out, 3);
        json_put_open(out, NULL, '{');
        put_failure(out, group->failure, group->count);
        json_put_open(out, "tests", '[');
        for (guint t = 0; t < group->tests->len; t++)
            json_put_text(
                out, NULL,
                test_table_id(findings->tests, g_array_index(group->tests, TestIndex, t)));
        json_put_close(out, ']');
        json_put_close(out, '}');
    }
    json_put_close(out, ']');
}

static void put_analysis(GString *out, const Findings *findings)
{
    static const struct {
        const char *key;
        Standing standing;
    } lists[] = {{"flakyTests", STANDING_FLAKY},     {"regressions", STANDING_REGRESSION},
                 {"suspectTests", STANDING_SUSPECT}, {"alwaysFailingTests", STANDING_FAILING},
                 {"fixedTests", STANDING_FIXED},     {"newTests", STANDING_NEW},
                 {"stableTests", STANDING_STABLE},   {"skippedTests", STANDING_SKIPPED}};
    const Analysis *analysis = findings->analysis;
    json_put_line(out, 1);
    json_put_open(out, "analysis", '{');
    json_put_line(out, 2);
    json_put_whole(out, "totalTests", analysis->total_tests);
    json_put_real(out, "flakeScore", analysis->flake_score, 1);
    json_put_bool(out, "sameCode", analysis->same_code);
    json_put_open(out, "outages", '[');
    for (guint run = 0; run < evidence_run_count(findings->evidence); run++)
        if (analysis->outages[run])
            json_put_whole(out, NULL, run);
    json_put_close(out, ']');
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        const GPtrArray *list = analysis->lists[lists[i].standing];
        json_put_line(out, 2);
        json_put_open(out, lists[i].key, '[');
        for (guint at = 0; at < list->len; at++) {
            json_put_line(out, 3);
            put_test(out, findings, list->pdata[at]);
        }
        json_put_close(out, ']');
    }
    put_groups(out, findings);
    json_put_close(out, '}');
}

void report_json(GString *out, const Findings *findings)
{
    json_put_open(out, NULL, '{');
    json_put_line(out, 1);
    json_put_whole(out, "version", 1);
    json_put_text(out, "command", findings->command);
    json_put_whole(out, "baseSeed", findings->base_seed);
    json_put_whole(out, "trials", findings->trials);
    json_put_bool(out, "provoked", findings->provoked);
    if (findings->shard.count > 0) {
        json_put_open(out, "shard", '{');
        json_put_whole(out, "index", findings->shard.index + 1);
        json_put_whole(out, "count", findings->shard.count);
        json_put_close(out, '}');
    }
    json_put_text(out, "stopped", findings->stopped);
    json_put_line(out, 1);
    json_put_value(out, "testCommand", findings->test_command);
    json_put_line(out, 1);
    g_autoptr(json_t) limits = json_texts((char **)findings->limits->pdata, findings->limits->len);
    json_put_value(out, "limits", limits);
    json_put_line(out, 1);
    json_put_open(out, "runs", '[');
    for (guint run = 0; run < evidence_run_count(findings->evidence); run++) {
        json_put_line(out, 2);
        put_run(out, findings, run);
    }
    json_put_close(out, ']');
    put_analysis(out, findings);
    json_put_line(out, 1);
    json_put_open(out, "diagnoses", '[');
    for (guint i = 0; i < findings->diagnoses->len; i++) {
        g_autoptr(json_t) diagnosis = diagnosis_to_json(findings->diagnoses->pdata[i]);
        json_put_line(out, 2);
        json_put_value(out, NULL, diagnosis);
    }
    g_string_append(out, "]\n}\n");
}
