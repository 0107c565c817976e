#include "factors/factor.h"
#include "inject/catalog.h"
#include "system/error.h"

#define SITES_DESCRIBED 4

typedef struct {
    char *project;
    char *reached;
    DelayPlan plan;   /* from the flags */
    Catalog *catalog; /* NULL if a value is given, which names its own files */
    GMutex lock;
    GHashTable *others; /* mode and files -> Catalog, for values made under other flags */
} Delays;

static void delays_close(gpointer state)
{
    Delays *delays = state;
    g_clear_pointer(&delays->catalog, catalog_free);
    g_hash_table_unref(delays->others);
    g_mutex_clear(&delays->lock);
    g_free(delays->project);
    g_free(delays->reached);
    g_free(delays);
}

static gboolean names_sites(const json_t *options)
{
    const json_t *settings = json_object_get(options, "with");
    for (gsize i = 0; i < json_array_size(settings); i++)
        if (g_pattern_match_simple("delays=*@*", json_string_value(json_array_get(settings, i))))
            return TRUE;
    return FALSE;
}

static gboolean delays_open(const FactorContext *context, gpointer *state, GError **error)
{
    if (!context->can_replace_files)
        return fail_usage(error, "trials cannot be shown changed source files here");
    if (json_is_true(json_object_get(context->options, "prebuilt")))
        return fail_usage(error, "the command runs assemblies that are already built");
    Delays *delays = g_new0(Delays, 1);
    delays->reached = g_build_filename(context->folder, DELAYS_REACHED_FILE, NULL);
    delays->project = g_strdup(context->project);
    delays->others =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)catalog_free);
    g_mutex_init(&delays->lock);
    if (!plan_from_options(context->options, &delays->plan, error) ||
        (!names_sites(context->options) &&
         !(delays->catalog = catalog_from_options(context->project, context->options,
                                                  delays->plan.mode, error)))) {
        delays_close(delays);
        return FALSE;
    }
    *state = delays;
    return TRUE;
}

static char *delays_pick(gpointer state, G_GNUC_UNUSED guint index, guint32 seed)
{
    const Delays *delays = state;
    DelayPlan plan = delays->plan;
    plan.seed = seed;
    /* A few sites are spelt out, since the minimiser may find none of them to drop. */
    g_auto(GStrv) names = delays->catalog ? catalog_site_names(delays->catalog, plan.mode) : NULL;
    plan.sites = names && g_strv_length(names) <= SITES_DESCRIBED ? names : NULL;
    return plan_format(&plan);
}

static gboolean has_sites(const Catalog *catalog, const DelayPlan *plan)
{
    g_auto(GStrv) names = catalog && plan->sites ? catalog_site_names(catalog, plan->mode) : NULL;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **name = names; name && *name; name++)
        g_hash_table_add(known, *name);
    for (char **site = plan->sites; site && *site; site++)
        if (!g_hash_table_contains(known, *site))
            return FALSE;
    return catalog != NULL;
}

static GStrv files_of(const DelayPlan *plan)
{
    GStrv files = g_strdupv(plan->sites);
    for (char **file = files; file && *file; file++)
        *strrchr(*file, ':') = '\0';
    return files;
}

/* A value may come from a command that had another mode, or globs. */
static const Catalog *catalog_for(Delays *delays, const DelayPlan *plan, GError **error)
{
    if (plan->mode <= delays->plan.mode && has_sites(delays->catalog, plan))
        return delays->catalog;
    g_auto(GStrv) files = files_of(plan);
    g_autofree char *joined = files ? g_strjoinv("\n", files) : NULL;
    g_autofree char *key = g_strdup_printf("%d %s", plan->mode, joined ? joined : "");
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&delays->lock);
    Catalog *catalog = g_hash_table_lookup(delays->others, key);
    if (!catalog && (catalog = catalog_new(delays->project, files, NULL, plan->mode, error)))
        g_hash_table_insert(delays->others, g_steal_pointer(&key), catalog);
    return catalog;
}

