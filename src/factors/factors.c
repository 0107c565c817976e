#include "factors/factor.h"

#define FACTORS(X)                                                                                 \
    X(order)                                                                                       \
    X(workers)                                                                                     \
    X(timezone)                                                                                    \
    X(locale)                                                                                      \
    X(clock)                                                                                       \
    X(random)                                                                                      \
    X(file_order)                                                                                  \
    X(network)                                                                                     \
    X(timing)                                                                                      \
    X(delays)                                                                                      \
    X(repeat)

#define DECLARE(name) extern const Factor name##_factor;
#define ROW(name) &name##_factor,
FACTORS(DECLARE)

const Factor *const *factors_all(void)
{
    static const Factor *const rows[] = {FACTORS(ROW) NULL};
    return rows;
}

const Factor *factor_find(const char *name)
{
    const Factor *const *factor = factors_all();
    while (*factor && !g_str_equal((*factor)->name, name))
        factor++;
    return *factor;
}

char *factor_needs_no_assignments(G_GNUC_UNUSED gpointer state, G_GNUC_UNUSED const char *value)
{
    return g_strdup("");
}
