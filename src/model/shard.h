#pragma once

#include <glib.h>

#define MOST_SHARDS 10000

/* One machine's share of the runs: it takes every `count`th, starting at `index`. All zeros is the
 * whole. */
typedef struct {
    guint index; /* from 0 */
    guint count;
} Shard;

/* The number, among all the runs, of this shard's `nth`. */
static inline guint shard_run(Shard shard, guint nth)
{
    return shard.index + nth * MAX(shard.count, 1);
}
