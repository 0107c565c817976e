#pragma once

#include "browser/check.h"
#include "report/style.h"

/* Plain-English browser tests, in three calls: parse, detect, format. */

#define BROWSER_FORMATS "text|json|html"

/* Reads the suite from `text`, or from the file at `path` if that is NULL. `path` names the suite
 * either way. */
BrowserSuite *browser_parse_suite(const char *path, const char *text, GError **error);

/* Five runs, a threshold of 20, 500 ms between runs, one at a time, headless, no screenshots and no
 * history. */
CheckOptions browser_default_options(void);

/* Runs the suite, which must outlive the result. Fails only if nothing could be started: a failing
 * test, a dead server or an interruption is part of the result. */
FlakyCheck *browser_detect_flaky(const BrowserSuite *suite, const CheckOptions *options,
                                 GError **error);

/* Appends the result in one of BROWSER_FORMATS. Only text uses the style. */
void browser_format_report(GString *out, const FlakyCheck *check, const char *format,
                           const Style *style);
