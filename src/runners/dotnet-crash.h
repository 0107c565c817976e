#pragma once

#include "runners/dotnet-assemblies.h"

/* What the command printed. */
char *dotnet_output(const Attempt *attempt);

/* When an assembly's process has died, `run` blames every test that was known to be running. That
 * may be several, or, where news of a start can lag, the wrong one. This keeps the blame only for
 * a test that surely has it. `run` is the assembly's own, from its `report` folder.
 * `only_id` is the one test that was asked for, or NULL. */
void dotnet_crash_attribute(const Assembly *assembly, const Attempt *attempt, const char *report,
                            const char *only_id, Run *run);
