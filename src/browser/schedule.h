#pragma once

#include "browser/check.h"
#include "browser/driver.h"

/* Plays each BrowserTest `options->runs` times, taking turns, and returns a TestResult for each.
 * `label` tells the screenshots of one call from another's. After Ctrl-C, or if the browser cannot
 * be started again, there are fewer plays, and `stopped` says why. */
GPtrArray *schedule_run(Driver *driver, const GPtrArray *tests, const CheckOptions *options,
                        const char *label, char **stopped);
