/* Whether hosts beyond this machine can be reached. The one value is "off". */

#include "factors/factor.h"
#include "preload-interface.h"
#include "system/error.h"

#define OFF "off"

/* The other runs show what else moves a test that needs the network. */
static char *pick_network(gpointer state, guint index, guint32 seed)
{
    (void)state, (void)seed;
    return index % 2 == 0 ? g_strdup(OFF) : NULL;
}

static gboolean apply_network(gpointer state, const char *value, guint32 seed, Launch *launch,
                              GError **error)
{
    (void)state, (void)seed;
    if (!g_str_equal(value, OFF))
        return fail_usage(error, "'%s' is not a state of the network; give off", value);
    launch_setenv(launch, PRELOAD_OFFLINE, "1");
    return TRUE;
}

static char *describe_network(gpointer state, const char *value)
{
    (void)state, (void)value;
    return g_strdup("when no host beyond this machine can be reached");
}

static void add_addresses(gpointer state, const char *value, const Run *failed, GPtrArray *culprits)
{
    (void)state, (void)value;
    for (guint i = 0; failed && i < failed->sightings->len; i++) {
        const Sighting *sighting = &g_array_index(failed->sightings, Sighting, i);
        if (sighting->kind == SIGHTING_ADDRESS)
            g_ptr_array_add(culprits, g_strdup(sighting->what));
    }
}

const Factor network_factor = {
    .name = "network",
    .verdict = VERDICT_NETWORK,
    .needs_preload = TRUE,
    .pick = pick_network,
    .apply = apply_network,
    .describe = describe_network,
    .culprits = add_addresses,
};
