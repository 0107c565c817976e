#pragma once

#include "inject/sites.h"

/* The file with the plan's delays and their runtime in it. Text is only ever added, and no line
 * moves. `live` is the set of the plan's sites, or NULL for all. Adds the number of delays to
 * `count`, and returns NULL if there are none. */
GBytes *rewrite_file(const SourceFile *file, const DelayPlan *plan, GHashTable *live, guint *count);

/* "file:line" */
char *site_name(const SourceFile *file, const DelaySite *site);
