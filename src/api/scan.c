#include "api/scan.h"

#include "scan/baseline.h"
#include "system/error.h"

static gboolean is_disabled(const ScanFinding *finding, gconstpointer rules)
{
    return g_ptr_array_find((GPtrArray *)rules, finding->rule, NULL);
}

static gboolean is_below(const ScanFinding *finding, gconstpointer least)
{
    return finding->severity < *(const Severity *)least;
}

static gboolean find_rules(char *const *lists, GPtrArray *rules, GError **error)
{
    for (; lists && *lists; lists++) {
        g_auto(GStrv) ids = g_strsplit(*lists, ",", -1);
        for (char **id = ids; *id; id++) {
            const Rule *rule = rule_find(g_strstrip(*id));
            if (!rule)
                return fail_usage(error, "there is no rule '%s'; 'jostle scan --rules' lists them",
                                  *id);
            g_ptr_array_add(rules, (gpointer)rule);
        }
    }
    return TRUE;
}

Scan *scan_project(const ScanOptions *options, GError **error)
{
    g_autoptr(GPtrArray) disabled = g_ptr_array_new();
    if (!find_rules(options->disabled, disabled, error))
        return NULL;
    g_autoptr(Scan) scan = scan_run(&options->request, error);
    if (!scan)
        return NULL;
    scan_drop(scan, is_disabled, disabled);
    scan_drop(scan, is_below, &options->least);

    const char *baseline = options->baseline ?: BASELINE_FILE;
    if (options->write_baseline && !baseline_write(scan, baseline, error))
        return NULL;
    if ((options->baseline || g_file_test(baseline, G_FILE_TEST_EXISTS)) &&
        !baseline_apply(scan, baseline, error))
        return NULL;
    return g_steal_pointer(&scan);
}
