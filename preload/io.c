/* Reads and writes, which carry jitter and the random devices' bytes. */

#include "jitter.h"
#include "random.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reading a file is most of a runner's start, and races with little. */
static void jitter_unless_file(int fd)
{
    KEEP_ERRNO;
    struct stat file;
    if (settings()->jitter == JITTER_IO && fstat(fd, &file) == 0 && !S_ISREG(file.st_mode))
        jitter(JITTER_IO, ODDS_AT_IO);
}

#define READ_HOOK(name, arguments, ...)                                                            \
    HOOK(ssize_t, name, int fd, void *buffer, size_t length, ##__VA_ARGS__)                        \
    {                                                                                              \
        ssize_t filled = REAL(name) arguments;                                                     \
        reseed_bytes_from(fd, buffer, filled);                                                     \
        jitter_unless_file(fd);                                                                    \
        return filled;                                                                             \
    }

READ_HOOK(read, (fd, buffer, length))
READ_HOOK(__read_chk, (fd, buffer, length, room), size_t room)
READ_HOOK(recv, (fd, buffer, length, flags), int flags)

HOOK(ssize_t, write, int fd, const void *data, size_t length)
{
    jitter(JITTER_IO, ODDS_AT_IO);
    return REAL(write)(fd, data, length);
}

HOOK(ssize_t, send, int fd, const void *data, size_t length, int flags)
{
    jitter(JITTER_IO, ODDS_AT_IO);
    return REAL(send)(fd, data, length, flags);
}
