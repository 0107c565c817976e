#pragma once

#include "cli/args.h"

/* What `test` and `inject` share. */
extern const Flag delay_flags[];

/* Completes args->values: the operands become "include", and FlakeMonster's settings file fills in
 * those of `flags` that are not set. */
gboolean delay_flags_settle(const Args *args, const GPtrArray *flags, GError **error);

/* Lists the files that were left alone. */
void say_skipped(const GPtrArray *skipped);
