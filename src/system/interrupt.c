#include "system/interrupt.h"

#include <errno.h>
#include <glib-unix.h>
#include <stdatomic.h>

static atomic_int caught;
static int wakeup[2] = {-1, -1};

static void note_signal(int number)
{
    int saved = errno;
    int none = 0;
    if (atomic_compare_exchange_strong(&caught, &none, number)) {
        G_GNUC_UNUSED gssize ignored = write(wakeup[1], "", 1);
    }
    errno = saved;
}

void interrupt_catch(void)
{
    if (wakeup[0] >= 0 || !g_unix_open_pipe(wakeup, FD_CLOEXEC, NULL))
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
    return caught;
}

int interrupt_fd(void)
{
    return wakeup[0];
}
