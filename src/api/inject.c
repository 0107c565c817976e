#include "api/inject.h"

#include "inject/catalog.h"
#include "inject/journal.h"
#include "system/error.h"
#include "system/files.h"
#include "trial/tree.h"

#include <stdlib.h>

void injection_clear(Injection *injection)
{
    g_clear_pointer(&injection->skipped, g_ptr_array_unref);
    g_clear_pointer(&injection->copy, g_free);
}

/* Outside the project, where its own test runner and bundler will not come upon it. */
static char *copy_project(const char *project, GError **error)
{
    g_autofree char *made = g_dir_make_tmp("jostle-copy-XXXXXX", error);
    g_autofree char *holder = made ? realpath(made, NULL) : NULL;
    if (!holder)
        return NULL;
    g_autofree char *name = g_path_get_basename(project);
    g_autofree char *copy = g_build_filename(holder, name, NULL);
    if (tree_mirror(project, copy, NULL, error))
        return g_steal_pointer(&copy);
    tree_remove(holder);
    return NULL;
}

static GHashTable *replacements_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

static gboolean inject_in_place(const char *project, GHashTable *replacements, GError **error)
{
    Journal *journal = journal_begin(project, replacements, error);
    return journal && journal_leave(journal, error);
}

static gboolean inject_into_copy(const char *project, const char *copy, GHashTable *replacements,
                                 GError **error)
{
    g_autoptr(GHashTable) moved = replacements_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, replacements);
    for (gpointer path, text; g_hash_table_iter_next(&each, &path, &text);) {
        /* Through a link in the copy, the change could reach a real file. */
        g_autofree char *real = realpath(path, NULL);
        if (!real || !path_is_within(real, project))
            return fail_usage(error,
                              "'%s' is outside the project, so the copy does not have it; "
                              "leave it out with --exclude",
                              (char *)path);
        g_hash_table_insert(moved, g_strconcat(copy, real + strlen(project), NULL),
                            g_bytes_ref(text));
    }
    return inject_in_place(copy, moved, error);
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
    g_autoptr(GHashTable) replacements = replacements_new();
    injection->delays = catalog_rewrite(catalog, &plan, replacements);
    injection->files = g_hash_table_size(replacements);
    injection->skipped = g_ptr_array_ref(catalog->skipped);
    if (!json_is_true(json_object_get(options, "workspace")))
        return inject_in_place(project, replacements, error);

    injection->copy = copy_project(catalog->project, error);
    if (!injection->copy ||
        inject_into_copy(catalog->project, injection->copy, replacements, error))
        return injection->copy != NULL;
    g_autofree char *holder = g_path_get_dirname(injection->copy);
    tree_remove(holder);
    return FALSE;
}
