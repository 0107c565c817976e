#pragma once

#include "runners/runner.h"

/* Takes the command from `argv` or, if that is NULL, from the shell line. The runner is the one
 * that the option "runner" names, or else the one detected. `folder` and `build` are the caller's
 * to set before suite_open(). */
Suite *suite_new(const char *project, char *const *argv, const char *line, json_t *options,
                 TestTable *tests, GError **error);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

gboolean suite_open(Suite *suite, GError **error);

/* Gives up on the detected adapter, and takes the command as it comes. */
void suite_make_generic(Suite *suite);

/* Reads a finished attempt, and checks the results against its exit code and its condition. */
Run *suite_collect(Suite *suite, Attempt *attempt);
void attempt_clear(Attempt *attempt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* What a plugin reported under this name, or NULL. Lives as long as the suite. */
const char *suite_fact(Suite *suite, const char *name);

/* The failure of a test that was still running when its process ended. */
Failure *failure_of_unfinished(const ProcessEnd *end);
