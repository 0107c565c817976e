#pragma once

#include <glib.h>

/* Whether the file's name, or a folder in `path`, marks it as a test or a test's helper. Pass a
 * path from the project's root, since the folders above that say nothing. */
gboolean source_is_test(const char *path);

/* Whether the folder holds the manifest of a package. */
gboolean source_is_project(const char *folder);

/* Whether the folder `name` in `parent` holds dependencies, build output or a tool's state. */
gboolean source_is_foreign_folder(const char *parent, const char *name);

/* Whether a program wrote this file: it is minified, only declares types, or says so at its top. */
gboolean source_is_generated(const char *path, const char *text, gsize length);
