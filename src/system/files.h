#pragma once

#include <glib.h>

/* Writes a file, making its folder. Readers see the old contents or the new, never a part. An
 * existing file keeps its mode, a link keeps its target, and a device or pipe is written to.
 * A length of -1 means that `data` is a string. */
gboolean file_write(const char *path, const char *data, gssize length, GError **error);

/* The same without the care, for scratch files that nobody reads yet. */
gboolean file_write_scratch(const char *path, const char *data, gssize length, GError **error);

/* A text file as people save it: UTF-8 or UTF-16, with or without a byte order mark. Returns UTF-8
 * with no mark. Refuses a file of more than `limit` bytes. */
char *file_read_text(const char *path, gsize limit, GError **error);

gboolean file_exists_in(const char *directory, const char *name);

/* Whether `path` is `folder` or lies under it. Both are absolute and canonical. */
gboolean path_is_within(const char *path, const char *folder);

/* Removes a file or a folder with all that is in it. Follows no link. */
void tree_remove(const char *path);

/* Makes `project`/.jostle, which ignores itself in git, and returns the path of `name` in it. */
char *state_path(const char *project, const char *name, GError **error);
