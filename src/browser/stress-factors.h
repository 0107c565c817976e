#pragma once

#include "factors/factor.h"

/* What can be varied in a page: an array of OpenFactor. The page itself applies their values.
 * `max_delay_ms` must outlive the array. */
GArray *stress_factors_new(double *max_delay_ms);

/* Reads settings such as "latency=50ms" into a condition. */
Condition *stress_condition_parse(char *const *settings, GError **error);
