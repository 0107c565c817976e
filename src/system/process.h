#pragma once

#include "system/launch.h"

/* A child and all its descendants. None of them outlives the Process, or jostle itself, however
 * jostle ends. Safe to use from several threads at once. */
typedef struct Process Process;

typedef struct {
    int exit_code; /* as a shell gives it: 128+N after signal N */
    int signal;    /* the signal that ended it, or 0 */
    gboolean timed_out;
    gboolean interrupted; /* ended by us, at Ctrl-C or at the end of the budget */
    double duration_ms;
    double cpu_ms;
    double peak_megabytes; /* of the largest process */
} ProcessEnd;

/* Starts `launch`. The child's descriptor i is `fds[i]`, or /dev/null where that is -1. */
Process *process_start(const Launch *launch, const int *fds, guint fd_count, GError **error);

/* Waits for the command, and ends it at the timeout (0 means none) or at Ctrl-C. Call it once. */
void process_wait(Process *process, double timeout_ms, ProcessEnd *end);

/* Ends the command now. process_wait() then returns at once. */
void process_stop(Process *process);

/* Sleeps for up to `milliseconds`. Returns TRUE, at once, when the command has ended. */
gboolean process_ends_within(Process *process, double milliseconds);

/* Becomes readable when the command and all its descendants have ended. */
int process_fd(const Process *process);

/* Sends a signal, such as SIGSTOP or SIGCONT, to the command's process group. */
void process_signal(Process *process, int signal);

/* Ends whatever still runs. */
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

/* Runs a short command, such as `git rev-parse`, and returns its standard output. Fails, with the
 * end of its error output, unless it exits with 0. */
char *process_output(const Launch *launch, double timeout_ms, GError **error);
