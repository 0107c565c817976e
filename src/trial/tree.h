#pragma once

#include <glib.h>
#include <sys/stat.h>

/* The first glob that matches the end of `path`, whole names only; or NULL. `patterns` may be. */
const char *path_match(const char *path, const char *const *patterns);

/* Makes a folder with the mode and, where we may, the owner of another. */
void folder_make_like(const char *path, const struct stat *model);

/* Makes `copy` the same as `original`, a file or a folder, by rewriting only what differs in size,
 * mode or time. What is already in the copy under `caches` is left alone, and so is `.jostle` and
 * the folder that holds the copy. */
gboolean tree_mirror(const char *original, const char *copy, const char *const *caches,
                     GError **error);

/* Whether copying it would take less than this much space. */
gboolean tree_is_smaller(const char *path, gint64 bytes);
