/* -run and -skip know no packages, so each package with a listed test gets a command of its own. */
#include "runners/filters.h"

#include "model/tests.h"
#include "system/text.h"

/* A parent fails with its subtest, and leaving it out would take the other subtests along. */
static gboolean has_listed_subtest(const GPtrArray *ids, const char *id)
{
    g_autofree char *prefix = g_strconcat(id, "/", NULL);
    for (guint i = 0; i < ids->len; i++)
        if (g_str_has_prefix(ids->pdata[i], prefix))
            return TRUE;
    return FALSE;
}

static char *pattern_for(const GPtrArray *ids, const char *package)
{
    GString *pattern = g_string_new(NULL);
    for (guint i = 0; i < ids->len; i++) {
        g_autofree char *own = test_id_file(ids->pdata[i]);
        if (!g_str_equal(own, package) || has_listed_subtest(ids, ids->pdata[i]))
            continue;
        g_autofree char *escaped = g_regex_escape_string(test_id_name(ids->pdata[i]), -1);
        g_autoptr(GString) levels = g_string_new(escaped);
        g_string_replace(levels, "/", "$/^", 0);
        g_string_append_printf(pattern, "%s^%s$", pattern->len ? "|" : "", levels->str);
    }
    return g_string_free(pattern, FALSE);
}

static void append_call(GString *line, const char *flags, const char *pattern, const char *package)
{
    g_string_append_printf(line, "; go test %s", flags);
    shell_append(line, pattern);
    shell_append(line, package);
    g_string_append(line, " || red=1");
}

void filters_for_go(Filters *filters, const GPtrArray *ids)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) others = g_string_new("grep -vxF");
    g_autoptr(GString) skipping = g_string_new(NULL);
    g_autoptr(GString) running = g_string_new(NULL);
    for (guint i = 0; i < ids->len; i++) {
        char *package = test_id_file(ids->pdata[i]);
        if (!g_hash_table_add(seen, package))
            continue;
        g_autofree char *pattern = pattern_for(ids, package);
        shell_append(g_string_append(others, " -e"), package);
        append_call(skipping, "-skip", pattern, package);
        append_call(running, "-count=1 -run", pattern, package);
    }
    filters->gating =
        g_strdup_printf("(red=0; all=$(go list ./...) || exit; rest=$(echo \"$all\" | "
                        "%s || :); [ -z \"$rest\" ] || go test $rest || red=1%s; "
                        "exit $red)",
                        others->str, skipping->str);
    filters->nightly = g_strdup_printf("(red=0%s; exit $red)", running->str);
}
