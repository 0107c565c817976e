#pragma once

#include "system/launch.h"

/* The keeper is a fork of jostle that starts one command and outlives it. Orphans of the command
 * become its children, so it can end them all: when the command exits, and when jostle closes the
 * channel or dies. It sends one KeeperStart and, if that has no error, one KeeperEnd. */

#define KEEPER_MAX_FDS 8

typedef struct {
    pid_t pid;
    int error; /* errno, if the command could not be started */
} KeeperStart;

typedef struct {
    int status; /* from wait() */
    double cpu_ms;
    long peak_kilobytes;
} KeeperEnd;

/* Call it straight after fork(), with every signal blocked. */
G_GNUC_NORETURN void keeper_main(const Launch *launch, const int *fds, guint fd_count, int channel);
