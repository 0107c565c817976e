#include "hook.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

void *find_next(const char *name)
{
    KEEP_ERRNO;
#if defined(__x86_64__)
    /* Before glibc 2.36, dlsym gives the oldest version of these, which behaves differently. */
    if (strncmp(name, "pthread_cond_", 13) == 0 && !strstr(name, "clock"))
        return dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    if (strcmp(name, "timer_settime") == 0)
        return dlvsym(RTLD_NEXT, name, "GLIBC_2.3.3");
    if (strncmp(name, "posix_spawn", 11) == 0)
        return dlvsym(RTLD_NEXT, name, "GLIBC_2.15");
#endif
    return dlsym(RTLD_NEXT, name);
}

/* AddressSanitizer refuses to start behind another library, unless told that this is meant. */
EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

static char *variable(const char *name)
{
    char *value = getenv(name);
    return value ? value : "";
}

static int64_t take_number(char **text)
{
    int64_t number = strtoll(*text, text, 10);
    *text += **text == ' ';
    return number;
}

static void copy_path(char path[PATH_MAX], const char *text)
{
    size_t length = strlen(text);
    if (length < PATH_MAX)
        memcpy(path, text, length + 1);
}

static ListingOrder listing_order_named(const char *name)
{
    if (!*name)
        return LISTING_NATURAL;
    if (strcmp(name, FILE_ORDER_SORTED) == 0)
        return LISTING_SORTED;
    return strcmp(name, FILE_ORDER_REVERSED) == 0 ? LISTING_REVERSED : LISTING_SHUFFLED;
}

static void read_settings(Settings *into)
{
    KEEP_ERRNO;
    char *text = variable(PRELOAD_CLOCK);
    into->clock_offset = take_number(&text);
    into->clock_start = take_number(&text);

    text = variable(PRELOAD_RANDOM);
    into->random_seed = take_number(&text);
    copy_path(into->random_counter, text);

    text = variable(PRELOAD_FILE_ORDER);
    into->listing_order = listing_order_named(text);
    into->listing_seed = take_number(&text);

    text = variable(PRELOAD_JITTER);
    into->jitter = (JitterKind)take_number(&text);
    into->jitter_ns = take_number(&text) * 1000000;
    into->jitter_seed = take_number(&text);

    into->offline = *variable(PRELOAD_OFFLINE);
    into->private_locales = *variable(PRELOAD_LOCALE);
    copy_path(into->log, variable(PRELOAD_LOG));
}

const Settings *settings(void)
{
    static Settings current;
    static atomic_bool known;
    /* A sanitizer's runtime calls hooks before libc has the environment. */
    if (!known && environ) {
        read_settings(&current);
        known = true;
    }
    return &current;
}

__attribute__((constructor)) static void read_settings_before_threads_start(void)
{
    settings();
}

off_t append_to_file(const char *path, const char *data, size_t length)
{
    KEEP_ERRNO;
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return -1;
    struct iovec part = {(void *)data, length};
    off_t end = pwritev2(fd, &part, 1, -1, 0) < 0 ? -1 : lseek(fd, 0, SEEK_CUR);
    close(fd);
    return end;
}

void log_event(PreloadEvent event, pid_t pid, const char *text)
{
    /* A forked trial has a log of its own, named after the library was loaded. */
    const char *path = getenv(PRELOAD_LOG);
    char line[320];
    int length =
        snprintf(line, sizeof line, "%c %d %.*s\n", event, pid, (int)strcspn(text, "\n"), text);
    if (length > 0 && (size_t)length < sizeof line)
        append_to_file(path ? path : settings()->log, line, length);
}