/* A fix moves lines. Delaying nothing would then pass for a cure, so the whole file is delayed. */
static gboolean delays_apply(gpointer state, const char *value, G_GNUC_UNUSED guint32 seed,
                             Launch *launch, GError **error)
{
    g_auto(DelayPlan) plan = {0};
    const Catalog *catalog =
        plan_parse(value, &plan, error) ? catalog_for(state, &plan, error) : NULL;
    if (!catalog)
        return FALSE;
    if (!has_sites(catalog, &plan))
        g_clear_pointer(&plan.sites, g_strfreev);
    catalog_rewrite(catalog, &plan, launch->replacements);
    launch_setenv(launch, "JOSTLE_DELAYS_REACHED", ((const Delays *)state)->reached);
    /* Python would take two seeds' files for one, if they had the same size and second. */
    launch_setenv(launch, "PYTHONDONTWRITEBYTECODE", "1");
    return TRUE;
}

/* A failure that the code's own awaits can cause is the more convincing one. */
static GStrv delays_gentler(gpointer state, const char *value)
{
    g_auto(DelayPlan) plan = {0};
    GStrv values = g_new0(char *, 2);
    if (!plan_parse(value, &plan, NULL) || plan.mode != MODE_HARDCORE)
        return values;
    plan.mode = MODE_MEDIUM;
    if (has_sites(((const Delays *)state)->catalog, &plan))
        values[0] = plan_format(&plan);
    return values;
}

static char *delays_inert(G_GNUC_UNUSED gpointer state, const char *value)
{
    g_auto(DelayPlan) plan = {0};
    plan_parse(value, &plan, NULL);
    plan.off = TRUE;
    return plan_format(&plan);
}

static GStrv delays_parts(gpointer state, const char *value)
{
    g_auto(DelayPlan) plan = {0};
    const Catalog *catalog =
        plan_parse(value, &plan, NULL) ? catalog_for(state, &plan, NULL) : NULL;
    if (!catalog)
        return g_new0(char *, 1);
    return plan.sites ? g_steal_pointer(&plan.sites) : catalog_site_names(catalog, plan.mode);
}

static char *delays_keep(G_GNUC_UNUSED gpointer state, const char *value, char *const *parts)
{
    g_auto(DelayPlan) plan = {0};
    plan_parse(value, &plan, NULL);
    plan_clear(&plan);
    plan.sites = g_strdupv((GStrv)parts);
    return plan_format(&plan);
}

static void append_sites(GString *text, const Catalog *catalog, char *const *sites)
{
    guint count = g_strv_length((GStrv)sites);
    for (guint i = 0; i < MIN(count, SITES_DESCRIBED); i++) {
        g_autofree char *source = catalog ? catalog_site_text(catalog, sites[i]) : NULL;
        g_string_append_printf(text, "%s%s",
                               i == 0           ? ""
                               : i + 1 == count ? " and "
                                                : ", ",
                               sites[i]);
        if (source)
            g_string_append_printf(text, " (`%s`)", source);
    }
    if (count > SITES_DESCRIBED)
        g_string_append_printf(text, " and %u more", count - SITES_DESCRIBED);
}

static char *delays_describe(gpointer state, const char *value)
{
    g_auto(DelayPlan) plan = {0};
    GString *text = g_string_new("with a delay at ");
    if (plan_parse(value, &plan, NULL) && plan.sites)
        append_sites(text, catalog_for(state, &plan, NULL), plan.sites);
    else
        g_string_printf(text, "with delays at its awaits, from the seed %u", plan.seed);
    if (plan.off)
        g_string_assign(text, "with the delays switched off");
    else if (plan.mode == MODE_HARDCORE)
        g_string_append(text, " in hardcore mode, whose schedules may be impossible today");
    return g_string_free(text, FALSE);
}

static void delays_culprits(G_GNUC_UNUSED gpointer state, const char *value,
                            G_GNUC_UNUSED const Run *failed, GPtrArray *culprits)
{
    g_auto(DelayPlan) plan = {0};
    if (!plan_parse(value, &plan, NULL) || !plan.sites)
        g_ptr_array_add(culprits, g_strconcat("delays=", value, NULL));
    for (char **site = plan.sites; site && *site; site++)
        g_ptr_array_add(culprits, g_strdup(*site));
}

const Factor delays_factor = {
    .name = "delays",
    .verdict = VERDICT_TIMING,
    .fix = "Await the call that reaches this line before using its result. If two calls can "
           "overlap, ignore the reply that is no longer the latest, or run them in turn.",
    .open = delays_open,
    .close = delays_close,
    .pick = delays_pick,
    .gentler = delays_gentler,
    .inert = delays_inert,
    .parts = delays_parts,
    .keep = delays_keep,
    .apply = delays_apply,
    .describe = delays_describe,
    .culprits = delays_culprits,
};
