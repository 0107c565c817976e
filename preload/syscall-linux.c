/* Node and Rust make some calls through syscall(), where libc was late to have a function. */

#include "clock.h"
#include "jitter.h"
#include "random.h"

#include <linux/futex.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ARGUMENT_COUNT 6

static void after_call(long number, const long *arguments, long result)
{
    int futex_command = (int)arguments[1] & FUTEX_CMD_MASK;
    if (number == SYS_futex && (futex_command == FUTEX_WAIT || futex_command == FUTEX_WAIT_BITSET))
        jitter_after_wait(result < 0 && errno == ETIMEDOUT);
    else if (number == SYS_futex)
        jitter(JITTER_LOCKS, ODDS_AT_SIGNALS);
    else if (number == SYS_getrandom)
        reseed_bytes((void *)arguments[0], result);
    else if (number == SYS_statx && result == 0)
        shift_statx((struct statx *)arguments[4]);
    else if (number == SYS_clock_gettime && result == 0 && (int)arguments[0] == CLOCK_REALTIME)
        ((struct timespec *)arguments[1])->tv_sec += settings()->clock_offset;
}

HOOK(long, syscall, long number, ...)
{
    long a[ARGUMENT_COUNT];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < ARGUMENT_COUNT; i++)
        a[i] = va_arg(list, long);
    va_end(list);

    struct timespec buffer[2];
    if (number == SYS_futex &&
        (int)(a[1] & ~FUTEX_PRIVATE_FLAG) == (FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME))
        a[3] = (long)real_deadline((const struct timespec *)a[3], buffer);
    if (number == SYS_utimensat)
        a[2] = (long)stored_times((const struct timespec *)a[2], buffer);

    long result = REAL(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    after_call(number, a, result);
    return result;
}
