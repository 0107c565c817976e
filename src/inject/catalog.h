#pragma once

#include "inject/sites.h"

/* The files of a project that have delay sites. It never changes, so threads can share it. */
typedef struct {
    char *project;
    GPtrArray *files;   /* of SourceFile, by path */
    GPtrArray *skipped; /* "path: reason" for each file that was left alone */
} Catalog;

/* Reads the files that `patterns` name, or else the project's own source, without its tests.
 * Fails if one has delays in it already, or if there is no site at all. */
Catalog *catalog_new(const char *project, char *const *patterns, char *const *excludes,
                     DelayMode mode, GError **error);
/* The same from the flags "include" and "exclude". */
Catalog *catalog_from_options(const char *project, const json_t *options, DelayMode mode,
                              GError **error);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* Adds to `replacements`, absolute path -> GBytes, the files that the plan changes. Returns the
 * number of delays. */
guint catalog_rewrite(const Catalog *catalog, const DelayPlan *plan, GHashTable *replacements);

/* "file:line" for each line that has a site in this mode. */
GStrv catalog_site_names(const Catalog *catalog, DelayMode mode);

/* The source text of the line "file:line", or NULL if it has no site. */
char *catalog_site_text(const Catalog *catalog, const char *name);
