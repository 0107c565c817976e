#pragma once

#include "browser/check.h"
#include "report/style.h"

void browser_report_text(GString *out, const FlakyCheck *check, const Style *style);
void browser_report_json(GString *out, const FlakyCheck *check);
void browser_report_html(GString *out, const FlakyCheck *check);

/* Sentences that the text and the page share. They are plain text. */

/* "4 tests, 5 runs each, in 3.2 s" */
char *browser_words_extent(const FlakyCheck *check);
/* "2 flaky, 1 always failing, 1 stable" */
char *browser_words_counts(const FlakyCheck *check);
/* "mostly pass" */
char *browser_words_class(const TestResult *result);
/* "passed 4 of 5, flakiness 40, 120 ms ± 8 ms (110 ms to 131 ms)" */
char *browser_words_figures(const TestResult *result);
/* Lines on the flakiest test and step, and on what the result could have missed. */
GPtrArray *browser_words_summary(const FlakyCheck *check);
/* A line on how each repair fared. */
GPtrArray *browser_words_repairs(const FlakyCheck *check);
/* A line for each distinct console error and failed request of these plays. */
GPtrArray *browser_words_faults(const GPtrArray *plays);
/* A line for each distinct dialog, and for each screenshot that the last run asked for. */
GPtrArray *browser_words_asides(const TestResult *result);
