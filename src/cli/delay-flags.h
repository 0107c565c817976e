#pragma once

#include "cli/args.h"
#include "inject/plan.h"

/* What `test` and `inject` share. */
#define DELAY_FLAGS                                                                                \
    {"mode", 'm', FLAG_CHOICE, DELAY_MODES, "Where delays go (default: medium)"},                  \
        {"min-delay", 0, FLAG_MILLISECONDS, "MS", "Shortest delay (default: 0)"},                  \
        {"max-delay", 0, FLAG_MILLISECONDS, "MS", "Longest delay (default: 50)"},                  \
        {"include", 0, FLAG_TEXTS, "GLOB", "The same as GLOBS, for jostle.json"},                  \
    {                                                                                              \
        "exclude", 'e', FLAG_TEXTS, "GLOB", "Leave out these files or folders"                     \
    }

/* Completes args->values: the operands become "include", and FlakeMonster's settings file fills in
 * those of `flags` that are not set. */
gboolean delay_flags_settle(const Args *args, const GPtrArray *flags, GError **error);

/* Lists the files that were left alone. */
void say_skipped(const GPtrArray *skipped);
