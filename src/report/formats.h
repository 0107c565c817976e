#pragma once

#include "report/style.h"
#include "verdict/analysis.h"

/* One function for each format that report_render() offers. */
void report_text(GString *out, const Findings *findings, const Style *style);
void report_json(GString *out, const Findings *findings);
void report_markdown(GString *out, const Findings *findings);
void report_junit(GString *out, const Findings *findings);
void report_html(GString *out, const Findings *findings);
