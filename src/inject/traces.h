#pragma once

#include <glib.h>

/* Finds and removes delays, ours and FlakeMonster's, without a journal. */

typedef struct {
    char *path; /* from the project's root */
    guint line; /* 0 if the whole file is FlakeMonster's own */
    char *text; /* of the line */
} Trace;

/* Of Trace, by file and line. */
GArray *traces_find(const char *project, GError **error);

gboolean traces_remove(const char *project, const GArray *traces, GError **error);
