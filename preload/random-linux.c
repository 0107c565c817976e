/* Replaces the entropy from which runtimes seed their generators and hash tables. */

#include "random.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Requests are counted by their size, so that a generator's seed stays the same however many
 * UUIDs were drawn before it. */
#define STREAMS 61

static bool is_seeded(void)
{
    return settings()->random_counter[0];
}

/* Processes are numbered in the order of their first draw, so no two have the same bytes. Returns 0
 * if this one cannot get a number. */
static uint32_t process_number(void)
{
    static _Atomic uint64_t pid_and_number;
    uint64_t known = pid_and_number;
    uint64_t pid = getpid();
    if (known >> 32 != pid) {
        off_t number = append_to_file(settings()->random_counter, ".", 1);
        pid_and_number = known = pid << 32 | (number > 0 ? number : 0);
    }
    return (uint32_t)known;
}

void reseed_bytes(void *buffer, ssize_t length)
{
    static atomic_uint draws[STREAMS];
    uint32_t process = is_seeded() && length > 0 ? process_number() : 0;
    if (!process)
        return;
    uint64_t key = mix(mix(mix(settings()->random_seed) + process) + length);
    key = mix(key + draws[length % STREAMS]++);
    for (ssize_t at = 0; at < length; at += 8) {
        uint64_t word = mix(key + at);
        memcpy((char *)buffer + at, &word, length - at < 8 ? length - at : 8);
    }
}

void reseed_bytes_from(int fd, void *buffer, ssize_t length)
{
    KEEP_ERRNO;
    struct stat file;
    if (is_seeded() && length > 0 && fstat(fd, &file) == 0 && S_ISCHR(file.st_mode) &&
        (file.st_rdev == makedev(1, 8) || file.st_rdev == makedev(1, 9)))
        reseed_bytes(buffer, length);
}

HOOK(ssize_t, getrandom, void *buffer, size_t length, unsigned flags)
{
    ssize_t filled = REAL(getrandom)(buffer, length, flags);
    reseed_bytes(buffer, filled);
    return filled;
}

HOOK(int, getentropy, void *buffer, size_t length)
{
    int result = REAL(getentropy)(buffer, length);
    if (result == 0)
        reseed_bytes(buffer, (ssize_t)length);
    return result;
}

/* .NET mixes its entropy with lrand48, which it seeds from the clock. Any other caller's seed is
 * its own choice. */
HOOK(void, srand48, long seed)
{
    Dl_info caller;
    if (is_seeded() && dladdr(__builtin_return_address(0), &caller) && caller.dli_fname &&
        program_is_among(caller.dli_fname, " libSystem.Native.so libcoreclr.so libclrjit.so "))
        reseed_bytes(&seed, sizeof seed);
    REAL(srand48)(seed);
}

static int openssl_bytes(unsigned char *buffer, int length)
{
    for (ssize_t done = 0, step = 0; done<length; done += step> 0 ? step : 0)
        if ((step = getrandom(buffer + done, length - done, 0)) < 0 && errno != EINTR)
            return 0;
    return 1;
}

static int openssl_is_ready(void)
{
    return 1;
}

/* Node seeds Math.random from OpenSSL, which mixes in the time and the process id. */
__attribute__((constructor)) static void replace_generator_of_node(void)
{
    /* The layout of OpenSSL's RAND_METHOD. */
    static const struct {
        void *seed, *bytes, *cleanup, *add, *pseudo_bytes, *status;
    } method = {.bytes = openssl_bytes, .pseudo_bytes = openssl_bytes, .status = openssl_is_ready};

    if (!is_seeded())
        return;
    int (*set_method)(const void *) = dlsym(RTLD_DEFAULT, "RAND_set_rand_method");
    if (set_method && dlsym(RTLD_DEFAULT, "node_module_register"))
        set_method(&method);
    dlerror();
}
