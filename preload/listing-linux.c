/* Lists directories in another order. It depends only on the names and the seed, so a directory
 * lists the same way every time and in every process, as on a real file system. */

#include "hook.h"

#include <dirent.h>
#include <linux/magic.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/vfs.h>

#define MAX_DESCRIPTORS 65536

_Static_assert(sizeof(struct dirent) == sizeof(struct dirent64), "needs a 64-bit system");

typedef struct {
    DIR *stream;
    struct dirent64 **entries;
    size_t count;
    atomic_size_t position;
    int failure; /* the errno that ended the reading, or 0 */
} Listing;

/* By descriptor, which needs no lock. */
static Listing *listings[MAX_DESCRIPTORS];

static struct dirent64 *next_entry(DIR *stream);

HOOK(struct dirent64 *, readdir64, DIR *stream)
{
    return next_entry(stream);
}

static Listing **slot_of(DIR *stream)
{
    int fd = settings()->listing_order && stream ? dirfd(stream) : -1;
    return fd >= 0 && fd < MAX_DESCRIPTORS ? &listings[fd] : NULL;
}

static void forget(DIR *stream)
{
    Listing **slot = slot_of(stream);
    if (!slot || !*slot)
        return;
    for (size_t i = 0; i < (*slot)->count; i++)
        free((*slot)->entries[i]);
    free((*slot)->entries);
    free(*slot);
    *slot = NULL;
}

static uint64_t rank(const char *name)
{
    /* Some programs count on these two coming first. */
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return strlen(name);
    bool shuffled = settings()->listing_order == LISTING_SHUFFLED;
    return shuffled ? hash_text(settings()->listing_seed, name) | 4 : 4;
}

static int compare_entries(const void *first, const void *second)
{
    const char *a = (*(struct dirent64 *const *)first)->d_name;
    const char *b = (*(struct dirent64 *const *)second)->d_name;
    uint64_t rank_a = rank(a);
    uint64_t rank_b = rank(b);
    if (rank_a != rank_b)
        return rank_a < rank_b ? -1 : 1;
    return settings()->listing_order == LISTING_REVERSED ? strcmp(b, a) : strcmp(a, b);
}

/* The kernel's own folders have one order on every machine. */
static bool has_fixed_order(DIR *stream)
{
    struct statfs system;
    return fstatfs(dirfd(stream), &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

static bool add_entry(Listing *listing, const struct dirent64 *entry)
{
    size_t count = listing->count;
    if ((count & (count - 1)) == 0) { /* full at each power of two */
        void *larger = reallocarray(listing->entries, count ? 2 * count : 1, sizeof(void *));
        if (!larger)
            return false;
        listing->entries = larger;
    }
    /* Some callers copy a whole structure, however short the name. */
    void *copy = calloc(1, entry->d_reclen > sizeof *entry ? entry->d_reclen : sizeof *entry);
    if (copy)
        listing->entries[listing->count++] = memcpy(copy, entry, entry->d_reclen);
    return copy;
}

static void read_all(Listing *listing)
{
    const struct dirent64 *entry = NULL;
    do {
        errno = 0;
        entry = REAL(readdir64)(listing->stream);
    } while (entry && add_entry(listing, entry));
    listing->failure = errno;
    if (listing->count > 1 && !has_fixed_order(listing->stream))
        qsort(listing->entries, listing->count, sizeof(void *), compare_entries);
}

/* NULL leaves the stream in its natural order. */
static Listing *listing_of(DIR *stream)
{
    KEEP_ERRNO;
    Listing **slot = slot_of(stream);
    if (!slot)
        return NULL;
    if (*slot && (*slot)->stream != stream) /* its descriptor was closed behind its back */
        forget(stream);
    if (!*slot && (*slot = calloc(1, sizeof **slot))) {
        (*slot)->stream = stream;
        read_all(*slot);
    }
    return *slot;
}

static struct dirent64 *next_entry(DIR *stream)
{
    Listing *listing = listing_of(stream);
    if (!listing)
        return REAL(readdir64)(stream);
    size_t position = listing->position++;
    if (position < listing->count)
        return listing->entries[position];
    if (listing->failure)
        errno = listing->failure;
    return NULL;
}

HOOK(struct dirent *, readdir, DIR *stream)
{
    return slot_of(stream) ? (struct dirent *)next_entry(stream) : REAL(readdir)(stream);
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define READDIR_R_HOOK(name, Entry)                                                                \
    HOOK(int, name, DIR *stream, struct Entry *entry, struct Entry **result)                       \
    {                                                                                              \
        const Listing *listing = listing_of(stream);                                               \
        if (!listing)                                                                              \
            return REAL(name)(stream, entry, result);                                              \
        const struct dirent64 *next = next_entry(stream);                                          \
        size_t name_size = next ? strnlen(next->d_name, NAME_MAX) + 1 : 0;                         \
        *result = next ? memcpy(entry, next, offsetof(struct Entry, d_name) + name_size) : NULL;   \
        return next ? 0 : listing->failure;                                                        \
    }

READDIR_R_HOOK(readdir_r, dirent)
READDIR_R_HOOK(readdir64_r, dirent64)

HOOK(long, telldir, DIR *stream)
{
    const Listing *listing = listing_of(stream);
    return listing ? (long)listing->position : REAL(telldir)(stream);
}

HOOK(void, seekdir, DIR *stream, long position)
{
    Listing *listing = listing_of(stream);
    if (listing)
        listing->position = position;
    else
        REAL(seekdir)(stream, position);
}

HOOK(void, rewinddir, DIR *stream)
{
    forget(stream);
    REAL(rewinddir)(stream);
}

HOOK(int, closedir, DIR *stream)
{
    forget(stream);
    return REAL(closedir)(stream);
}
