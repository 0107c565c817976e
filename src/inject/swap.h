#pragma once

#include <glib.h>

/* One file of a journal. */
typedef struct {
    char *path;     /* with no link in it */
    char *spare;    /* where the original is kept meanwhile */
    char *checksum; /* of the injected text */
    gint64 inode;   /* of the original: a spare that is any other file is not trusted */
    GBytes *text;   /* to swap in; not owned */
} Swap;

void swap_clear(Swap *swap);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Swap, swap_clear)

/* Fills in all but `spare`. Fails unless removing the marks from `text` gives the file as it is. */
gboolean swap_prepare(Swap *swap, const char *path, GBytes *text, GError **error);

gboolean swap_in(const Swap *swap, GError **error);

typedef enum {
    SWAP_FAILED,
    SWAP_RESTORED,
    SWAP_EDITED, /* restored, with the edits that were made meanwhile */
    SWAP_CLEAN,  /* had no delays in it */
    SWAP_MISSING,
} SwapResult;

SwapResult swap_out(const Swap *swap, GError **error);
