#pragma once

#include "history/history.h"

#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

struct History {
    sqlite3 *database;
    char *path;
    /* For writing: */
    TestTable *tests;
    GArray *stored_ids;  /* of guint32, by TestIndex; 0 where not yet looked up */
    gint64 data_version; /* for which those hold */
    GPtrArray *waiting;
    gsize waiting_outcomes;
    gint64 flushed_at;
    guint written;
};

/* Sets `error` from the database's last one, and returns FALSE. */
gboolean store_fail(History *history, GError **error);
gboolean store_damaged(History *history, GError **error);

gboolean store_execute(History *history, const char *sql, GError **error);
sqlite3_stmt *store_prepare(History *history, const char *sql, GError **error);
/* The one number that a query gives, or -1. */
gint64 store_number(History *history, const char *sql);

/* Commits if the work went well, and otherwise rolls back. */
gboolean store_end(History *history, gboolean went_well, GError **error);

/* Brings the schema to version `count`: `steps[N]` turns version N into N + 1. All or nothing. */
gboolean store_migrate(History *history, const char *const *steps, guint count, GError **error);
