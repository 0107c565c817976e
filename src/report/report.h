#pragma once

#include "report/style.h"
#include "verdict/findings.h"

#define REPORT_FORMATS "text|json|markdown|html|junit"

/* Appends analysed findings in one of REPORT_FORMATS. Only text uses the style. */
void report_render(GString *out, const Findings *findings, const char *format, const Style *style);
