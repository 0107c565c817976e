#pragma once

#include "results/span.h"

/* Fields of a flat JSON object on one line. Most lines of an event stream are of no interest, and
 * building a tree of each would take ten times as long. */

/* A string's contents, still escaped, or a number's digits. `key` has its quotes. */
Span json_line_field(Span line, const char *key);
void json_line_append(GString *out, Span field);

/* Whether the line is a whole object. */
gboolean json_line_is_whole(Span line);
