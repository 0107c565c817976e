#pragma once

#include "api/session.h"
#include "verdict/replay.h"

typedef struct {
    const char *id;
    const json_t *condition;
    const char *signature; /* of the failure expected, or NULL */
    Tally before;          /* how often the condition failed; zero if unknown */
    gboolean fixing;       /* whether the aim is to prove a fix */
    guint runs;            /* 0 for as many as that rate and aim call for */
} ReplayRequest;

/* Runs a condition in fresh processes and watches one test. */
Replay *replay_condition(const SessionRequest *request, const ReplayRequest *asked, GError **error);
