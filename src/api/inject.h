#pragma once

#include "inject/plan.h"

/* What `inject` did. */
typedef struct {
    guint delays;
    guint files;
    GPtrArray *skipped; /* "path: reason" for each file that was left alone */
    char *copy;         /* the folder that has the delays, if it is not the project */
} Injection;

void injection_clear(Injection *injection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Injection, injection_clear)

/* Puts delays into the project, or into a new copy of it, and leaves them there. `options` has the
 * flags "include", "exclude", "mode", "min-delay", "max-delay" and "workspace". */
gboolean inject_project(const char *project, const json_t *options, guint32 seed,
                        Injection *injection, GError **error);
