#include "system/interrupt.h"

#include <errno.h>
#include <glib-unix.h>
#include <stdatomic.h>

struct Cancel {
    atomic_int reason;
    int wakeup[2];
};

static Cancel by_signal = {0, {-1, -1}};

static void cancel_for(Cancel *cancel, int reason)
{
    int saved = errno;
    int none = 0;
    if (atomic_compare_exchange_strong(&cancel->reason, &none, reason)) {
        G_GNUC_UNUSED gssize ignored = write(cancel->wakeup[1], "", 1);
    }
    errno = saved;
}

static void note_signal(int number)
{
    cancel_for(&by_signal, number);
}

void interrupt_catch(void)
{
    if (by_signal.wakeup[0] >= 0 || !g_unix_open_pipe(by_signal.wakeup, FD_CLOEXEC, NULL))
        return;
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup a hang-up stays ignored. */
    struct sigaction before;
    if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

int interrupt_signal(void)
{
    return by_signal.reason;
}

int interrupt_fd(void)
{
    return cancel_fd(&by_signal);
}

Cancel *cancel_new(void)
{
    Cancel *cancel = g_new(Cancel, 1);
    *cancel = (Cancel){0, {-1, -1}};
    g_unix_open_pipe(cancel->wakeup, FD_CLOEXEC, NULL);
    return cancel;
}

void cancel_free(Cancel *cancel)
{
    close(cancel->wakeup[0]);
    close(cancel->wakeup[1]);
    g_free(cancel);
}

void cancel_request(Cancel *cancel)
{
    cancel_for(cancel, TRUE);
}

gboolean cancel_is_requested(const Cancel *cancel)
{
    return cancel && cancel->reason;
}

int cancel_fd(const Cancel *cancel)
{
    return cancel ? cancel->wakeup[0] : -1;
}
