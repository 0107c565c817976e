#include "api/inject.h"

#include "inject/catalog.h"
#include "inject/journal.h"

void injection_clear(Injection *injection)
{
    g_clear_pointer(&injection->skipped, g_ptr_array_unref);
    g_clear_pointer(&injection->copy, g_free);
}

gboolean inject_project(const char *project, const json_t *options, guint32 seed,
                        Injection *injection, GError **error)
{
    g_auto(DelayPlan) plan = {0};
    if (!plan_from_options(options, &plan, error))
        return FALSE;
    plan.seed = seed;
    g_autoptr(Catalog) catalog = catalog_from_options(project, options, plan.mode, error);
    if (!catalog)
        return FALSE;
    g_autoptr(GHashTable) replacements =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    injection->delays = catalog_rewrite(catalog, &plan, replacements);
    injection->files = g_hash_table_size(replacements);
    injection->skipped = g_ptr_array_ref(catalog->skipped);
    Journal *journal = journal_begin(project, replacements, error);
    return journal && journal_leave(journal, error);
}
