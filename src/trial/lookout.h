#pragma once

#include "trial/view.h"

/* Notices what a trial in a private view tries to reach beyond it. It works from the kernel's side,
 * so it sees programs in any language. */
typedef struct Lookout Lookout;

typedef struct {
    char *socket;     /* a service of the host's that it called on, or NULL */
    gboolean outside; /* it tried another machine, or a name server */
    gboolean refused; /* it tried a loopback port that nothing of its own listens on */
    gboolean waiting; /* it keeps doing that, as if waiting for a service to come up */
} Reach;

/* Finds the host's Unix sockets and makes a decoy for each. */
Lookout *lookout_new(const Stage *stage);
void lookout_free(Lookout *lookout);

GPtrArray *lookout_sockets(const Lookout *lookout);

/* Call it now and then while a view with decoys is in use, and once after. */
const Reach *lookout_check(Lookout *lookout, const View *view);
