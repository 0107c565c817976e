#pragma once

#include <glib.h>

/* Finds the files of tests and failures in a project. It looks only when asked. */
typedef struct Sources Sources;

Sources *sources_new(const char *project);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* The file that a place such as "cart.py:12" is in, for a failure of that test. With an empty
 * place, the test's own file. It is a path from the repository's root, or NULL. */
char *sources_file(Sources *sources, const char *id, const char *place);

/* The code at that place, without its indentation, or NULL. It is from `commit` if git has that,
 * and otherwise from the working tree. */
char *sources_line(Sources *sources, const char *id, const char *place, const char *commit);

/* Who CODEOWNERS names for a path from the repository's root, or NULL. */
char *sources_owner(Sources *sources, const char *path);
