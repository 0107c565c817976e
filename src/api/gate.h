#pragma once

#include "api/session.h"
#include "verdict/ruling.h"

/* Runs the suite once, in place, with its standard output going to `out_fd`, and rules on whether
 * the build passes. It reads the options "file", "reruns", "retries", "fail-on" and "new-since". */
Ruling *gate_run(const SessionRequest *request, int out_fd, GError **error);
