#pragma once

#include "model/diagnosis.h"
#include "model/evidence.h"
#include "model/shard.h"

typedef struct Analysis Analysis;

/* All that a command found. Every report is a view of this. */
typedef struct {
    const char *command; /* "hunt" */
    guint32 base_seed;
    guint trials;
    Shard shard;
    TestTable *tests;
    Evidence *evidence;
    Analysis *analysis;   /* NULL until findings_analyse() */
    GPtrArray *diagnoses; /* of Diagnosis */
    GPtrArray *limits;    /* sentences on what a clean result could have missed */
    char *stopped;        /* why the work was cut short, or NULL */
    json_t *test_command; /* how the tests were run, for `repro`; NULL if none were */
    gboolean provoked;    /* conditions were varied, so the runs' failure rates are not natural */
    gboolean recorded;    /* the runs come from files or history, and were not made just now */
    gboolean rolling;     /* they are a window on history, where old incomplete runs are past */
} Findings;

/* `command` must be a literal. "hunt", "investigate" and "test" start as provoked. */
Findings *findings_new(const char *command);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

/* Sorts the tests into flaky, stable and so on. With `same_code`, mixed outcomes are flaky and
 * never a regression. A test whose diagnosis shows that it flips is flaky, whatever the runs say.
 */
void findings_analyse(Findings *findings, gboolean same_code);

/* What was found, for the exit code and --fail-on. */
typedef enum {
    FOUND_FLAKY = 1 << 0,
    FOUND_FAILING = 1 << 1, /* always failing, or a regression */
    FOUND_SUSPECT = 1 << 2,
    FOUND_INCOMPLETE = 1 << 3, /* a run that gave no whole account of itself */
} Found;

Found findings_found(const Findings *findings);
