#pragma once

#include <glib.h>

/* Calls `work` once with each index below `count`, on `jobs` threads (0 for one on every core),
 * and returns when all are done. Let each call write to a slot of its own: then no lock is needed.
 */
void parallel_for(guint count, guint jobs, void (*work)(guint index, gpointer data), gpointer data);
