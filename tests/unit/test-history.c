#include "history/packing.h"
#include "history/recording.h"
#include "history/store.h"
#include "system/embedded.h"
#include "system/files.h"

static void record_two_runs(const char *project)
{
    g_autoptr(TestTable) tests = test_table_new();
    g_autoptr(Run) run = run_new();
    run_add(run, test_table_add(tests, "a::b"), STATUS_FAILED, 12.5,
            failure_new(FAILURE_CRASH, NULL, "SIGSEGV", NULL));
    Recording *recording = recording_begin(project, "hunt", tests);
    recording_add(recording, run, FALSE);
    recording_add(recording, run, TRUE);
    g_assert_null(recording_finish(recording));
}

static void assert_holds_one_natural_run(History *history)
{
    g_autoptr(TestTable) tests = test_table_new();
    g_autoptr(Evidence) evidence = evidence_new(tests);
    g_assert_true(history_load(history, &(HistoryQuery){0}, tests, evidence, NULL));
    g_assert_cmpuint(evidence_run_count(evidence), ==, 1);
    const TestRecord *record = evidence_test(evidence, test_table_find(tests, "a::b"));
    g_assert_cmpfloat(record->most_ms, ==, 12.5);
    g_assert_cmpint(g_array_index(record->failures, FailureCount, 0).failure->kind, ==,
                    FAILURE_CRASH);
}

static void migration_keeps_the_runs_and_is_all_or_nothing(void)
{
    g_autofree char *project = g_dir_make_tmp(NULL, NULL);
    record_two_runs(project);
    g_autoptr(History) history = history_open(project, NULL);
    const char *steps[] = {embedded_get("history/schema-1.sql", NULL),
                           "ALTER TABLE runs ADD later TEXT", "no such statement"};
    g_assert_false(store_migrate(history, steps, 3, NULL));
    g_assert_cmpint(store_number(history, "PRAGMA user_version"), ==, 1);
    g_assert_cmpint(store_number(history, "SELECT count(later) FROM runs"), ==, -1);

    g_assert_true(store_migrate(history, steps, 2, NULL));
    g_assert_cmpint(store_number(history, "SELECT count(later) FROM runs"), ==, 0);
    assert_holds_one_natural_run(history);
    g_assert_cmpuint(history_size(history).provoked, ==, 1);

    g_autoptr(GError) error = NULL;
    g_assert_null(history_open(project, &error));
    g_assert_nonnull(strstr(error->message, "newer jostle"));
    tree_remove(project);
}

static void a_project_that_cannot_be_written_only_ends_the_recording(void)
{
    g_autoptr(TestTable) tests = test_table_new();
    g_autoptr(Run) run = run_new();
    Recording *recording = recording_begin("/dev/null", "run", tests);
    recording_add(recording, run, FALSE);
    recording_add(recording, run, FALSE);
    g_autofree char *trouble = recording_finish(recording);
    g_assert_nonnull(strstr(trouble, ".jostle"));
}

static void pruning_does_not_mislead_an_open_writer(void)
{
    g_autofree char *project = g_dir_make_tmp(NULL, NULL);
    g_autoptr(TestTable) tests = test_table_new();
    g_autoptr(Run) run = run_new();
    run_add(run, test_table_add(tests, "a::b"), STATUS_FAILED, 12.5,
            failure_new(FAILURE_CRASH, NULL, NULL, NULL));
    g_autoptr(History) writer = history_open(project, NULL);
    g_autoptr(History) pruner = history_open(project, NULL);
    for (int round = 0; round < 2; round++) {
        g_assert_true(history_prune(pruner, 0, 0, NULL));
        g_assert_cmpint(store_number(pruner, "SELECT count(*) FROM tests"), ==, 0);
        g_assert_true(history_add(writer, tests, run, &(Origin){0}, FALSE, NULL, NULL));
        g_assert_true(history_flush(writer, NULL));
    }
    assert_holds_one_natural_run(pruner);
    tree_remove(project);
}

static void packed_outcomes_come_back_and_damaged_ones_do_no_harm(void)
{
    static const guint32 ids[] = {700000, 3, 4};
    g_autoptr(Run) run = run_new();
    run_add(run, 0, STATUS_SKIPPED, 0, NULL);
    run_add(run, 1, STATUS_FAILED, 86400e3,
            failure_new(FAILURE_TIMEOUT, NULL, "KeyError: é", NULL));
    run_add(run, 2, STATUS_FAILED, 0.25, failure_ref(run_outcome(run, 1)->failure));
    g_autoptr(GString) packed = outcomes_pack(run, ids);
    for (gsize length = 0; length <= packed->len; length++) {
        g_autofree guint8 *bytes = g_memdup2(packed->str, length);
        g_autoptr(Run) back = run_new();
        gboolean whole = outcomes_unpack(bytes, length, back);
        g_assert_true(length < packed->len || (whole && back->outcomes->len == 3));
        for (guint i = 0; whole && i < back->outcomes->len; i++) {
            g_assert_cmpuint(run_outcome(back, i)->test, ==, ids[i]);
            g_assert_cmpint(run_outcome(back, i)->status, ==, run_outcome(run, i)->status);
            g_assert_cmpfloat(run_outcome(back, i)->duration_ms, ==,
                              run_outcome(run, i)->duration_ms);
            g_assert_true(i == 0 || failure_is_alike(run_outcome(back, i)->failure,
                                                     run_outcome(run, i)->failure));
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/history/migration", migration_keeps_the_runs_and_is_all_or_nothing);
    g_test_add_func("/history/unwritable",
                    a_project_that_cannot_be_written_only_ends_the_recording);
    g_test_add_func("/history/prune", pruning_does_not_mislead_an_open_writer);
    g_test_add_func("/history/packing", packed_outcomes_come_back_and_damaged_ones_do_no_harm);
    return g_test_run();
}
