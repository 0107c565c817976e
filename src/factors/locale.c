/* The locale. One that is not installed is built in the command's folder when it is first needed.
 */

#include "factors/factor.h"
#include "factors/locale-build.h"
#include "preload-interface.h"
#include "system/error.h"

#include <locale.h>

static const char *const locales[] = {
    "de_DE.UTF-8",      /* a decimal comma, other names for months, translated messages */
    "tr_TR.UTF-8",      /* the capital of i is not I */
    "en_US.ISO-8859-1", /* not UTF-8, and sorts as a dictionary does */
    "C",                /* ASCII, as in a bare container */
};

typedef struct {
    char *folder;
    gboolean runner_has_own_locales;
    GMutex lock;
    GHashTable *built; /* of names */
} Locales;

static gboolean open_locales(const FactorContext *context, gpointer *state, GError **error)
{
    static const char *const with_icu[] = {"jest",      "vitest", "mocha", "ava",
                                           "node-test", "dotnet", NULL};
    g_autofree char *localedef = g_find_program_in_path("localedef");
    if (!localedef)
        return fail_unusable(error, "localedef is not installed");
    Locales *self = *state = g_new0(Locales, 1);
    self->folder = g_build_filename(context->folder, "locales", NULL);
    self->runner_has_own_locales = g_strv_contains(with_icu, context->runner);
    self->built = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&self->lock);
    return TRUE;
}

static void close_locales(gpointer state)
{
    Locales *self = state;
    g_free(self->folder);
    g_hash_table_unref(self->built);
    g_mutex_clear(&self->lock);
    g_free(self);
}

/* Every fifth run keeps the user's locale, so that a test that fails in all the others still shows
 * what else moves it. */
static char *pick_locale(gpointer state, guint index, guint32 seed)
{
    guint turn = index % (G_N_ELEMENTS(locales) + 1);
    (void)state, (void)seed;
    return turn < G_N_ELEMENTS(locales) ? g_strdup(locales[turn]) : NULL;
}

static char *current_locale(gpointer state)
{
    static const char *const variables[] = {"LC_ALL", "LANG"};
    (void)state;
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
        if (g_getenv(variables[i]) && *g_getenv(variables[i]))
            return g_strdup(g_getenv(variables[i]));
    return g_strdup("C");
}

static gboolean is_installed(const char *name)
{
    locale_t locale = newlocale(LC_ALL_MASK, name, NULL);
    if (locale)
        freelocale(locale);
    return locale != NULL;
}

/* Each has a folder to itself, so that a trial finds the same locales whatever ran before it. */
static gboolean provide(Locales *self, const char *name, Launch *launch, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
    g_autofree char *folder = g_build_filename(self->folder, name, NULL);
    if (!g_hash_table_contains(self->built, name) && !locale_build(name, folder, error))
        return FALSE;
    g_hash_table_add(self->built, g_strdup(name));
    launch_prepend_env(launch, "LOCPATH", folder, ":");
    launch_setenv(launch, PRELOAD_LOCALE, "1");
    return TRUE;
}

static gboolean apply_locale(gpointer state, const char *value, guint32 seed, Launch *launch,
                             GError **error)
{
    (void)seed;
    gboolean installed = *value && is_installed(value);
    if (!installed &&
        !g_regex_match_simple("^[a-z]{2,3}_[A-Z]{2}\\.[A-Z][-A-Z0-9]*\\z", value, 0, 0))
        return fail_usage(error, "'%s' is not a locale; give one such as de_DE.UTF-8", value);
    if (!installed && !provide(state, value, launch, error))
        return FALSE;
    launch_setenv(launch, "LC_ALL", value);
    launch_setenv(launch, "LANG", value);
    launch_setenv(launch, "LANGUAGE", NULL);
    return TRUE;
}

static char *describe_locale(gpointer state, const char *value)
{
    (void)state;
    return g_strdup_printf("in the locale %s", value);
}

static char *assign_locale(gpointer state, const char *value)
{
    const Locales *self = state;
    if (!self->runner_has_own_locales && !is_installed(value))
        return NULL;
    return g_strconcat("LC_ALL=", value, NULL);
}

const Factor locale_factor = {
    .name = "locale",
    .verdict = VERDICT_CULTURE,
    .open = open_locales,
    .close = close_locales,
    .pick = pick_locale,
    .current = current_locale,
    .apply = apply_locale,
    .describe = describe_locale,
    .assignments = assign_locale,
};
