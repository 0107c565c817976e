#pragma once

#include <glib.h>

/* The one minimiser, for tests, factors and delay sites. Items are numbers from 0, and a set is an
 * ascending array of guint. */

typedef struct {
    /* Tries the sets side by side, and returns the first that shows the effect, or -1. */
    int (*first_hit)(gpointer data, GArray *const *sets, guint count);
    /* Asked when the effect has vanished from both halves of `set`, which once showed it. Returns
     * TRUE if it has found the effect unreliable, and will try harder from now on. */
    gboolean (*doubt)(gpointer data, GArray *set);
    gpointer data;
} Oracle;

/* A small set, never empty, that was seen to show the effect, given that all `count` items do. One
 * item among n takes 2 log2(n) tries, and so do two that work only together. */
GArray *minimise(guint count, const Oracle *oracle);
