#pragma once

#include "model/run.h"

/* How a command that runs tests adds to the history. Trouble with the store, as in a read-only
 * project, ends the recording and never the command. For one thread at a time. */
typedef struct Recording Recording;

/* Call it before the tests run, since they may change the working tree. */
Recording *recording_begin(const char *project, const char *command, TestTable *tests);

/* A run is natural if nothing was varied. Provoked ones never count in verdicts from history. */
void recording_add(Recording *recording, const Run *run, gboolean provoked);

/* Frees it. Returns why the runs could not be kept, or NULL if they were. */
char *recording_finish(Recording *recording);
