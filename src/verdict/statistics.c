#include "verdict/statistics.h"

#include <math.h>

void wilson_interval(Tally tally, double interval[2])
{
    const double z = 1.959964;
    double n = tally_total(tally);
    double rate = tally_failure_rate(tally);
    double centre = n * rate + z * z / 2;
    double spread = z * sqrt(n * rate * (1 - rate) + z * z / 4);
    interval[0] = tally.failed ? (centre - spread) / (n + z * z) : 0;
    interval[1] = tally.passed ? (centre + spread) / (n + z * z) : 1;
}

static double log_choose(guint n, guint k)
{
    int sign = 0;
    return lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) - lgamma_r(n - k + 1, &sign);
}

double fisher_p_value(Tally worse, Tally better)
{
    guint failures = worse.failed + better.failed;
    double all_ways = log_choose(tally_total(worse) + tally_total(better), failures);
    double chance = 0;
    for (guint k = worse.failed; k <= MIN(failures, tally_total(worse)); k++)
        chance += exp(log_choose(tally_total(worse), k) +
                      log_choose(tally_total(better), failures - k) - all_ways);
    return MIN(chance, 1);
}

guint trials_to_see(double rate, double risk)
{
    return rate >= 1 ? 1 : (guint)ceil(log(risk) / log(1 - MAX(rate, 1e-6)));
}

double rate_that_could_hide(guint trials)
{
    return trials ? 1 - pow(0.05, 1.0 / trials) : 1;
}
