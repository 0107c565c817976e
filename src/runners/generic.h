#pragma once

#include "runners/runner.h"

/* The one test of a command that gives nothing but its exit code. */
#define WHOLE_COMMAND_ID "the whole command"

/* The suite's option that asks for just that, whatever the command prints. */
#define EXIT_CODE_ONLY_OPTION "exit-code-only"

/* For runners that write result files into the project. `patterns` are globs, ending with NULL.
 * Call the first in `prepare`, so that the second can pass over files of an earlier run. They use
 * the attempt's state. */
void result_files_note(Attempt *attempt, const char *const *patterns);
void result_files_read(Suite *suite, const Attempt *attempt, const char *const *patterns, Run *run);
