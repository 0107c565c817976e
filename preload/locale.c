/* With LOCPATH set, libc ignores its archive of installed locales. A test that asks for one of
 * those by name must still get it. */

#include "hook.h"

#include <locale.h>
#include <stdlib.h>

/* An empty LOCPATH counts as unset. It is emptied in place, as setenv is not safe among threads. */
#define LOCALE_HOOK(type, name, arguments, ...)                                                    \
    HOOK(type, name, __VA_ARGS__)                                                                  \
    {                                                                                              \
        type found = REAL(name) arguments;                                                         \
        char *path = !found && settings()->private_locales ? getenv("LOCPATH") : NULL;             \
        if (!path || *path != '/')                                                                 \
            return found;                                                                          \
        *path = '\0';                                                                              \
        found = REAL(name) arguments;                                                              \
        *path = '/';                                                                               \
        return found;                                                                              \
    }

LOCALE_HOOK(char *, setlocale, (category, locale), int category, const char *locale)
LOCALE_HOOK(locale_t, newlocale, (mask, locale, base), int mask, const char *locale, locale_t base)
LOCALE_HOOK(locale_t, __newlocale, (mask, locale, base), int mask, const char *locale,
            locale_t base)
