#include "api/past.h"
#include "api/public.h"
#include "report/report.h"
#include "verdict/analysis.h"

struct jostle_report {
    Findings *findings;
    GPtrArray *found; /* of Judgement, the most serious first */
};

const char *jostle_version(void)
{
    return JOSTLE_VERSION;
}

void jostle_free(char *text)
{
    g_free(text);
}

gpointer public_result(gpointer result, GError *failure, char **error)
{
    if (failure && error)
        *error = g_strdup(failure->message);
    g_clear_error(&failure);
    return result;
}

gboolean public_check_format(const char *format, const char *formats, char **error)
{
    g_auto(GStrv) offered = g_strsplit(formats, "|", -1);
    gboolean known = g_strv_contains((const char *const *)offered, format);
    if (!known && error)
        *error = g_strdup_printf("the format must be one of %s, not '%s'", formats, format);
    return known;
}

jostle_report *public_report_new(Findings *findings)
{
    jostle_report *report = g_new(jostle_report, 1);
    *report = (jostle_report){findings, g_ptr_array_new()};
    for (Standing standing = STANDING_COUNT; standing-- > 0;) {
        const GPtrArray *list = findings->analysis->lists[standing];
        for (guint i = 0; i < list->len; i++)
            if (judgement_is_finding(list->pdata[i]))
                g_ptr_array_add(report->found, list->pdata[i]);
    }
    return report;
}

jostle_report *jostle_analyze(const char *const *paths, int same_commit, char **error)
{
    GError *failure = NULL;
    Findings *findings =
        findings_from_files("analyze", &(Inputs){(char *const *)paths}, same_commit != 0, &failure);
    return public_result(findings ? public_report_new(findings) : NULL, failure, error);
}

size_t jostle_report_count(const jostle_report *report)
{
    return report->found->len;
}

jostle_finding jostle_report_finding(const jostle_report *report, size_t index)
{
    const Judgement *judgement = report->found->pdata[index];
    const Diagnosis *diagnosis = judgement->diagnosis;
    return (jostle_finding){
        .id = test_table_id(report->findings->tests, judgement->test),
        .standing = standing_name(judgement->reading.standing),
        .passed = judgement->tally.passed,
        .failed = judgement->tally.failed,
        .verdict = diagnosis ? verdict_name(diagnosis->verdict) : NULL,
        .cause = diagnosis ? diagnosis->summary : NULL,
        .repro = diagnosis ? diagnosis->repro : NULL,
    };
}

int jostle_report_is_complete(const jostle_report *report)
{
    return !report->findings->stopped && !(findings_found(report->findings) & FOUND_INCOMPLETE);
}

char *jostle_report_format(const jostle_report *report, const char *format, char **error)
{
    if (!public_check_format(format, REPORT_FORMATS, error))
        return NULL;
    GString *text = g_string_new(NULL);
    report_render(text, report->findings, format, style_for(-1));
    return g_string_free(text, FALSE);
}

void jostle_report_free(jostle_report *report)
{
    if (!report)
        return;
    findings_free(report->findings);
    g_ptr_array_unref(report->found);
    g_free(report);
}
