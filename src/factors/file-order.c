/* The order in which directories are listed: "sorted", "reversed", or a seed. */

#include "factors/factor.h"
#include "preload-interface.h"
#include "system/error.h"

static gboolean is_named(const char *value)
{
    return g_str_equal(value, FILE_ORDER_SORTED) || g_str_equal(value, FILE_ORDER_REVERSED);
}

/* The first two put every pair of files both ways round. */
static char *pick_order(gpointer state, guint index, guint32 seed)
{
    (void)state;
    if (index < 2)
        return g_strdup(index == 0 ? FILE_ORDER_REVERSED : FILE_ORDER_SORTED);
    return g_strdup_printf("%u", 1 + seed % 9999);
}

static char *natural_order(gpointer state)
{
    (void)state;
    return g_strdup("this file system's own order");
}

static GStrv named_orders(gpointer state, const char *value)
{
    (void)state;
    return g_strsplit(is_named(value) ? "" : FILE_ORDER_REVERSED " " FILE_ORDER_SORTED, " ", -1);
}

static gboolean apply_order(gpointer state, const char *value, guint32 seed, Launch *launch,
                            GError **error)
{
    (void)state, (void)seed;
    if (!is_named(value) && !g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT32, NULL, NULL))
        return fail_usage(error, "'%s' is not an order of files; give sorted, reversed or a number",
                          value);
    launch_setenv(launch, PRELOAD_FILE_ORDER, value);
    return TRUE;
}

static char *describe_order(gpointer state, const char *value)
{
    (void)state;
    if (is_named(value))
        return g_strdup_printf("when directories list their files in %s order",
                               g_str_equal(value, FILE_ORDER_SORTED) ? "sorted" : "reverse");
    return g_strdup_printf("when directories list their files in the order of seed %s", value);
}

const Factor file_order_factor = {
    .name = "file-order",
    .verdict = VERDICT_FILE_ORDER,
    .needs_preload = TRUE,
    .pick = pick_order,
    .current = natural_order,
    .gentler = named_orders,
    .apply = apply_order,
    .describe = describe_order,
};
