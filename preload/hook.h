#pragma once

/* This library lives in other people's processes, so every hook keeps these rules:
 * - Without a setting it calls the real function and changes nothing.
 * - It may run before any constructor, in a signal handler, or between vfork and exec. So it takes
 *   no lock, and allocates only where the real function does.
 * - It leaves errno as the real function did, and keeps no descriptor open. */

#include "preload-interface.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

#define EXPORT __attribute__((visibility("default")))

/* Starts the definition of a hook. Inside it, REAL(name) is the function that it stands before.
 * That is looked up at load, since the look-up takes the loader's lock. */
#define HOOK(type, name, ...)                                                                      \
    static void *_Atomic real_##name;                                                              \
    __attribute__((constructor)) static void find_##name(void)                                     \
    {                                                                                              \
        real_function(&real_##name, #name);                                                        \
    }                                                                                              \
    EXPORT type name(__VA_ARGS__);                                                                 \
    type name(__VA_ARGS__)

#define REAL(name) ((__typeof__(&(name)))real_function(&real_##name, #name))

void *find_next(const char *name);

static inline void *real_function(void *_Atomic *slot, const char *name)
{
    void *function = atomic_load_explicit(slot, memory_order_relaxed);
    if (!function)
        *slot = function = find_next(name);
    return function;
}

/* Puts errno back when the enclosing block ends. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int kept_errno = errno

static inline void restore_errno(const int *kept)
{
    errno = *kept;
}

typedef enum {
    LISTING_NATURAL,
    LISTING_SORTED,
    LISTING_REVERSED,
    LISTING_SHUFFLED,
} ListingOrder;

/* Read once, so that a test that clears its environment stays under the same conditions. */
typedef struct {
    int64_t clock_offset;
    int64_t clock_start;
    uint64_t random_seed;
    ListingOrder listing_order;
    uint64_t listing_seed;
    bool offline;
    bool private_locales;
    JitterKind jitter;
    int64_t jitter_ns;
    uint64_t jitter_seed;
    char random_counter[PATH_MAX]; /* empty unless randomness is seeded */
    char log[PATH_MAX];
} Settings;

const Settings *settings(void);

void log_event(PreloadEvent event, pid_t pid, const char *text);

void restore_kept_variables(void);

/* Adds to the end of a file. Returns its new length, or -1. */
off_t append_to_file(const char *path, const char *data, size_t length);

/* The output function of SplitMix64. */
static inline uint64_t mix(uint64_t x)
{
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

static inline uint64_t hash_text(uint64_t seed, const char *text)
{
    for (seed = mix(seed); *text; text++)
        seed = mix(seed ^ (unsigned char)*text);
    return seed;
}
