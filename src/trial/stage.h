#pragma once

#include "trial/namespaces.h"

#include <sys/stat.h>

/* What all private views of one command share: a mount namespace with a tmpfs at FOLDER/layers.
 * For covered folder N, that holds:
 *   lower/N            the real folder, bound there before any overlay hides it
 *   built/N, cached/N  what builds and the plain run left for every trial
 *   vK/N, vK/wN        the writes of view K, and the overlay's work folder
 * The tmpfs goes with the namespace, so even kill -9 leaves nothing of it. */

typedef struct {
    char *path;
    struct stat status;
    gboolean overlaid; /* or else shown as it is */
    gboolean wanted;   /* one of the folders that we promise to cover, not a mount inside one */
} Cover;

typedef struct {
    char *tree;   /* the project's top folder */
    char *folder; /* ours, and the same in every view */
    char *mount_point;
    char *layers;   /* the tmpfs, as jostle reaches it */
    GArray *covers; /* of Cover, each after those that hold it */
    int user_fd, mount_fd, layers_fd;
    gboolean privileged; /* we are the machine's real root */
    gint next_view;
} Stage;

/* Fails where the host forbids namespaces. */
Stage *stage_open(const char *tree, const char *folder, GError **error);
void stage_free(Stage *stage);

static inline Cover *stage_cover(const Stage *stage, guint index)
{
    return &g_array_index(stage->covers, Cover, index);
}

Cover *stage_find_cover(const Stage *stage, const char *path);
/* Whether nothing that a trial writes in the project can reach the real files. */
gboolean stage_protects_tree(const Stage *stage);
/* Wanted folders, the project aside, that take no overlay and are therefore shared; or NULL. */
char *stage_shared_folders(const Stage *stage);

char *stage_layer_path(const Stage *stage, const char *layer, guint cover);
void stage_make_layer(const Stage *stage, const char *layer, guint cover);

/* A recipe that joins the stage, unshares those namespaces, and works in the tmpfs. */
Recipe *stage_recipe(const Stage *stage, int unshared);
