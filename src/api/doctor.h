#pragma once

#include <glib.h>

/* One thing that jostle can use, and whether it works here. */
typedef struct {
    const char *group; /* "isolation", "factors", "runners" or "browser" */
    const char *name;
    gboolean works;
    char *detail; /* what was found, or how to get it */
} Checkup;

/* Tries each for real, but runs none of the project's tests. An array of Checkup. */
GArray *doctor_examine(const char *project, GError **error);
