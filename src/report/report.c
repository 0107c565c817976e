#include "report/report.h"

#include "report/formats.h"

void report_render(GString *out, const Findings *findings, const char *format, const Style *style)
{
    if (g_str_equal(format, "json"))
        report_json(out, findings);
    else
        report_text(out, findings, style);
}
