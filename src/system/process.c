#include "system/process.h"

#include "system/error.h"
#include "system/interrupt.h"
#include "system/keeper.h"
#include "system/text.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct Process {
    pid_t keeper;
    pid_t command;
    int channel;
    gint64 started_us;
};

static pid_t fork_keeper(const Launch *launch, const int *fds, guint fd_count, int channel)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid = fork();
    if (pid == 0)
        keeper_main(launch, fds, fd_count, channel);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return pid;
}

static gboolean receive(const Process *process, void *message, gsize size)
{
    return TEMP_FAILURE_RETRY(recv(process->channel, message, size, MSG_WAITALL)) == (gssize)size;
}

Process *process_start(const Launch *launch, const int *fds, guint fd_count, GError **error)
{
    g_assert(fd_count <= KEEPER_MAX_FDS);
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0) {
        fail_unusable(error, "cannot run '%s': %s", launch->argv[0], g_strerror(errno));
        return NULL;
    }
    g_autoptr(Process) process = g_new0(Process, 1);
    process->channel = channel[0];
    process->started_us = g_get_monotonic_time();
    process->keeper = fork_keeper(launch, fds, fd_count, channel[1]);
    KeeperStart start = {.error = errno};
    close(channel[1]);

    if (!receive(process, &start, sizeof start) || start.error) {
        fail_unusable(error, "cannot run '%s': %s%s", launch->argv[0], g_strerror(start.error),
                      start.error == ENOENT ? "; is it installed, and on PATH?" : "");
        return NULL;
    }
    process->command = start.pid;
    return g_steal_pointer(&process);
}

static gboolean await(const Process *process, double milliseconds, int other_fd)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)(milliseconds * 1000);
    struct pollfd watched[] = {{process->channel, POLLIN}, {other_fd, POLLIN}};
    for (;;) {
        gint64 left = MAX(deadline - g_get_monotonic_time(), 0);
        struct timespec wait = {left / G_USEC_PER_SEC, left % G_USEC_PER_SEC * 1000};
        if (ppoll(watched, 2, &wait, NULL) >= 0 || errno != EINTR)
            return watched[0].revents != 0;
    }
}

gboolean process_ends_within(Process *process, double milliseconds)
{
    return await(process, milliseconds, -1);
}

int process_fd(const Process *process)
{
    return process->channel;
}

void process_stop(Process *process)
{
    shutdown(process->channel, SHUT_WR);
}

void process_wait(Process *process, double timeout_ms, ProcessEnd *end)
{
    *end = (ProcessEnd){0};
    if (!await(process, timeout_ms > 0 ? timeout_ms : 1e12, interrupt_fd())) {
        end->interrupted = interrupt_signal() != 0;
        end->timed_out = !end->interrupted;
        process_stop(process);
    }
    /* Peeking leaves the channel readable, so every later wait also sees the end. */
    KeeperEnd report = {.status = SIGKILL};
    TEMP_FAILURE_RETRY(recv(process->channel, &report, sizeof report, MSG_PEEK));
    end->signal = WIFSIGNALED(report.status) ? WTERMSIG(report.status) : 0;
    end->exit_code = end->signal ? 128 + end->signal : WEXITSTATUS(report.status);
    end->duration_ms = (double)(g_get_monotonic_time() - process->started_us) / 1000;
    end->cpu_ms = report.cpu_ms;
    end->peak_megabytes = (double)report.peak_kilobytes / 1024;
}

void process_signal(Process *process, int signal)
{
    if (!process_ends_within(process, 0))
        kill(-process->command, signal);
}

void process_free(Process *process)
{
    process_stop(process);
    if (process->keeper > 0)
        TEMP_FAILURE_RETRY(waitpid(process->keeper, NULL, 0));
    close(process->channel);
    g_free(process);
}

/* Closes `fd`. */
static char *take_contents(int fd, gsize last_bytes)
{
    gsize size = MAX(lseek(fd, 0, SEEK_END), 0);
    gsize length = MIN(size, last_bytes);
    char *text = g_malloc0(length + 1);
    G_GNUC_UNUSED gssize ignored = pread(fd, text, length, (off_t)(size - length));
    close(fd);
    return text;
}

char *process_output(const Launch *launch, double timeout_ms, GError **error)
{
    int fds[] = {-1, memfd_create("output", MFD_CLOEXEC), memfd_create("errors", MFD_CLOEXEC)};
    g_autoptr(Process) process = process_start(launch, fds, G_N_ELEMENTS(fds), error);
    ProcessEnd end = {0};
    if (process)
        process_wait(process, timeout_ms, &end);
    g_autofree char *output = take_contents(fds[1], G_MAXINT);
    g_autofree char *errors = take_contents(fds[2], 2000);
    if (!process)
        return NULL;
    if (end.exit_code == 0)
        return g_steal_pointer(&output);

    g_autofree char *command = shell_join(launch->argv);
    gsize length = strlen(output);
    g_autofree char *said =
        text_clean(*errors ? errors : output + length - MIN(length, 2000), 2000);
    if (end.timed_out)
        fail_unusable(error, "`%s` did not end in time\n%s", command, g_strchomp(said));
    else
        fail_unusable(error, "`%s` exited with %d\n%s", command, end.exit_code, g_strchomp(said));
    return NULL;
}
