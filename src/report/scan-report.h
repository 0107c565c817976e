#pragma once

#include "report/style.h"
#include "scan/scan.h"
#include "system/json.h"

#define SCAN_FORMATS "text|json|sarif"

/* Appends the scan in one of SCAN_FORMATS. Only text uses the style. */
void scan_render(GString *out, const Scan *scan, const char *format, const Style *style);

/* Appends what a rule means, with a bad and a good example. FALSE if there is no such rule. */
gboolean scan_explain_rule(GString *out, const char *id, const Style *style);

void scan_render_text(GString *out, const Scan *scan, const Style *style);
json_t *scan_to_sarif(const Scan *scan);

/* The command that would confirm the finding, or NULL if it is in no test. */
char *scan_confirm_command(const ScanFinding *finding);
