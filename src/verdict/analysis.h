#pragma once

#include "verdict/findings.h"
#include "verdict/sequence.h"

/* What is concluded of one test. With several variants, it is of the one that does worst. */
typedef struct {
    TestIndex test;
    Reading reading;
    Tally tally;         /* of executions, without outages and doubted failures */
    guint builds_broken; /* runs that it failed in, and did not pass on a retry */
    guint last_run;      /* the last run that it passed or failed in, if it has ever failed */
    double lost_ms;      /* its failed executions, and its share of each run that it broke */
    const char *variant; /* NULL unless the runs are of several variants and it has failed */
    const Diagnosis *diagnosis; /* or NULL */
} Judgement;

/* The tests that failed with one signature. */
typedef struct {
    const Failure *failure;
    guint count;
    GArray *tests; /* of TestIndex */
} FailureGroup;

struct Analysis {
    Judgement *judgements; /* by TestIndex */
    guint judgement_count;
    /* Of Judgement, for each standing. Flakes are ranked by builds broken and time lost. */
    GPtrArray *lists[STANDING_COUNT];
    guint total_tests;
    double flake_score;
    gboolean same_code;
    gboolean *outages; /* by run */
    guint outage_count;
    guint incomplete_count;
    GArray *groups; /* of FailureGroup, the commonest first */
};

Analysis *analysis_new(const Findings *findings, gboolean same_code);
void analysis_free(Analysis *analysis);

/* Whether it is flaky, failing or suspect. */
gboolean judgement_is_finding(const Judgement *judgement);

/* What the test did in a run, as far as that counts towards its judgement. */
Cell judgement_cell(const Findings *findings, const Judgement *judgement, guint run);

/* The failures that count against the test, the commonest first: an array of const FailureCount. */
GPtrArray *judgement_failures(const Findings *findings, const Judgement *judgement);

/* 0 for a test that always does the same, 100 for a coin toss. */
double flakiness_score(Tally tally);
/* "stable_pass", "mostly_pass", "flaky", "mostly_fail" or "stable_fail". */
const char *flakiness_class(Tally tally);

/* The FlakeScore as it stood at each run, counting only the flakes that had failed within the
 * `span` runs up to it. */
double *analysis_score_trend(const Findings *findings, guint span);
