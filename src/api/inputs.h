#pragma once

#include "model/evidence.h"

/* Result files and folders as the user names them, oldest first. Each is one run. */
typedef struct {
    char *const *paths;
    guint jobs;         /* threads; 0 for the default */
    gboolean digests;   /* whether to fill in Input's `digest` */
    GPtrArray *notes;   /* is given sentences for the user, as on files skipped; may be NULL */
    char *const *masks; /* patterns for the parts of ids that change from run to run; may be NULL */
} Inputs;

typedef struct {
    const char *path;
    Run *run;           /* NULL for a report by jostle */
    GPtrArray *reports; /* of json_t: the reports by jostle that it is, or holds */
    gint64 time;        /* by its own account, or 0 */
    gint64 modified;    /* of its newest file, in nanoseconds since 1970 */
    char *digest;       /* of its contents */
    gboolean is_last;
} Input;

/* Reads several at a time, and calls `each` with them in order, one at a time and from any thread.
 * Strays are left out. It is an error if a path does not exist, or if none is a report. */
gboolean inputs_read(const Inputs *inputs, TestTable *tests,
                     gboolean (*each)(const Input *input, gpointer data, GError **error),
                     gpointer data, GError **error);
