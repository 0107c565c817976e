/* Where the runner takes an exact order, the search chooses it and it is the condition's list of
 * tests. This factor's own value is for runners that can only shuffle. */
#include "factors/factor.h"

static gboolean open_factor(const FactorContext *context, gpointer *state,
                            G_GNUC_UNUSED GError **error)
{
    *state = GINT_TO_POINTER((context->abilities & (CAN_ORDER | CAN_SHUFFLE)) == CAN_SHUFFLE);
    return TRUE;
}

static char *pick(gpointer only_shuffles, G_GNUC_UNUSED guint index, guint32 seed)
{
    /* Every runner takes a seed this small. */
    return only_shuffles ? g_strdup_printf("%u", seed % 99999 + 1) : NULL;
}

static char *describe(G_GNUC_UNUSED gpointer state, const char *value)
{
    return g_strconcat("shuffled with seed ", value, NULL);
}

const Factor order_factor = {
    .name = FACTOR_ORDER,
    .verdict = VERDICT_ORDER,
    .needs = CAN_SELECT,
    .survives_fork = TRUE,
    .open = open_factor,
    .pick = pick,
    .describe = describe,
    .assignments = factor_needs_no_assignments,
};
