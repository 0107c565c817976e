#pragma once

#include "runners/runner.h"

/* Why a watched attempt's failing exit code may stand for more than its failed tests, as a clause;
 * or NULL. A command that ends at a failed test skips its later steps, and one exit code serves for
 * any number of faults. */
const char *attempt_exit_doubt(const Suite *suite, const Attempt *attempt);
