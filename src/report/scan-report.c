#include "report/scan-report.h"

#include "system/text.h"

char *scan_confirm_command(const ScanFinding *finding)
{
    return finding->test ? shell_join((char *[]){"jostle", "investigate", finding->test, NULL})
                         : NULL;
}

static json_t *finding_to_json(const ScanFinding *finding)
{
    g_autofree char *confirm = scan_confirm_command(finding);
    return json_pack("{ss ss ss so si si ss ss ss so so so ss}", "rule", finding->rule->id, "name",
                     finding->rule->name, "severity", severity_name(finding->severity), "file",
                     json_text(finding->file), "line", finding->line, "column", finding->column,
                     "message", finding->message, "why", finding->rule->why, "fix",
                     finding->rule->fix, "source", json_text(finding->source), "test",
                     json_text(finding->test), "confirm", json_text(confirm), "fingerprint",
                     finding->fingerprint);
}

static json_t *scan_to_json(const Scan *scan)
{
    json_t *findings = json_array();
    for (guint i = 0; i < scan->findings->len; i++)
        json_array_append_new(findings, finding_to_json(scan->findings->pdata[i]));
    return json_pack("{si so si si si so}", "version", 1, "findings", findings, "files",
                     scan->files->len, "suppressed", scan->suppressed, "baselined", scan->baselined,
                     "skipped", json_texts((char **)scan->skipped->pdata, scan->skipped->len));
}

void scan_render(GString *out, const Scan *scan, const char *format, const Style *style)
{
    if (g_str_equal(format, "text")) {
        scan_render_text(out, scan, style);
        return;
    }
    g_autoptr(json_t) document =
        g_str_equal(format, "sarif") ? scan_to_sarif(scan) : scan_to_json(scan);
    json_append(out, document, TRUE);
    g_string_append_c(out, '\n');
}
