#pragma once

#include "scan/site.h"

#define FLOW_LIMIT 16

/* A statement that the site's value reaches. */
typedef struct {
    const Statement *statement;
    Span whole, before, after; /* the statement, and its parts on each side of the value */
    gboolean asserted;         /* an assertion looks at the value itself */
    gboolean passed;           /* it goes into a call or an object, and its trail ends */
    gboolean subtracted;       /* here or on its way, it became a difference */
} Use;

typedef struct {
    Use uses[FLOW_LIMIT]; /* the first is the site's own statement */
    guint count;
    gboolean passed; /* whether any use is */
} Flow;

/* Follows the value through the local variables that it is assigned to. */
Flow flow_follow(const Site *site);

/* The first assertion that depends on the order of the value's items, unless they are sorted on
 * the way. NULL if there is none. */
const Use *flow_find_order_assertion(const Site *site, const Flow *flow);

gboolean flow_is_equality(const Site *site, const Use *use);
