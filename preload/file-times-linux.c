/* A file that is written under a shifted clock must look new. Older files keep their times, as they
 * would on the later date, so caches that are keyed on those times stay valid. The disk holds real
 * times: a shifted one would make a later build think that its output is up to date. */

#include "clock.h"

#include <fcntl.h>
#include <sys/time.h>
#include <utime.h>

static bool is_during_trial(int64_t seconds)
{
    return seconds >= settings()->clock_start && seconds <= kernel_time(CLOCK_REALTIME).tv_sec + 1;
}

static int64_t stored_time(int64_t seconds)
{
    int64_t offset = settings()->clock_offset;
    int64_t unshifted = 0;
    if (!offset || __builtin_sub_overflow(seconds, offset, &unshifted))
        return seconds;
    return is_during_trial(unshifted) ? unshifted : seconds;
}

static int64_t shown_time(int64_t seconds)
{
    int64_t offset = settings()->clock_offset;
    return offset && is_during_trial(seconds) ? seconds + offset : seconds;
}

#define SHIFT(status, access, modification, change)                                                \
    do {                                                                                           \
        (status)->access.tv_sec = shown_time((status)->access.tv_sec);                             \
        (status)->modification.tv_sec = shown_time((status)->modification.tv_sec);                 \
        (status)->change.tv_sec = shown_time((status)->change.tv_sec);                             \
    } while (0)

void shift_statx(struct statx *status)
{
    SHIFT(status, stx_atime, stx_mtime, stx_ctime);
    status->stx_btime.tv_sec = shown_time(status->stx_btime.tv_sec);
}

HOOK(int, statx, int folder, const char *path, int flags, unsigned mask, struct statx *status)
{
    int result = REAL(statx)(folder, path, flags, mask, status);
    if (result == 0)
        shift_statx(status);
    return result;
}

#define STAT_HOOK(name, arguments, ...)                                                            \
    HOOK(int, name, __VA_ARGS__)                                                                   \
    {                                                                                              \
        int result = REAL(name) arguments;                                                         \
        if (result == 0)                                                                           \
            SHIFT(status, st_atim, st_mtim, st_ctim);                                              \
        return result;                                                                             \
    }

/* Programs that were built for glibc before 2.33, as conda's and most downloads are, call the
 * forms with an x. */
#define STAT_HOOKS(bits)                                                                           \
    STAT_HOOK(stat##bits, (path, status), const char *path, struct stat##bits *status)             \
    STAT_HOOK(lstat##bits, (path, status), const char *path, struct stat##bits *status)            \
    STAT_HOOK(fstat##bits, (fd, status), int fd, struct stat##bits *status)                        \
    STAT_HOOK(fstatat##bits, (folder, path, status, flags), int folder, const char *path,          \
              struct stat##bits *status, int flags)                                                \
    STAT_HOOK(__xstat##bits, (abi, path, status), int abi, const char *path,                       \
              struct stat##bits *status)                                                           \
    STAT_HOOK(__lxstat##bits, (abi, path, status), int abi, const char *path,                      \
              struct stat##bits *status)                                                           \
    STAT_HOOK(__fxstat##bits, (abi, fd, status), int abi, int fd, struct stat##bits *status)       \
    STAT_HOOK(__fxstatat##bits, (abi, folder, path, status, flags), int abi, int folder,           \
              const char *path, struct stat##bits *status, int flags)

STAT_HOOKS()
STAT_HOOKS(64)

const struct timespec *stored_times(const struct timespec *times, struct timespec buffer[2])
{
    for (int i = 0; times && i < 2; i++)
        buffer[i] = (struct timespec){stored_time(times[i].tv_sec), times[i].tv_nsec};
    return times ? buffer : NULL;
}

static const struct timeval *stored_timevals(const struct timeval *times, struct timeval buffer[2])
{
    for (int i = 0; times && i < 2; i++)
        buffer[i] = (struct timeval){stored_time(times[i].tv_sec), times[i].tv_usec};
    return times ? buffer : NULL;
}

HOOK(int, utimensat, int folder, const char *path, const struct timespec times[2], int flags)
{
    return REAL(utimensat)(folder, path, stored_times(times, (struct timespec[2]){0}), flags);
}

HOOK(int, futimens, int fd, const struct timespec times[2])
{
    return REAL(futimens)(fd, stored_times(times, (struct timespec[2]){0}));
}

#define UTIMES_HOOK(name, File)                                                                    \
    HOOK(int, name, File file, const struct timeval times[2])                                      \
    {                                                                                              \
        return REAL(name)(file, stored_timevals(times, (struct timeval[2]){0}));                   \
    }

UTIMES_HOOK(utimes, const char *)
UTIMES_HOOK(lutimes, const char *)
UTIMES_HOOK(futimes, int)

HOOK(int, utime, const char *path, const struct utimbuf *times)
{
    if (!times)
        return REAL(utime)(path, NULL);
    struct utimbuf stored = {stored_time(times->actime), stored_time(times->modtime)};
    return REAL(utime)(path, &stored);
}
