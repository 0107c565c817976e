#include "source/glob.h"

#include "system/error.h"

#include <fnmatch.h>
#include <limits.h>

#define EXPANSION_LIMIT 4096

struct Glob {
    GStrv parts;
};

Glob *glob_new(const char *pattern)
{
    Glob *glob = g_new(Glob, 1);
    /* At the end, `**` means all that is inside a folder, and not the folder itself. */
    g_autofree char *whole =
        g_strconcat(pattern, g_str_has_suffix(pattern, "/**") ? "/*" : "", NULL);
    glob->parts = g_strsplit(whole, "/", -1);
    return glob;
}

void glob_free(Glob *glob)
{
    g_strfreev(glob->parts);
    g_free(glob);
}

static const char *next_name(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

static gboolean first_name_matches(const char *pattern, const char *path)
{
    char name[NAME_MAX + 1];
    g_strlcpy(name, path, MIN(sizeof name, strcspn(path, "/") + 1));
    return fnmatch(pattern, name, 0) == 0;
}

gboolean glob_matches(const Glob *glob, const char *path)
{
    /* Only the latest `**` is ever retried, which keeps the time polynomial. */
    char **part = glob->parts, **retry_part = NULL;
    const char *retry_path = NULL;
    while (path) {
        if (*part && g_str_equal(*part, "**")) {
            retry_part = ++part;
            retry_path = path;
        } else if (*part && first_name_matches(*part, path)) {
            part++;
            path = next_name(path);
        } else if (retry_part) {
            part = retry_part;
            path = retry_path = next_name(retry_path);
        } else {
            return FALSE;
        }
    }
    return !*part;
}

gboolean glob_expand_braces(const char *pattern, GPtrArray *patterns, GError **error)
{
    const char *open = strrchr(pattern, '{');
    const char *close = open ? strchr(open, '}') : NULL;
    if (!close || close == open + 1) {
        g_ptr_array_add(patterns, g_strdup(pattern));
        return patterns->len <= EXPANSION_LIMIT ||
               fail_usage(error, "the {braces} stand for more than %d patterns; use wildcards",
                          EXPANSION_LIMIT);
    }
    g_autofree char *inside = g_strndup(open + 1, close - open - 1);
    g_auto(GStrv) choices = g_strsplit(inside, ",", -1);
    for (char **choice = choices; *choice; choice++) {
        g_autofree char *one =
            g_strdup_printf("%.*s%s%s", (int)(open - pattern), pattern, *choice, close + 1);
        if (!glob_expand_braces(one, patterns, error))
            return FALSE;
    }
    return TRUE;
}

char *glob_base(const char *pattern)
{
    const char *end = strpbrk(pattern, "*?[");
    if (!end)
        return NULL;
    while (end > pattern && end[-1] != '/')
        end--;
    return g_strndup(pattern, end - pattern);
}
