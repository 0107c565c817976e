#include "verdict/findings.h"

#include "verdict/analysis.h"

Findings *findings_new(const char *command)
{
    static const char *const provoking[] = {"hunt", "investigate", "test", NULL};
    Findings *findings = g_new0(Findings, 1);
    findings->command = command;
    findings->provoked = g_strv_contains(provoking, command);
    findings->tests = test_table_new();
    findings->evidence = evidence_new(findings->tests);
    findings->diagnoses = g_ptr_array_new_with_free_func((GDestroyNotify)diagnosis_free);
    findings->limits = g_ptr_array_new_with_free_func(g_free);
    return findings;
}

void findings_free(Findings *findings)
{
    g_clear_pointer(&findings->analysis, analysis_free);
    evidence_free(findings->evidence);
    test_table_free(findings->tests);
    g_ptr_array_unref(findings->diagnoses);
    g_ptr_array_unref(findings->limits);
    g_free(findings->stopped);
    json_decref(findings->test_command);
    g_free(findings);
}

static int natural_first(gconstpointer left, gconstpointer right)
{
    const Diagnosis *a = *(const Diagnosis *const *)left;
    const Diagnosis *b = *(const Diagnosis *const *)right;
    return !a->natural - !b->natural;
}

void findings_analyse(Findings *findings, gboolean same_code)
{
    g_ptr_array_sort(findings->diagnoses, natural_first);
    g_clear_pointer(&findings->analysis, analysis_free);
    findings->analysis = analysis_new(findings, same_code);
}

static gboolean is_incomplete(const Findings *findings)
{
    guint runs = evidence_run_count(findings->evidence);
    if (!findings->rolling || runs == 0)
        return findings->analysis->incomplete_count > 0;
    return evidence_run(findings->evidence, runs - 1)->problem != NULL;
}

Found findings_found(const Findings *findings)
{
    GPtrArray *const *lists = findings->analysis->lists;
    gboolean failing = lists[STANDING_FAILING]->len || lists[STANDING_REGRESSION]->len;
    for (guint i = 0; i < lists[STANDING_NEW]->len; i++)
        failing |= ((const Judgement *)lists[STANDING_NEW]->pdata[i])->tally.failed > 0;
    return (lists[STANDING_FLAKY]->len ? FOUND_FLAKY : 0) | (failing ? FOUND_FAILING : 0) |
           (lists[STANDING_SUSPECT]->len ? FOUND_SUSPECT : 0) |
           (is_incomplete(findings) ? FOUND_INCOMPLETE : 0);
}
