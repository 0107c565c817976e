#include "report/report.h"

#include "report/formats.h"

void report_render(GString *out, const Findings *findings, const char *format, const Style *style)
{
    if (g_str_equal(format, "json"))
        report_json(out, findings);
    else if (g_str_equal(format, "markdown"))
        report_markdown(out, findings);
    else if (g_str_equal(format, "html"))
        report_html(out, findings);
    else if (g_str_equal(format, "junit"))
        report_junit(out, findings);
    else
        report_text(out, findings, style);
}
