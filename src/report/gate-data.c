/* A ruling for programs. */
#include "report/gate.h"
#include "report/report.h"
#include "system/json.h"

GateTotals ruling_totals(const Ruling *ruling)
{
    guint count = test_table_size(ruling->tests);
    g_autofree Status *worst = g_new0(Status, count + 1);
    for (guint i = 0; i < ruling->run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(ruling->run, i);
        worst[outcome->test] = MAX(worst[outcome->test], outcome->status);
    }
    guint with[STATUS_FAILED + 1] = {0};
    for (TestIndex test = 0; test < count; test++)
        with[worst[test]]++;
    return (GateTotals){count - with[STATUS_ABSENT], with[STATUS_PASSED], with[STATUS_FAILED],
                        with[STATUS_SKIPPED]};
}

static json_t *remark_to_json(const Remark *remark)
{
    const Failure *failure = remark->failure;
    return json_pack("{so so sb so* so* sO* so*}", "id", json_text(remark->id), "reason",
                     json_text(remark->reason), "failsBuild", remark->blocks, "message",
                     failure ? json_text(failure->message) : NULL, "signature",
                     failure ? json_text(failure->signature) : NULL, "entry", remark->entry,
                     "diagnosis", remark->diagnosis ? diagnosis_to_json(remark->diagnosis) : NULL);
}

static json_t *gate_to_json(const Ruling *ruling)
{
    GateTotals totals = ruling_totals(ruling);
    return json_pack("{si sb sb so si si si si si si}", "version", 1, "passed",
                     ruling_passes(ruling), "complete", !ruling->problem, "problem",
                     json_text(ruling->problem), "commandExitCode", ruling->run->exit_code,
                     "totalTests", totals.tests, "totalPassed", totals.passed, "totalFailed",
                     totals.failed, "totalSkipped", totals.skipped, "reruns", ruling->reruns);
}

void ruling_render_json(GString *out, const Ruling *ruling)
{
    g_autoptr(json_t) document =
        ruling->run ? gate_to_json(ruling) : json_pack("{si}", "version", 1);
    RemarkKind end = ruling->run ? REMARK_ADDED : REMARK_KIND_COUNT;
    for (RemarkKind kind = ruling->run ? 0 : REMARK_EXPIRED; kind < end; kind++)
        json_object_set_new(document, remark_words[kind].key, json_array());
    for (guint i = 0; i < ruling->remarks->len; i++) {
        const Remark *remark = ruling->remarks->pdata[i];
        json_array_append_new(json_object_get(document, remark_words[remark->kind].key),
                              remark_to_json(remark));
    }
    json_object_set_new(document, "notes",
                        json_texts((char **)ruling->notes->pdata, ruling->notes->len));
    json_append(out, document, TRUE);
    g_string_append_c(out, '\n');
}

/* A test that fails the build is there once, with its failure, since CI counts every case. */
void ruling_render_junit(GString *out, const Ruling *ruling)
{
    guint count = test_table_size(ruling->tests);
    g_autofree gboolean *excused = g_new0(gboolean, count + 1);
    g_autofree const Remark **blocker = g_new0(const Remark *, count + 1);
    for (guint i = 0; i < ruling->remarks->len; i++) {
        const Remark *remark = ruling->remarks->pdata[i];
        TestIndex test = test_table_find(ruling->tests, remark->id);
        if (remark->blocks)
            blocker[test] = remark;
        else if (remark->failure)
            excused[test] = TRUE;
    }
    g_autoptr(Run) shown = run_new();
    shown->problem = g_strdup(ruling->problem);
    g_autofree gboolean *listed = g_new0(gboolean, count + 1);
    for (guint i = 0; i < ruling->run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(ruling->run, i);
        const Remark *remark = blocker[outcome->test];
        const Failure *failure = remark ? remark->failure : outcome->failure;
        if (remark && listed[outcome->test])
            continue;
        listed[outcome->test] = TRUE;
        excused[outcome->test] &= !remark;
        const char *why = !remark             ? NULL
                          : remark->diagnosis ? remark->diagnosis->summary
                                              : remark->reason;
        run_add(shown, outcome->test, remark ? STATUS_FAILED : outcome->status,
                outcome->duration_ms,
                failure  ? failure_ref(failure)
                : remark ? failure_restore(FAILURE_ERROR, "Flaky", why, NULL)
                         : NULL);
    }
    report_run_junit(out, shown, ruling->tests, excused);
}
