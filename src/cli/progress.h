#pragma once

#include "trial/lab.h"

/* Shows how the work is going on standard error: one live line on a terminal, else plain lines. */
typedef struct Progress Progress;

Progress *progress_new(void);
void progress_free(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_free)

Observer progress_observer(Progress *progress);
/* Takes the live line away, so that results can be printed. */
void progress_pause(Progress *progress);
