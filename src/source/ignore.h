#pragma once

#include <glib.h>

/* A list of rules in the syntax of .gitignore, of which the last that matches decides. Every path
 * is absolute. Shorten the array to drop the latest rules. */
GArray *ignore_new(void);

/* Adds one rule for the paths under `folder`. */
void ignore_add(GArray *rules, const char *folder, const char *line);

/* Adds the rules in `folder`/`name`, if that exists. */
void ignore_load(GArray *rules, const char *folder, const char *name);

/* Adds the rules that `folder` inherits from the rest of its git repository. */
void ignore_inherit(GArray *rules, const char *folder);

gboolean ignore_matches(const GArray *rules, const char *path, gboolean is_folder);
