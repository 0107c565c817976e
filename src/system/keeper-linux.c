/* jostle has threads, so this fork of it makes async-signal-safe calls only. */
#include "system/keeper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Moves the wanted descriptors to 0, 1, 2... and closes all others. Those would keep other trials'
 * pipes, channels and views open. */
static void keep_only(const int *wanted, int count)
{
    int copies[KEEPER_MAX_FDS + NAMESPACE_COUNT + 1];
    for (int i = 0; i < count; i++) {
        int fd = wanted[i] >= 0 ? wanted[i] : open("/dev/null", O_RDWR);
        copies[i] = fcntl(fd, F_DUPFD, count);
    }
    for (int i = 0; i < count; i++)
        dup2(copies[i], i);
    closefrom(count);
}

/* Namespace i is at descriptor `first_namespace` + i. Returns only on failure. */
static void become_command(const Launch *launch, int first_namespace)
{
    for (int i = 0; i < NAMESPACE_COUNT; i++)
        if (launch->namespaces[i] >= 0 && setns(first_namespace + i, 0) != 0)
            return;
    if (setpgid(0, 0) != 0 || (launch->directory && chdir(launch->directory) != 0))
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    closefrom(first_namespace);

    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    environ = launch->env;
    execvp(launch->argv[0], launch->argv);
}

static KeeperStart start_command(const Launch *launch, int first_namespace)
{
    volatile int error = 0;
    /* NOLINTNEXTLINE(*vfork*): the child only prepares for exec, and this process is ours alone */
    pid_t pid = vfork();
    if (pid == 0) {
        become_command(launch, first_namespace);
        error = errno;
        _exit(127);
    }
    return (KeeperStart){pid, pid < 0 ? errno : error};
}

static gboolean has_child(idtype_t which, pid_t pid)
{
    siginfo_t ignored;
    return waitid(which, pid, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Returns whether there was a child that we may kill. Not every kernel lists a process's children,
 * so this asks about each process in turn. */
static gboolean kill_children(void)
{
    if (!has_child(P_ALL, 0))
        return FALSE;
    gboolean killed = FALSE;
    _Alignas(struct dirent64) char entries[8192];
    int proc = open("/proc", O_RDONLY | O_DIRECTORY);
    for (gssize length; (length = getdents64(proc, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + length;) {
            const struct dirent64 *entry = (const struct dirent64 *)at;
            pid_t pid = 0;
            for (const char *digit = entry->d_name; g_ascii_isdigit(*digit); digit++)
                pid = pid * 10 + (*digit - '0');
            killed |= pid > 0 && has_child(P_PID, pid) && kill(pid, SIGKILL) == 0;
            at += entry->d_reclen;
        }
    }
    close(proc);
    return killed;
}

/* Reaps orphans until the command has ended or jostle has hung up. The command itself is left
 * unreaped, so that its process id still stands for its group. */
static void await_end(pid_t command, int channel)
{
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    struct pollfd watched[] = {{channel, POLLIN}, {signalfd(-1, &children, SFD_NONBLOCK), POLLIN}};
    while (!watched[0].revents) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == command)
            return;
        if (ended.si_pid) {
            waitpid(ended.si_pid, NULL, 0);
            continue;
        }
        poll(watched, 2, -1);
        struct signalfd_siginfo drained;
        G_GNUC_UNUSED gssize ignored = read(watched[1].fd, &drained, sizeof drained);
    }
}

void keeper_main(const Launch *launch, const int *fds, guint fd_count, int channel)
{
    /* A session and a name of its own: what kills jostle by group or by name must spare us. */
    setsid();
    prctl(PR_SET_NAME, "trial-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);

    int wanted[KEEPER_MAX_FDS + NAMESPACE_COUNT + 1];
    int count = 0;
    for (guint i = 0; i < MAX(fd_count, 3); i++)
        wanted[count++] = i < fd_count ? fds[i] : -1;
    int first_namespace = count;
    for (int i = 0; i < NAMESPACE_COUNT; i++)
        wanted[count++] = launch->namespaces[i];
    wanted[count] = channel;
    channel = count++;
    keep_only(wanted, count);

    KeeperStart start = start_command(launch, first_namespace);
    for (int fd = 0; fd < channel; fd++)
        close(fd);
    send(channel, &start, sizeof start, MSG_NOSIGNAL);
    if (start.pid < 0)
        _exit(0);
    await_end(start.pid, channel);

    KeeperEnd end = {0};
    kill(-start.pid, SIGKILL);
    kill(start.pid, SIGKILL);
    waitpid(start.pid, &end.status, 0);
    while (kill_children())
        for (pid_t reaped = wait(NULL); reaped > 0;)
            reaped = waitpid(-1, NULL, WNOHANG);

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    end.cpu_ms = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
                 (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
    end.peak_kilobytes = usage.ru_maxrss;
    send(channel, &end, sizeof end, MSG_NOSIGNAL);
    _exit(0);
}
