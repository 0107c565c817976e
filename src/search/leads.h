#pragma once

#include "search/inquiry.h"

/* How tests that fail together share a search. */

/* Those of `others` that failed in just the runs that this test did, and can run in its confirming
 * trials: TestIndex -> Tally[2], all zero. `others` may be NULL. */
GHashTable *find_riders(const Inquiry *inquiry, const Condition *changed, const GArray *others);

/* The lead's condition with this test in place of the lead's own; NULL if it is a culprit there. */
Condition *lead_for(const Inquiry *inquiry, const Lead *lead);

/* Tries the causes already known for tests that failed in the same run. NULL if none works. */
Condition *follow_leads(Inquiry *inquiry, const Trial *sample);
