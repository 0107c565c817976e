#include "factors/factor.h"

static gboolean open_factor(const FactorContext *context, gpointer *state,
                            G_GNUC_UNUSED GError **error)
{
    *state = GINT_TO_POINTER(context->plain->parallel);
    return TRUE;
}

/* Workers take away our control of the order, so most runs go without. */
static char *pick(gpointer usually_parallel, guint index, G_GNUC_UNUSED guint32 seed)
{
    if (index % 5 == 3)
        return g_strdup(index % 10 == 3 ? "2" : "4");
    return usually_parallel && index % 5 == 4 ? g_strdup("3") : NULL;
}

static GStrv gentler(G_GNUC_UNUSED gpointer state, const char *value)
{
    return g_strsplit(g_str_equal(value, "2") ? "" : "2", " ", -1);
}

static char *describe(G_GNUC_UNUSED gpointer state, const char *value)
{
    return g_strdup_printf("with %s workers", value);
}

const Factor workers_factor = {
    .name = FACTOR_WORKERS,
    .verdict = VERDICT_PARALLELISM,
    .needs = CAN_WORKERS,
    .open = open_factor,
    .pick = pick,
    .gentler = gentler,
    .describe = describe,
    .assignments = factor_needs_no_assignments,
};
