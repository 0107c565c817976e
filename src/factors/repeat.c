#include "factors/factor.h"
#include "system/error.h"

static gboolean open_factor(const FactorContext *context, gpointer *state, GError **error)
{
    gboolean in_process = (context->abilities & CAN_REPEAT) != 0;
    *state = g_memdup2((gboolean[]){in_process, context->resets}, 2 * sizeof(gboolean));
    if (in_process || context->resets)
        return TRUE;
    g_free(*state);
    return fail_usage(error, "trials in place have no clean disk to compare with");
}

/* It doubles a run's length, and what it finds it finds at once. */
static char *pick(gpointer state, guint index, G_GNUC_UNUSED guint32 seed)
{
    const gboolean *possible = state;
    return index % 10 == 1 && possible[0] ? g_strdup(REPEAT_IN_PROCESS) : NULL;
}

/* With a seed or a clock set, both passes would draw the same bytes at the same moment. */
static const char *solo(gpointer state)
{
    const gboolean *possible = state;
    return possible[1] ? REPEAT_ON_DISK : NULL;
}

static gboolean apply(gpointer state, const char *value, G_GNUC_UNUSED guint32 seed, Launch *launch,
                      GError **error)
{
    const gboolean *possible = state;
    if (g_str_equal(value, REPEAT_ON_DISK))
        launch->passes = 2;
    else if (!g_str_equal(value, REPEAT_IN_PROCESS))
        return fail_usage(error, "repeat takes 'process' or 'disk', not '%s'", value);
    else if (!possible[0])
        return fail_usage(error, "this runner cannot repeat a test in one process");
    return TRUE;
}

static char *describe(G_GNUC_UNUSED gpointer state, const char *value)
{
    return g_strdup(g_str_equal(value, REPEAT_ON_DISK) ? "when run again on the same disk"
                                                       : "when run again in the same process");
}

static void culprits(G_GNUC_UNUSED gpointer state, G_GNUC_UNUSED const char *value,
                     const Run *failed, GPtrArray *names)
{
    for (guint i = 0; i < failed->sightings->len; i++) {
        const Sighting *sighting = &g_array_index(failed->sightings, Sighting, i);
        if (sighting->kind == SIGHTING_LEFT_FILE)
            g_ptr_array_add(names, g_strdup(sighting->what));
    }
}

const Factor repeat_factor = {
    .name = FACTOR_REPEAT,
    .verdict = VERDICT_NOT_IDEMPOTENT,
    .survives_fork = TRUE,
    .open = open_factor,
    .close = g_free,
    .pick = pick,
    .solo = solo,
    .apply = apply,
    .describe = describe,
    .culprits = culprits,
};
