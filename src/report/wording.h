#pragma once

#include "verdict/analysis.h"

/* Sentences that every report shares. They are plain text, and may hold text from the user. */

/* The standings that reports list, the most urgent first. */
typedef struct {
    Standing standing;
    const char *heading;
    const char *advice; /* or NULL */
} Section;

/* Ends with a NULL heading. */
extern const Section report_sections[];

/* The judgements to list under a section: those with a failure to show and no diagnosis. */
GPtrArray *wording_listed(const Findings *findings, const Section *section);

/* "2 flaky, 1 regression, 12 stable" */
char *wording_counts(const Findings *findings);

/* The FlakeScore, which is never rounded up to 100. */
double wording_score(const Findings *findings);

/* "FlakeScore 93.3: 15 tests in 5 runs" */
char *wording_headline(const Findings *findings);

/* "run 7 (3f2a1bc)". People count runs from 1. */
char *wording_run(const Findings *findings, guint run);

/* Why the test has its standing. */
char *wording_reason(const Findings *findings, const Judgement *judgement);

/* A flake's score, class, durations and cost. */
char *wording_figures(const Findings *findings, const Judgement *judgement);

/* "KeyError: 'x' (test_cart.py:12)" */
char *wording_failure(const Failure *failure);

/* The commonest failures that several tests share, one line each. */
GPtrArray *wording_shared_failures(const Findings *findings);

/* Outages and incomplete runs, one sentence each. */
GPtrArray *wording_warnings(const Findings *findings);

/* How the FlakeScore has moved, or NULL if there are no flakes or too few runs. */
char *wording_trend(const Findings *findings);

/* How many runs a point of the score's trend looks back over. */
guint trend_span(const Findings *findings);
