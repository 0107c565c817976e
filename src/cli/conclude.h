#pragma once

#include "api/past.h"
#include "cli/output.h"
#include "report/report.h"

/* How commands that judge tests start and end. */

#define FAIL_ON_FLAG                                                                               \
    {                                                                                              \
        "fail-on", 0, FLAG_CHOICE, "any|flaky|failing|never",                                      \
            "What exits with 1 (default: any; flaky includes failing)"                             \
    }

#define MASK_FLAG                                                                                  \
    {                                                                                              \
        "mask", 0, FLAG_TEXTS, "REGEX", "Ignore this changing part of test ids, such as a seed"    \
    }

/* Which recorded runs to judge. */
extern const Flag window_flags[];

/* From the result files named on the command line, saying which were skipped. */
Findings *findings_from_operands(const char *command, const Args *args, GError **error);
/* From the history, by window_flags. It is an error if nothing is recorded. */
Findings *findings_from_window(const char *command, const Args *args, gboolean with_last_hunt,
                               GError **error);

void say_each(const GPtrArray *notes);

gboolean findings_write(const Findings *findings, const Output *output, GError **error);

/* By --fail-on. An incomplete run is never EXIT_CLEAN, unless that is "never". */
int findings_exit_code(const Findings *findings, const Args *args);
