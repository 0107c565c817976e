/* jostle's own JSON, which holds many runs. */
#include "results/json.h"

/* A listed test, and how far its lists have been replayed. */
typedef struct {
    TestIndex test;
    gboolean skipped;
    double milliseconds;
    const json_t *passed_runs, *failed_runs, *failures;
    gsize next_pass, next_failure;
} Replayed;

gboolean read_own_report(Reader *reader, const json_t *root)
{
    if (!json_is_array(json_object_get(root, "runs")) ||
        !json_object_get(json_object_get(root, "analysis"), "flakyTests"))
        return FALSE;
    if (count_at(root, "version") > 1)
        reader->refusal = g_strdup("was written by a newer jostle; update this one");
    else
        reader->extra->report = json_incref((json_t *)root);
    return !reader->refusal;
}

static gboolean take_if_run(const json_t *runs, gsize *next, gsize run)
{
    const json_t *item = json_array_get(runs, *next);
    gboolean listed = item && json_number_value(item) == (double)run;
    *next += listed;
    return listed;
}

/* The report keeps how often each failure came, but not when. */
static Failure *nth_failure(const json_t *failures, gint64 n)
{
    const json_t *entry = NULL;
    for (gsize i = 0; n >= 0 && i < json_array_size(failures); i++) {
        entry = json_array_get(failures, i);
        n -= count_at(entry, "count");
    }
    return failure_restore(FAILURE_ERROR, text_at(entry, "type"), text_at(entry, "message"),
                           text_at(entry, "place"));
}

static void replay_test(Replayed *test, gsize index, Run *run)
{
    if (take_if_run(test->failed_runs, &test->next_failure, index))
        run_add(run, test->test, STATUS_FAILED, test->milliseconds,
                nth_failure(test->failures, (gint64)test->next_failure - 1));
    if (test->skipped)
        run_add(run, test->test, STATUS_SKIPPED, 0, NULL);
    else if (!test->passed_runs || take_if_run(test->passed_runs, &test->next_pass, index))
        run_add(run, test->test, STATUS_PASSED, test->milliseconds, NULL);
}

static GArray *listed_tests(const json_t *analysis, TestTable *table)
{
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(Replayed));
    const char *key = NULL;
    const json_t *list = NULL;
    json_object_foreach((json_t *)analysis, key, list) {
        const json_t *entry = NULL;
        FOR_EACH_AT(entry, analysis, key) {
            if (!json_text_at(entry, "id"))
                continue;
            Replayed test = {
                test_table_add(table, text_at(entry, "id")),
                text_at_is(entry, "verdict", "skipped"),
                CLAMP(number_at(json_object_get(entry, "durationMs"), "mean"), 0, 1e12),
                json_object_get(entry, "passedRuns"),
                json_object_get(entry, "failedRuns"),
                json_object_get(entry, "failures")};
            g_array_append_val(tests, test);
        }
    }
    return tests;
}

void results_replay(const json_t *report, TestTable *tests,
                    void (*each)(const Run *run, const json_t *entry, gpointer data), gpointer data)
{
    g_autoptr(GArray) listed = listed_tests(json_object_get(report, "analysis"), tests);
    const json_t *entry = NULL;
    FOR_EACH_AT(entry, report, "runs") {
        g_autoptr(Run) run = run_new();
        run->parsed = !json_is_false(json_object_get(entry, "parsed"));
        run->seed = (guint32)count_at(entry, "seed");
        run->exit_code = (int)count_at(entry, "exitCode");
        run->duration_ms = number_at(entry, "durationMs");
        if (json_is_false(json_object_get(entry, "complete")))
            run_set_problem(run, "%s", text_at(entry, "problem"));
        for (guint i = 0; i < listed->len; i++)
            replay_test(&g_array_index(listed, Replayed, i), entry_index, run);
        each(run, entry, data);
    }
}
