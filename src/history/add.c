#include "history/packing.h"
#include "history/store.h"

/* Each write waits for the disk, which would slow a suite that runs in milliseconds. */
#define FLUSH_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)
#define MAX_WAITING_OUTCOMES 200000
#define DAY (24 * 60 * 60)

typedef struct {
    Run *run;
    Origin origin;
    gboolean provoked;
    char *digest;
} Waiting;

static void waiting_free(gpointer data)
{
    Waiting *waiting = data;
    run_free(waiting->run);
    origin_clear(&waiting->origin);
    g_free(waiting->digest);
    g_free(waiting);
}

static Run *copy_for_storing(const Run *run)
{
    Run *copy = run_new();
    g_array_append_vals(copy->outcomes, run->outcomes->data, run->outcomes->len);
    for (guint i = 0; i < copy->outcomes->len; i++)
        if (run_outcome(copy, i)->failure)
            failure_ref(run_outcome(copy, i)->failure);
    copy->parsed = run->parsed;
    copy->problem = g_strdup(run->problem);
    copy->seed = run->seed;
    copy->exit_code = run->exit_code;
    copy->duration_ms = run->duration_ms;
    return copy;
}

gboolean history_add(History *history, TestTable *tests, const Run *run, const Origin *origin,
                     gboolean provoked, const char *digest, GError **error)
{
    Waiting *waiting = g_new(Waiting, 1);
    *waiting = (Waiting){copy_for_storing(run), .provoked = provoked, .digest = g_strdup(digest)};
    origin_copy(&waiting->origin, origin);
    if (!history->waiting)
        history->waiting = g_ptr_array_new_with_free_func(waiting_free);
    g_ptr_array_add(history->waiting, waiting);
    history->waiting_outcomes += run->outcomes->len;
    history->tests = tests;
    gboolean can_wait = history->waiting_outcomes < MAX_WAITING_OUTCOMES &&
                        g_get_monotonic_time() - history->flushed_at < FLUSH_INTERVAL;
    return can_wait || history_flush(history, error);
}

static gboolean store_tests(History *history, const Run *run, GError **error)
{
    g_autoptr(sqlite3_stmt) find =
        store_prepare(history, "SELECT id FROM tests WHERE name = ?", error);
    g_autoptr(sqlite3_stmt) insert =
        find ? store_prepare(history, "INSERT INTO tests (name) VALUES (?)", error) : NULL;
    g_array_set_size(history->stored_ids, test_table_size(history->tests));
    for (guint i = 0; insert && i < run->outcomes->len; i++) {
        TestIndex test = run_outcome(run, i)->test;
        guint32 *stored = &g_array_index(history->stored_ids, guint32, test);
        if (*stored)
            continue;
        sqlite3_bind_text(find, 1, test_table_id(history->tests, test), -1, SQLITE_STATIC);
        sqlite3_bind_text(insert, 1, test_table_id(history->tests, test), -1, SQLITE_STATIC);
        if (sqlite3_step(find) == SQLITE_ROW)
            *stored = sqlite3_column_int(find, 0);
        else if (sqlite3_step(insert) == SQLITE_DONE)
            *stored = sqlite3_last_insert_rowid(history->database);
        else
            return store_fail(history, error);
        sqlite3_reset(find);
        sqlite3_reset(insert);
    }
    return insert != NULL;
}

static gboolean store_outcomes(History *history, gint64 run_id, const Run *run, GError **error)
{
    g_autoptr(GString) packed = outcomes_pack(run, (const guint32 *)history->stored_ids->data);
    g_autoptr(sqlite3_stmt) insert =
        store_prepare(history, "INSERT INTO outcomes VALUES (?, ?)", error);
    if (!insert)
        return FALSE;
    sqlite3_bind_int64(insert, 1, run_id);
    sqlite3_bind_blob64(insert, 2, packed->str, packed->len, SQLITE_STATIC);
    return sqlite3_step(insert) == SQLITE_DONE || store_fail(history, error);
}

static gboolean store_run(History *history, const Waiting *waiting, guint *written, GError **error)
{
    g_autoptr(sqlite3_stmt) insert = store_prepare(
        history,
        "INSERT INTO runs (source, commit_id, branch, variant, code, problem, digest, position, "
        "time, provoked, seed, exit_code, parsed, duration_ms) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (digest) DO NOTHING",
        error);
    if (!insert)
        return FALSE;
    const Origin *origin = &waiting->origin;
    const Run *run = waiting->run;
    gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    gint64 time = origin->time ? origin->time : now;
    const char *texts[] = {origin->source, origin->commit, origin->branch, origin->variant,
                           origin->code,   run->problem,   waiting->digest};
    gint64 numbers[] = {time < now - DAY ? time : now,
                        time,
                        waiting->provoked != FALSE,
                        run->seed,
                        run->exit_code,
                        run->parsed};
    int column = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        sqlite3_bind_text(insert, ++column, texts[i], -1, SQLITE_STATIC);
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        sqlite3_bind_int64(insert, ++column, numbers[i]);
    sqlite3_bind_double(insert, ++column, run->duration_ms);
    if (sqlite3_step(insert) != SQLITE_DONE)
        return store_fail(history, error);
    if (sqlite3_changes(history->database) == 0)
        return TRUE;
    ++*written;
    gint64 run_id = sqlite3_last_insert_rowid(history->database);
    return store_tests(history, run, error) && store_outcomes(history, run_id, run, error);
}

gboolean history_flush(History *history, GError **error)
{
    g_autoptr(GPtrArray) waiting = g_steal_pointer(&history->waiting);
    history->waiting_outcomes = 0;
    if (!waiting)
        return TRUE;
    if (!store_execute(history, "BEGIN IMMEDIATE", error))
        return FALSE;
    /* Another process may have pruned tests whose ids are remembered here. */
    gint64 data_version = store_number(history, "PRAGMA data_version");
    if (data_version != history->data_version)
        g_array_set_size(history->stored_ids, 0);

    guint written = 0;
    gboolean stored = TRUE;
    for (guint i = 0; stored && i < waiting->len; i++)
        stored = store_run(history, waiting->pdata[i], &written, error);
    stored = store_end(history, stored, error);
    history->data_version = stored ? data_version : -1;
    history->written += stored ? written : 0;
    history->flushed_at = g_get_monotonic_time();
    return stored;
}

guint history_written(const History *history)
{
    return history->written;
}
