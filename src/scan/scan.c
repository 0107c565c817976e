#include "scan/scan.h"

#include "scan/file.h"
#include "source/classify.h"
#include "source/language.h"
#include "source/parallel.h"
#include "source/walk.h"
#include "system/error.h"

typedef struct {
    const GPtrArray *paths;
    FileScan *results;
} Batch;

/* `origins` are the absolute folders that were asked for. Their own names count, but the names of
 * the folders above them do not. */
static gboolean may_hold_tests(const char *path, gpointer origins)
{
    if (strstr(path, "testdata/"))
        return FALSE;
    if (language_of(path)->id == LANGUAGE_RUST || (*path != '/' && source_is_test(path)))
        return TRUE;
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    for (char **origin = origins; *origin; origin++)
        if (g_str_has_prefix(whole, *origin) &&
            source_is_test(whole + (strrchr(*origin, '/') - *origin)))
            return TRUE;
    return FALSE;
}

static GPtrArray *find_files(const ScanRequest *request, GPtrArray *problems, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    char *const here[] = {".", NULL};
    char *const *paths = request->paths && *request->paths ? request->paths : here;
    for (char *const *path = paths; *path; path++) {
        g_autofree char *whole = g_canonicalize_filename(*path, NULL);
        /* A project may well be called "load-test". */
        g_autofree char *origin = g_strconcat(whole, source_is_project(whole) ? "/" : "", NULL);
        g_strv_builder_add(builder, origin);
    }
    g_auto(GStrv) origins = g_strv_builder_end(builder);
    return source_walk(&(Walk){".", paths, request->excludes, may_hold_tests, origins, problems},
                       error);
}

static void scan_one(guint index, gpointer data)
{
    const Batch *batch = data;
    batch->results[index] = scan_file(batch->paths->pdata[index]);
}

static void collect(Scan *scan, GPtrArray *paths, FileScan *results)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) problem = results[i].error;
        if (problem)
            g_ptr_array_add(scan->skipped, g_strdup(problem->message));
        if (results[i].read)
            g_ptr_array_add(scan->files, g_steal_pointer(&paths->pdata[i]));
        if (results[i].findings)
            g_ptr_array_extend_and_steal(scan->findings, results[i].findings);
        scan->suppressed += results[i].suppressed;
    }
}

Scan *scan_run(const ScanRequest *request, GError **error)
{
    g_autoptr(Scan) scan = g_new0(Scan, 1);
    scan->files = g_ptr_array_new_with_free_func(g_free);
    scan->skipped = g_ptr_array_new_with_free_func(g_free);
    scan->findings = g_ptr_array_new_with_free_func((GDestroyNotify)scan_finding_free);
    g_autoptr(GPtrArray) paths = find_files(request, scan->skipped, error);
    if (!paths)
        return NULL;
    g_autofree FileScan *results = g_new(FileScan, paths->len);
    parallel_for(paths->len, request->jobs, scan_one, &(Batch){paths, results});
    collect(scan, paths, results);

    if (scan->files->len > 0)
        return g_steal_pointer(&scan);
    if (scan->skipped->len > 0)
        fail_usage(error, "no test file could be scanned: %s", (char *)scan->skipped->pdata[0]);
    else
        fail_usage(error,
                   "found no test files in Python, JavaScript, TypeScript, C#, Go, Java, Ruby "
                   "or Rust, other than generated or minified ones; if yours have unusual "
                   "names, give a glob: jostle scan 'checks/**'");
    return NULL;
}

void scan_free(Scan *scan)
{
    g_ptr_array_unref(scan->findings);
    g_ptr_array_unref(scan->files);
    g_ptr_array_unref(scan->skipped);
    g_free(scan);
}

guint scan_count(const Scan *scan, Severity severity)
{
    guint count = 0;
    for (guint i = 0; i < scan->findings->len; i++)
        count += ((const ScanFinding *)scan->findings->pdata[i])->severity == severity;
    return count;
}

guint scan_drop(Scan *scan, gboolean (*unwanted)(const ScanFinding *finding, gconstpointer data),
                gconstpointer data)
{
    gsize count = 0;
    g_autofree gpointer *all = g_ptr_array_steal(scan->findings, &count);
    for (gsize i = 0; i < count; i++) {
        if (unwanted(all[i], data))
            scan_finding_free(all[i]);
        else
            g_ptr_array_add(scan->findings, all[i]);
    }
    return count - scan->findings->len;
}
