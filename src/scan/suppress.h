#pragma once

#include "scan/outline.h"

#define SUPPRESSION "jostle-ignore"

/* The comments `jostle-ignore [RULES]` and `jostle-ignore-file [RULES]` in a file. */
GArray *suppressions_read(const Outline *outline, const char *source);

gboolean suppressions_cover(const GArray *suppressions, const Rule *rule, guint offset);
