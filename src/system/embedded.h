#pragma once

#include <glib.h>

/* Files built into the program: src/FOLDER/assets/NAME is called "FOLDER/NAME". */

/* The contents, followed by a zero byte. The name must exist. `length` may be NULL. */
const char *embedded_get(const char *name, gsize *length);

/* Writes every file whose name starts with `prefix` to `directory`/its name. */
gboolean embedded_extract(const char *prefix, const char *directory, GError **error);
