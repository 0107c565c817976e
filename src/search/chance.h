#pragma once

#include "search/confirm.h"

/* For a factor that every plain run sets by chance, such as the random seed: finds a value that
 * fails and one that passes, with all else as in `context`, and puts them in `contrast`. Starts
 * from the context's own value, if it has one, and tries at most `values` others. */
gboolean chance_find_values(Inquiry *inquiry, const OpenFactor *open, const Condition *context,
                            guint values, Contrast *contrast);
