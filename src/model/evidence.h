#pragma once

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
