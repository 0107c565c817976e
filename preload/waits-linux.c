/* Sleeps, locks and timers. Their deadlines follow the shifted clock, and they carry the jitter. */

#include "clock.h"
#include "jitter.h"

#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <unistd.h>

typedef const struct timespec *Time;

static bool is_long(Time span)
{
    return span && (span->tv_sec > 0 || span->tv_nsec > 0);
}

#define SLEEP_HOOK(name, arguments, ...)                                                           \
    HOOK(int, name, __VA_ARGS__)                                                                   \
    {                                                                                              \
        int failure = REAL(name) arguments;                                                        \
        if (!failure)                                                                              \
            jitter(JITTER_WAKE, ALWAYS);                                                           \
        return failure;                                                                            \
    }

SLEEP_HOOK(usleep, (span), useconds_t span)
SLEEP_HOOK(nanosleep, (span, left), Time span, struct timespec *left)
SLEEP_HOOK(clock_nanosleep, (clock, flags, flags &TIMER_ABSTIME ? REAL_DEADLINE(end) : end, left),
           clockid_t clock, int flags, Time end, struct timespec *left)

/* An event loop sleeps by polling until its next timer is due. */
#define POLL_HOOK(name, may_sleep, arguments, ...)                                                 \
    HOOK(int, name, __VA_ARGS__)                                                                   \
    {                                                                                              \
        bool sleeps = settings()->jitter == JITTER_WAKE && (may_sleep);                            \
        int ready = REAL(name) arguments;                                                          \
        if (ready == 0 && sleeps)                                                                  \
            jitter(JITTER_WAKE, ALWAYS);                                                           \
        if (ready > 0)                                                                             \
            jitter(JITTER_IO, ODDS_AT_IO);                                                         \
        return ready;                                                                              \
    }

POLL_HOOK(poll, limit > 0, (fds, count, limit), struct pollfd *fds, nfds_t count, int limit)
POLL_HOOK(ppoll, is_long(limit), (fds, count, limit, mask), struct pollfd *fds, nfds_t count,
          Time limit, const sigset_t *mask)
POLL_HOOK(select, limit && (limit->tv_sec || limit->tv_usec), (count, in, out, errors, limit),
          int count, fd_set *in, fd_set *out, fd_set *errors, struct timeval *limit)
POLL_HOOK(epoll_wait, limit > 0, (fd, events, count, limit), int fd, struct epoll_event *events,
          int count, int limit)
POLL_HOOK(epoll_pwait, limit > 0, (fd, events, count, limit, mask), int fd,
          struct epoll_event *events, int count, int limit, const sigset_t *mask)

/* Some of these return the error, and others return -1 and set errno. */
#define WAIT_HOOK(name, arguments, ...)                                                            \
    HOOK(int, name, __VA_ARGS__)                                                                   \
    {                                                                                              \
        int result = REAL(name) arguments;                                                         \
        jitter_after_wait((result == -1 ? errno : result) == ETIMEDOUT);                           \
        return result;                                                                             \
    }

#define TIMED_WAIT_HOOKS(timed, clocked, Lock)                                                     \
    WAIT_HOOK(timed, (lock, REAL_DEADLINE(end)), Lock lock, Time end)                              \
    WAIT_HOOK(clocked, (lock, clock, REAL_DEADLINE(end)), Lock lock, clockid_t clock, Time end)

TIMED_WAIT_HOOKS(sem_timedwait, sem_clockwait, sem_t *)
TIMED_WAIT_HOOKS(pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_mutex_t *)
TIMED_WAIT_HOOKS(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, pthread_rwlock_t *)
TIMED_WAIT_HOOKS(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, pthread_rwlock_t *)
WAIT_HOOK(pthread_cond_timedwait, (condition, mutex, REAL_DEADLINE(end)), pthread_cond_t *condition,
          pthread_mutex_t *mutex, Time end)
WAIT_HOOK(pthread_cond_clockwait, (condition, mutex, clock, REAL_DEADLINE(end)),
          pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, Time end)
WAIT_HOOK(pthread_timedjoin_np, (thread, value, REAL_DEADLINE(end)), pthread_t thread, void **value,
          Time end)
WAIT_HOOK(pthread_clockjoin_np, (thread, value, clock, REAL_DEADLINE(end)), pthread_t thread,
          void **value, clockid_t clock, Time end)
WAIT_HOOK(cnd_timedwait, (condition, mutex, REAL_DEADLINE(end)), cnd_t *condition, mtx_t *mutex,
          Time end)
WAIT_HOOK(mtx_timedlock, (mutex, REAL_DEADLINE(end)), mtx_t *mutex, Time end)
WAIT_HOOK(mq_timedsend, (queue, text, length, priority, REAL_DEADLINE(end)), mqd_t queue,
          const char *text, size_t length, unsigned priority, Time end)
WAIT_HOOK(pthread_cond_wait, (condition, mutex), pthread_cond_t *condition, pthread_mutex_t *mutex)
WAIT_HOOK(sem_wait, (semaphore), sem_t *semaphore)

HOOK(ssize_t, mq_timedreceive, mqd_t queue, char *text, size_t length, unsigned *priority, Time end)
{
    return REAL(mq_timedreceive)(queue, text, length, priority, REAL_DEADLINE(end));
}

/* A thread that has just let go of a lock gives others the chance to overtake it. */
#define RELEASE_HOOK(name, Lock, odds)                                                             \
    HOOK(int, name, Lock lock)                                                                     \
    {                                                                                              \
        int result = REAL(name)(lock);                                                             \
        jitter(JITTER_LOCKS, odds);                                                                \
        return result;                                                                             \
    }

RELEASE_HOOK(sem_post, sem_t *, ODDS_AT_SIGNALS)
RELEASE_HOOK(pthread_cond_signal, pthread_cond_t *, ODDS_AT_SIGNALS)
RELEASE_HOOK(pthread_cond_broadcast, pthread_cond_t *, ODDS_AT_SIGNALS)
RELEASE_HOOK(pthread_mutex_unlock, pthread_mutex_t *, ODDS_AT_MUTEXES)

#define TIMER_HOOK(name, Timer, absolute)                                                          \
    HOOK(int, name, Timer timer, int flags, const struct itimerspec *due, struct itimerspec *old)  \
    {                                                                                              \
        if (!due || !(flags & (absolute)))                                                         \
            return REAL(name)(timer, flags, due, old);                                             \
        struct itimerspec real = {due->it_interval, *REAL_DEADLINE(&due->it_value)};               \
        return REAL(name)(timer, flags, &real, old);                                               \
    }

TIMER_HOOK(timerfd_settime, int, TFD_TIMER_ABSTIME)
TIMER_HOOK(timer_settime, timer_t, TIMER_ABSTIME)
