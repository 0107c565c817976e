#pragma once

#include "factors/factor.h"
#include "model/run.h"
#include "system/launch.h"

/* The library in preload/, which is loaded into every test process. Without settings from the
 * factors it changes nothing. */

/* Writes the library into the command's folder. */
gboolean preload_install(const char *folder, GError **error);

/* Loads it into a trial, beside the user's own LD_PRELOAD. Called before the factors apply. A
 * forked trial gets this environment too, though its server loaded the library. */
void preload_attach(const char *folder, Launch *launch);

/* Adds to `run` what the library saw. Returns whether it reached the tests: FALSE if they ran in a
 * program that bypasses libc, as Go and static programs do, or if a wrapper dropped it. Only a
 * trial that started as a new process can tell. */
gboolean preload_collect(const Launch *launch, Run *run);

/* For a factor that would put tests at odds with a service outside the trial. Fails if the plain
 * run called one, unless the user named the factors. `harm` completes "the service at port 5432
 * ...". */
gboolean preload_check_services(const FactorContext *context, const char *harm, GError **error);
