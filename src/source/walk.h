#pragma once

#include <glib.h>

typedef struct {
    const char *root;      /* what the patterns are relative to */
    char *const *patterns; /* files, folders and globs; NULL or empty for all of `root` */
    char *const *excludes; /* as in .gitignore, with {a,b} too; may be NULL */
    /* Chooses among the files in folders. Those that a file's name or a glob asks for are taken
     * without it. NULL takes all. */
    gboolean (*wanted)(const char *path, gpointer data);
    gpointer data;
    GPtrArray *problems; /* if not NULL, gains a new string for each folder that can't be read */
} Walk;

/* The source files in our languages: sorted, each once, relative to `root` if they are under it
 * and otherwise absolute. Below what a pattern names, it passes over links, dependencies, build
 * output and what git ignores. A missing path is an error; a glob that matches nothing is not. */
GPtrArray *source_walk(const Walk *walk, GError **error);
