#pragma once

#include "model/diagnosis.h"

/* How a test fared when a condition was run again. */
typedef struct {
    char *id;
    char *condition; /* in words */
    Tally tally;
    Tally before;  /* when it was diagnosed; zero if unknown */
    guint planned; /* trials; fewer are in the tally if the test went missing or time ran out */
    guint needed;  /* passes, to prove a fix; 0 if that was not the aim */
    char *message; /* of the first failure, or NULL */
    gboolean other_failure; /* that is not the one diagnosed */
    char *problem;          /* why the tally is short, or NULL */
} Replay;

void replay_free(Replay *replay);

gboolean replay_proves_fix(const Replay *replay);

/* How many passes in a row prove a fix: a test that still failed at the low end of its measured
 * rate would get that far one time in a hundred. At least 10. */
guint trials_to_prove_fix(Tally before);
