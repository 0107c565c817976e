#pragma once

#include "system/json.h"

gboolean report_is_shard(const json_t *report);

/* Joins the JSON reports of shards into the one that a single machine would have written. A
 * repeated shard is left out, with a sentence in `notes`, which may be NULL. A missing one adds an
 * incomplete run. It is an error if they are not shards of one job. */
json_t *shards_merge(const GPtrArray *reports, GPtrArray *notes, GError **error);
