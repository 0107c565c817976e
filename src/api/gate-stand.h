#pragma once

#include "runners/suite.h"

/* Where the gate runs a suite: as the user would, with none of a lab's probing. */
typedef struct Stand Stand;

/* The command's standard output goes to `out_fd`. */
Stand *stand_open(Suite *suite, int out_fd, GError **error);
void stand_free(Stand *stand);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stand, stand_free)

/* Runs the command in place, with its input and output passed through. */
Run *stand_run_whole(Stand *stand, const char **doubt, GError **error);

/* Reruns some tests quietly, and where they cannot overwrite the reports and coverage of the whole
 * run. The result is empty if that cannot be done. */
Run *stand_run_part(Stand *stand, GArray *tests);
