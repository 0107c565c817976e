#include "history/packing.h"
#include "history/store.h"
#include "system/embedded.h"

typedef struct {
    History *history;
    TestTable *tests;
    sqlite3_stmt *find_name, *find_outcomes;
    GArray *indexes; /* by stored id: the TestIndex plus 1, or 0 until it is needed */
} Loader;

static gboolean find_test(Loader *loader, guint32 stored, TestIndex *test)
{
    if (stored >= loader->indexes->len || !g_array_index(loader->indexes, guint32, stored)) {
        sqlite3_reset(loader->find_name);
        sqlite3_bind_int64(loader->find_name, 1, stored);
        if (sqlite3_step(loader->find_name) != SQLITE_ROW)
            return FALSE;
        g_array_set_size(loader->indexes, MAX(loader->indexes->len, stored + 1));
        g_array_index(loader->indexes, guint32, stored) =
            1 +
            test_table_add(loader->tests, (const char *)sqlite3_column_text(loader->find_name, 0));
    }
    *test = g_array_index(loader->indexes, guint32, stored) - 1;
    return TRUE;
}

static gboolean load_outcomes(Loader *loader, gint64 run_id, Run *run)
{
    sqlite3_stmt *query = loader->find_outcomes;
    sqlite3_reset(query);
    sqlite3_bind_int64(query, 1, run_id);
    if (sqlite3_step(query) != SQLITE_ROW)
        return FALSE;
    const guint8 *bytes = sqlite3_column_blob(query, 0);
    gboolean whole = outcomes_unpack(bytes, sqlite3_column_bytes(query, 0), run);
    for (guint i = 0; whole && i < run->outcomes->len; i++)
        whole = find_test(loader, run_outcome(run, i)->test, &run_outcome(run, i)->test);
    return whole;
}

static char *column_copy(sqlite3_stmt *row, int column)
{
    return g_strdup((const char *)sqlite3_column_text(row, column));
}

static gboolean load_run(Loader *loader, sqlite3_stmt *row, Evidence *evidence)
{
    g_auto(Origin) origin = {column_copy(row, 1), column_copy(row, 2),
                             column_copy(row, 3), column_copy(row, 4),
                             column_copy(row, 5), sqlite3_column_int64(row, 6)};
    g_autoptr(Run) run = run_new();
    run->seed = sqlite3_column_int64(row, 7);
    run->exit_code = sqlite3_column_int(row, 8);
    run->duration_ms = sqlite3_column_double(row, 9);
    run->parsed = sqlite3_column_int(row, 10);
    run->problem = column_copy(row, 11);
    if (!load_outcomes(loader, sqlite3_column_int64(row, 0), run))
        return FALSE;
    evidence_add_run_from(evidence, run, &origin);
    return TRUE;
}

gboolean history_load(History *history, const HistoryQuery *query, TestTable *tests,
                      Evidence *evidence, GError **error)
{
    g_autoptr(sqlite3_stmt) runs =
        store_prepare(history, embedded_get("history/window.sql", NULL), NULL);
    g_autoptr(sqlite3_stmt) find_name =
        store_prepare(history, "SELECT name FROM tests WHERE id = ?", NULL);
    g_autoptr(sqlite3_stmt) find_outcomes =
        store_prepare(history, "SELECT packed FROM outcomes WHERE run = ?", NULL);
    if (!runs || !find_name || !find_outcomes)
        return store_damaged(history, error);
    sqlite3_bind_int(runs, sqlite3_bind_parameter_index(runs, ":provoked"),
                     query->provoked != FALSE);
    sqlite3_bind_int(runs, sqlite3_bind_parameter_index(runs, ":with_trunk"), query->with_trunk);
    sqlite3_bind_int64(runs, sqlite3_bind_parameter_index(runs, ":window"),
                       query->window ? query->window : DEFAULT_WINDOW);
    sqlite3_bind_text(runs, sqlite3_bind_parameter_index(runs, ":variant"), query->variant, -1,
                      SQLITE_STATIC);
    sqlite3_bind_text(runs, sqlite3_bind_parameter_index(runs, ":branch"), query->branch, -1,
                      SQLITE_STATIC);

    /* The open statement holds a read lock, so all of this sees one state of the store. */
    g_autoptr(GArray) indexes = g_array_new(FALSE, TRUE, sizeof(guint32));
    Loader loader = {history, tests, find_name, find_outcomes, indexes};
    int step = SQLITE_ROW;
    while ((step = sqlite3_step(runs)) == SQLITE_ROW)
        if (!load_run(&loader, runs, evidence))
            return store_damaged(history, error);
    return step == SQLITE_DONE || store_fail(history, error);
}
