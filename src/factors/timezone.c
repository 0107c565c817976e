#include "factors/factor.h"
#include "system/error.h"
#include "system/files.h"
#include "system/text.h"

/* The two far ends come first: at any moment, one of them is on another date than UTC. Then UTC,
 * for machines that are not in it, and zones with odd offsets or southern daylight saving.
 * Runs 3, 6, 10 and 13 need daylight saving, since the clock factor visits a change in them. */
static const char *const zones[] = {
    "Pacific/Kiritimati",
    "Pacific/Pago_Pago",
    "America/St_Johns",
    "America/New_York",
    "UTC",
    "Asia/Kolkata",
    "Australia/Lord_Howe",
    "Europe/Berlin",
    "Asia/Kathmandu",
    "America/Los_Angeles",
    "Pacific/Chatham",
};

static gboolean zone_exists(const char *zone)
{
    const char *folder = g_getenv("TZDIR");
    return file_exists_in(folder ? folder : "/usr/share/zoneinfo", zone);
}

static gboolean open_factor(G_GNUC_UNUSED const FactorContext *context,
                            G_GNUC_UNUSED gpointer *state, GError **error)
{
    return zone_exists(zones[0]) || fail_usage(error, "no zone files; install tzdata");
}

static char *pick(G_GNUC_UNUSED gpointer state, guint index, G_GNUC_UNUSED guint32 seed)
{
    return g_strdup(zones[index % G_N_ELEMENTS(zones)]);
}

static char *current(G_GNUC_UNUSED gpointer state)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    return g_strdup(g_time_zone_get_identifier(zone));
}

static gboolean apply(G_GNUC_UNUSED gpointer state, const char *value, G_GNUC_UNUSED guint32 seed,
                      Launch *launch, GError **error)
{
    /* The C library takes an unknown zone for UTC, and says nothing. */
    if (!*value || !zone_exists(value))
        return fail_usage(error, "there is no time zone '%s'; use one such as Asia/Kolkata", value);
    launch_setenv(launch, "TZ", value);
    return TRUE;
}

static char *describe(G_GNUC_UNUSED gpointer state, const char *value)
{
    return g_strconcat("in the time zone ", value, NULL);
}

static char *assignments(G_GNUC_UNUSED gpointer state, const char *value)
{
    g_autofree char *quoted = shell_join((char *[]){(char *)value, NULL});
    return g_strconcat("TZ=", quoted, NULL);
}

const Factor timezone_factor = {
    .name = "timezone",
    .verdict = VERDICT_TIME_ZONE,
    .survives_fork = TRUE,
    .open = open_factor,
    .pick = pick,
    .current = current,
    .apply = apply,
    .describe = describe,
    .assignments = assignments,
};
