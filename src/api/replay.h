#pragma once

#include "api/session.h"
#include "verdict/replay.h"

/* Runs a condition, given in its JSON form, `runs` times in fresh processes and watches one test.
 * `signature` is that of the failure expected, or NULL. */
Replay *replay_condition(const SessionRequest *request, const char *id, const json_t *condition,
                         const char *signature, guint runs, GError **error);
