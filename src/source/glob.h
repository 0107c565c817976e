#pragma once

#include <glib.h>

/* A pattern for paths: `*`, `?` and `[a-z]` within one name, and `**` for any number of folders. */
typedef struct Glob Glob;

Glob *glob_new(const char *pattern);
void glob_free(Glob *glob);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Glob, glob_free)

gboolean glob_matches(const Glob *glob, const char *path);

/* Adds to `patterns` each string that "*.{js,ts}" stands for. */
gboolean glob_expand_braces(const char *pattern, GPtrArray *patterns, GError **error);

/* The folders before the first wildcard, which may be "". NULL if there is no wildcard. */
char *glob_base(const char *pattern);
