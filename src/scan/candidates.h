#pragma once

#include "scan/rule.h"
#include "scan/span.h"

/* A place where the text spells a name that a rule looks at. It may yet be in a comment. */
typedef struct {
    const Rule *rule;
    Span span;
    const char *name; /* the entry of the rule's names that it matched */
} Candidate;

/* An array of Candidate, in the order of the text, which has a zero byte at its end. */
GArray *candidates_find(Dialect dialect, const char *text, gsize length);
