#pragma once

#include "quarantine/list.h"
#include "verdict/findings.h"
#include "verdict/ruling.h"

/* How a test has done lately. Runs in which it neither passed nor failed are passed over. */
typedef struct {
    guint clean;   /* latest runs in a row in which it never failed */
    guint failing; /* latest runs in a row in which it failed at least once */
} Streaks;

/* Clean runs count from the day of listing. `past` may be NULL. */
Streaks entry_streaks(const json_t *entry, const Findings *past);

/* How many clean runs release a test that failed at this rate. */
guint runs_to_release(Tally rate);
/* How many failures in a row show that it now fails every time. */
guint failures_to_call_broken(Tally rate);

/* How many runs of history it takes to judge these entries. */
guint list_window(const List *list);

/* Remarks on an entry that has expired or earned its release, and returns whether it did. */
gboolean entry_review(Ruling *ruling, json_t *entry, guint clean_runs);
