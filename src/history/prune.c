#include "history/packing.h"
#include "history/store.h"

static gboolean remove_runs(History *history, gint64 before, guint keep, GError **error)
{
    g_autoptr(sqlite3_stmt) removal = store_prepare(
        history,
        "DELETE FROM runs WHERE time < ? OR id IN (SELECT id FROM (SELECT id, row_number() OVER "
        "(PARTITION BY variant, provoked ORDER BY position DESC, id DESC) AS age FROM runs) "
        "WHERE age > ?)",
        error);
    if (!removal)
        return FALSE;
    sqlite3_bind_int64(removal, 1, before);
    sqlite3_bind_int64(removal, 2, keep);
    return sqlite3_step(removal) == SQLITE_DONE || store_fail(history, error);
}

/* `used` is by stored id. */
static gboolean mark_used(History *history, GArray *used, GError **error)
{
    g_autoptr(sqlite3_stmt) rows = store_prepare(history, "SELECT packed FROM outcomes", error);
    if (!rows)
        return FALSE;
    int step = SQLITE_ROW;
    while ((step = sqlite3_step(rows)) == SQLITE_ROW) {
        g_autoptr(Run) run = run_new();
        const guint8 *bytes = sqlite3_column_blob(rows, 0);
        if (!outcomes_unpack(bytes, sqlite3_column_bytes(rows, 0), run))
            return store_damaged(history, error);
        for (guint i = 0; i < run->outcomes->len; i++)
            if (run_outcome(run, i)->test < used->len)
                used->data[run_outcome(run, i)->test] = TRUE;
    }
    return step == SQLITE_DONE || store_fail(history, error);
}

static gboolean remove_unused_tests(History *history, GError **error)
{
    g_autoptr(GArray) used = g_array_new(FALSE, TRUE, 1);
    g_array_set_size(used, store_number(history, "SELECT max(id) FROM tests") + 1);
    g_autoptr(sqlite3_stmt) removal =
        store_prepare(history, "DELETE FROM tests WHERE id = ?", error);
    if (!removal || !mark_used(history, used, error))
        return FALSE;
    for (guint id = 1; id < used->len; id++) {
        sqlite3_reset(removal);
        sqlite3_bind_int64(removal, 1, id);
        if (!used->data[id] && sqlite3_step(removal) != SQLITE_DONE)
            return store_fail(history, error);
    }
    return TRUE;
}

gboolean history_prune(History *history, gint64 before, guint keep, GError **error)
{
    history->data_version = -1;
    if (!store_execute(history, "BEGIN IMMEDIATE", error) ||
        !store_end(history,
                   remove_runs(history, before, keep, error) && remove_unused_tests(history, error),
                   error))
        return FALSE;
    return store_number(history, "PRAGMA freelist_count") == 0 ||
           store_execute(history, "VACUUM", error);
}
