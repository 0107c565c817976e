#pragma once

#include "trial/lab.h"

typedef struct Turn Turn;

/* Runs trials on several threads, and hands them over in order. */
typedef struct {
    guint jobs;
    /* Whether a few left over may join the last full wave, sooner than run in one of their own. */
    gboolean may_overflow;
    /* Runs one trial. It must call pool_claim_machine() before it starts any process. */
    void (*work)(Turn *turn, Trial *trial, gpointer data);
    gpointer data;
} Pool;

void pool_run(const Pool *pool, Trial *trials, guint count, TrialDone done, gpointer done_data);

/* Waits until the trial may run: beside others, or with the machine to itself. */
void pool_claim_machine(Turn *turn, gboolean exclusive);
