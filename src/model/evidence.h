#pragma once

#include "model/diagnosis.h"
#include "model/run.h"

/* Runs, oldest first, folded into a form that stays small: about a byte per test and run. */
typedef struct Evidence Evidence;

/* `tests` must outlive the evidence. */
Evidence *evidence_new(TestTable *tests);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

/* Keeps no pointer into `run`. */
void evidence_add_run(Evidence *evidence, const Run *run);
guint evidence_run_count(const Evidence *evidence);

/* Takes back a test's failures, which showed only while other trials ran beside it. They are not
 * counted, and the test is reported as suspect, with `why`. */
void evidence_doubt(Evidence *evidence, TestIndex test, const char *why);

/* Where a run came from. Any text may be NULL. */
typedef struct {
    char *source; /* the file, folder or command */
    char *commit;
    char *branch;
    char *variant; /* the system or browser; each is judged apart */
    char *code;    /* runs that share this are known to have tested the same code */
    gint64 time;   /* in seconds since 1970, or 0 */
} Origin;

void origin_copy(Origin *to, const Origin *from);
void origin_clear(Origin *origin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Origin, origin_clear)

void evidence_add_run_from(Evidence *evidence, const Run *run, const Origin *origin);

/* What one test did in one run. The counts stop at what fits. */
typedef struct {
    guint8 passed : 3;
    guint8 failed : 4;
    guint8 skipped : 1;
} Cell;

typedef struct {
    Origin origin;
    Cell *cells; /* by TestIndex */
    guint cell_count;
    guint passed, failed, skipped; /* executions */
    guint tests_run, tests_failed; /* tests; one that passed on a retry has not failed */
    gboolean parsed;
    char *problem;
    char *output_tail;
    guint32 seed;
    int exit_code;
    double duration_ms;
} RunRecord;

const RunRecord *evidence_run(const Evidence *evidence, guint run);

static inline Cell run_record_cell(const RunRecord *run, TestIndex test)
{
    return test < run->cell_count ? run->cells[test] : (Cell){0};
}

/* Whether nearly all of at least 20 tests failed. */
gboolean run_record_collapsed(const RunRecord *run);

/* One signature with which a test has failed. */
typedef struct {
    Failure *failure; /* the first such */
    guint count;
    guint last_run;
    gboolean in_collapse; /* those in collapsed runs are counted apart, as they may be outages */
    double duration_ms;   /* of them all */
} FailureCount;

typedef struct {
    Tally tally; /* of executions */
    guint skipped;
    guint first_run;
    float least_ms, most_ms;
    double sum_ms, sum_of_squares;
    GArray *failures; /* of FailureCount, or NULL */
    char *doubt;      /* see evidence_doubt() */
} TestRecord;

/* All zeros for a test that no run listed. */
const TestRecord *evidence_test(const Evidence *evidence, TestIndex test);

typedef struct {
    double mean, least, most, deviation;
} Spread;

/* Of the durations of its passes and failures, in milliseconds. */
Spread test_record_spread(const TestRecord *test);
