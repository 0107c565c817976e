/* One case for each test, which fails if the test was found wanting. */
#include "report/diagnosis.h"
#include "report/formats.h"
#include "report/wording.h"
#include "system/text.h"

static void append_text(GString *out, const char *text)
{
    g_autofree char *clean = text_clean(text, G_MAXSIZE);
    g_autofree char *marked = g_markup_escape_text(clean, -1);
    g_autoptr(GString) escaped = g_string_new(marked);
    /* XML has no way to write these two. */
    g_string_replace(escaped, "\xEF\xBF\xBE", "", 0);
    g_string_replace(escaped, "\xEF\xBF\xBF", "", 0);
    g_string_append(out, escaped->str);
}

static void append_attribute(GString *out, const char *name, const char *value)
{
    g_string_append_printf(out, " %s=\"", name);
    append_text(out, value);
    g_string_append_c(out, '"');
}

static void append_failure(GString *out, const Findings *findings, const Judgement *judgement)
{
    const Diagnosis *diagnosis = judgement->diagnosis;
    g_autofree char *reason = wording_reason(findings, judgement);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GPtrArray) failures = judgement_failures(findings, judgement);
    if (diagnosis)
        text_append_diagnosis(body, diagnosis, style_for(-1));
    for (guint i = 0; !diagnosis && i < failures->len; i++) {
        const FailureCount *seen = failures->pdata[i];
        g_autofree char *failure = wording_failure(seen->failure);
        g_string_append_printf(body, "%u× %s\n", seen->count, failure);
    }
    g_string_append(out, "<failure");
    append_attribute(out, "type",
                     diagnosis ? verdict_name(diagnosis->verdict)
                               : standing_name(judgement->reading.standing));
    append_attribute(out, "message", reason);
    g_string_append_c(out, '>');
    append_text(out, body->str);
    g_string_append(out, "</failure>");
}

static void append_case(GString *out, const Findings *findings, const Judgement *judgement)
{
    const char *id = test_table_id(findings->tests, judgement->test);
    g_autofree char *file = test_id_file(id);
    Spread spread = test_record_spread(evidence_test(findings->evidence, judgement->test));
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(out, "    <testcase");
    append_attribute(out, "classname", file);
    append_attribute(out, "name", test_id_name(id));
    append_attribute(out, "time",
                     g_ascii_formatd(seconds, sizeof seconds, "%.3f", spread.mean / 1000));
    g_string_append_c(out, '>');
    if (judgement_is_finding(judgement))
        append_failure(out, findings, judgement);
    else if (judgement->reading.standing == STANDING_SKIPPED)
        g_string_append(out, "<skipped/>");
    g_string_append(out, "</testcase>\n");
}

/* Work that was cut short must not look green. */
static void append_error(GString *out, const Findings *findings)
{
    g_autoptr(GPtrArray) warnings = wording_warnings(findings);
    g_autofree char *all = strings_join(warnings, "\n");
    g_string_append(out, "    <testcase classname=\"jostle\" name=\"results are complete\"><error");
    append_attribute(out, "message", findings->stopped ? findings->stopped : "a run is incomplete");
    g_string_append_c(out, '>');
    append_text(out, all);
    g_string_append(out, "</error></testcase>\n");
}

void report_junit(GString *out, const Findings *findings)
{
    const Analysis *analysis = findings->analysis;
    guint errors = findings->stopped || (findings_found(findings) & FOUND_INCOMPLETE);
    guint failures = 0;
    for (TestIndex test = 0; test < analysis->judgement_count; test++)
        failures += judgement_is_finding(&analysis->judgements[test]);
    g_autofree char *totals = g_strdup_printf(
        "tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\"", analysis->total_tests + errors,
        failures, errors, analysis->lists[STANDING_SKIPPED]->len);
    g_string_append_printf(out,
                           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
                           "  <testsuite name=\"jostle %s\" %s>\n",
                           totals, findings->command, totals);
    for (TestIndex test = 0; test < analysis->judgement_count; test++)
        if (analysis->judgements[test].reading.standing != STANDING_UNSEEN)
            append_case(out, findings, &analysis->judgements[test]);
    if (errors)
        append_error(out, findings);
    g_string_append(out, "  </testsuite>\n</testsuites>\n");
}
