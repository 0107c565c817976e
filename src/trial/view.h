#pragma once

#include "system/launch.h"
#include "trial/stage.h"

/* A private view shows the project, home and temporary folders at their usual paths, each under an
 * overlay whose writes go to memory. */
typedef struct {
    Stage *stage;
    char *name;
    char *root; /* the prefix under which jostle reads and writes the view's files */
    int namespaces[NAMESPACE_COUNT];
    int root_fd;
    int counter_fds[2]; /* with decoys: the counters of its private network, for IPv4 and IPv6 */
} View;

typedef struct {
    gboolean private_network;
    gboolean builds;    /* its writes stay, as a layer under every later view */
    gboolean for_fork;  /* a process in another view must be able to join it */
    const char *copy;   /* a folder, inside the stage's own, to show in place of the project */
    GPtrArray *sockets; /* paths of the host's Unix sockets, or NULL */
    gboolean decoys;    /* show decoys/0, decoys/1... at those paths, not the real sockets */
} ViewOptions;

/* Tries a view, and marks each folder whose file system refuses an overlay. */
gboolean view_probe(Stage *stage, GError **error);

View *view_new(Stage *stage, const ViewOptions *options, GError **error);
void view_free(View *view);

void view_enter(const View *view, Launch *launch);

/* Calls `visit` for each thing written, with its path as the trial saw it and where it is stored.
 * Returning FALSE for a folder skips what is in it. */
typedef gboolean (*WriteVisitor)(const char *path, const char *stored, gboolean is_folder,
                                 gpointer data);
void view_walk_writes(const View *view, WriteVisitor visit, gpointer data);

/* Moves what was written under these patterns to a layer under every later view. No other view may
 * be in use, nor this one afterwards. */
void view_keep_caches(View *view, const char *const *patterns);
