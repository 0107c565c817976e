#pragma once

#include "runners/runner.h"

/* jostle's code inside .NET: assets/dotnet, loaded as a startup hook by every process of the test
 * command. Each test assembly reports in a folder of its own, named ASSEMBLY@FRAMEWORK@ANYTHING. */

/* Builds, but runs no test. Each folder gets "assembly.json". One called "foreign" appears if the
 * hook could not run some assembly itself. */
#define HOOK_RECORD "record"
/* Obeys the plans ASSEMBLY@FRAMEWORK.json. Each folder gets "events"; "began", with the time of the
 * first start; "running" until the end; and "lags" while events may be behind the tests. */
#define HOOK_MEASURE "measure"
/* Changes nothing. Each folder gets "assembly.json", and "events" or "results.trx";
 * and "stops-early" if a failure would end the run. */
#define HOOK_WATCH "watch"

/* Compiles the hook into the suite's folder with the user's SDK, or takes it from the cache. */
gboolean dotnet_hook_install(const Suite *suite, GError **error);

void dotnet_hook_attach(const Suite *suite, Launch *launch, const char *mode, const char *folder);

/* The paths in `folder` whose names match the glob, sorted. */
GPtrArray *dotnet_files_matching(const char *folder, const char *pattern);
