#pragma once

#include "report/style.h"
#include "verdict/findings.h"

#define REPORT_FORMATS "text|json|markdown|html|junit"

/* Appends analysed findings in one of REPORT_FORMATS. Only text uses the style. */
void report_render(GString *out, const Findings *findings, const char *format, const Style *style);

/* Appends one run as JUnit, from which `analyze` reads back the same ids and signatures.
 * `excused` is by TestIndex, or NULL: such a test is one case that passes, with a <flakyFailure>
 * for each of its failures. */
void report_run_junit(GString *out, const Run *run, TestTable *tests, const gboolean *excused);
