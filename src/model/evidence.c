#include "model/evidence.h"

#include <math.h>

/* A test whose message changes in ways that signatures miss must not grow without end. */
#define MAX_SIGNATURES 32

struct Evidence {
    TestTable *table;
    GArray *runs;  /* of RunRecord */
    GArray *tests; /* of TestRecord */
    /* One failure for each signature seen in collapsed runs, for the thousands that share it. */
    GHashTable *shared;
};

void origin_copy(Origin *to, const Origin *from)
{
    *to = (Origin){g_strdup(from->source),  g_strdup(from->commit), g_strdup(from->branch),
                   g_strdup(from->variant), g_strdup(from->code),   from->time};
}

void origin_clear(Origin *origin)
{
    g_free(origin->source);
    g_free(origin->commit);
    g_free(origin->branch);
    g_free(origin->variant);
    g_free(origin->code);
    *origin = (Origin){0};
}

static void run_record_clear(gpointer data)
{
    RunRecord *run = data;
    origin_clear(&run->origin);
    g_free(run->cells);
    g_free(run->problem);
    g_free(run->output_tail);
}

static void failure_count_clear(gpointer data)
{
    failure_unref(((FailureCount *)data)->failure);
}

static void test_record_clear(gpointer data)
{
    TestRecord *test = data;
    g_clear_pointer(&test->failures, g_array_unref);
    g_free(test->doubt);
}

Evidence *evidence_new(TestTable *tests)
{
    Evidence *evidence = g_new0(Evidence, 1);
    evidence->table = tests;
    evidence->runs = g_array_new(FALSE, FALSE, sizeof(RunRecord));
    g_array_set_clear_func(evidence->runs, run_record_clear);
    evidence->tests = g_array_new(FALSE, TRUE, sizeof(TestRecord));
    g_array_set_clear_func(evidence->tests, test_record_clear);
    evidence->shared =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)failure_unref);
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    g_array_unref(evidence->runs);
    g_array_unref(evidence->tests);
    g_hash_table_unref(evidence->shared);
    g_free(evidence);
}

static TestRecord *test_record(Evidence *evidence, TestIndex test)
{
    if (test >= evidence->tests->len)
        g_array_set_size(evidence->tests, test_table_size(evidence->table));
    return &g_array_index(evidence->tests, TestRecord, test);
}

static void count_in_run(RunRecord *run, const Outcome *outcome)
{
    Cell *cell = &run->cells[outcome->test];
    run->tests_run -= cell->passed || cell->failed;
    run->tests_failed -= cell->failed && !cell->passed;
    if (outcome->status == STATUS_PASSED) {
        run->passed++;
        cell->passed += cell->passed < 7;
    } else if (outcome->status == STATUS_FAILED) {
        run->failed++;
        cell->failed += cell->failed < 15;
    } else if (outcome->status == STATUS_SKIPPED) {
        run->skipped++;
        cell->skipped = 1;
    }
    run->tests_run += cell->passed || cell->failed;
    run->tests_failed += cell->failed && !cell->passed;
}

static void count_in_test(TestRecord *test, const Outcome *outcome, guint run)
{
    gboolean first = !test->tally.passed && !test->tally.failed;
    if (first && !test->skipped)
        test->first_run = run;
    test->skipped += outcome->status == STATUS_SKIPPED;
    if (outcome->status < STATUS_PASSED)
        return;
    test->tally.passed += outcome->status == STATUS_PASSED;
    test->tally.failed += outcome->status == STATUS_FAILED;
    float duration = MAX(outcome->duration_ms, 0);
    test->least_ms = first ? duration : MIN(test->least_ms, duration);
    test->most_ms = MAX(test->most_ms, duration);
    test->sum_ms += duration;
    test->sum_of_squares += (double)duration * duration;
}

static Failure *shared_failure(Evidence *evidence, Failure *failure)
{
    Failure *known = g_hash_table_lookup(evidence->shared, failure->signature);
    if (!known)
        g_hash_table_insert(evidence->shared, failure->signature, failure_ref(failure));
    return known ? known : failure;
}

static void count_failure(Evidence *evidence, const Outcome *outcome, gboolean in_collapse)
{
    TestRecord *test = test_record(evidence, outcome->test);
    if (!test->failures) {
        test->failures = g_array_sized_new(FALSE, TRUE, sizeof(FailureCount), 1);
        g_array_set_clear_func(test->failures, failure_count_clear);
    }
    guint at = 0;
    for (; at < test->failures->len; at++) {
        const FailureCount *known = &g_array_index(test->failures, FailureCount, at);
        if (known->in_collapse == in_collapse &&
            g_str_equal(known->failure->signature, outcome->failure->signature))
            break;
    }
    if (at == MAX_SIGNATURES)
        g_array_remove_index(test->failures, --at);
    if (at == test->failures->len) {
        Failure *kept = in_collapse ? shared_failure(evidence, outcome->failure) : outcome->failure;
        FailureCount added = {.failure = failure_ref(kept), .in_collapse = in_collapse};
        g_array_append_val(test->failures, added);
    }
    FailureCount *count = &g_array_index(test->failures, FailureCount, at);
    count->count++;
    count->last_run = evidence->runs->len;
    count->duration_ms += MAX(outcome->duration_ms, 0);
}

void evidence_add_run_from(Evidence *evidence, const Run *run, const Origin *origin)
{
    RunRecord record = {.cell_count = test_table_size(evidence->table),
                        .parsed = run->parsed,
                        .problem = g_strdup(run->problem),
                        .output_tail = g_strdup(run->output_tail),
                        .seed = run->seed,
                        .exit_code = run->exit_code,
                        .duration_ms = run->duration_ms};
    origin_copy(&record.origin, origin);
    record.cells = g_new0(Cell, record.cell_count);
    for (guint i = 0; i < run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(run, i);
        count_in_run(&record, outcome);
        count_in_test(test_record(evidence, outcome->test), outcome, evidence->runs->len);
    }
    gboolean collapsed = run_record_collapsed(&record);
    for (guint i = 0; record.failed && i < run->outcomes->len; i++)
        if (run_outcome(run, i)->status == STATUS_FAILED)
            count_failure(evidence, run_outcome(run, i), collapsed);
    g_array_append_val(evidence->runs, record);
}

void evidence_add_run(Evidence *evidence, const Run *run)
{
    evidence_add_run_from(evidence, run, &(Origin){0});
}

guint evidence_run_count(const Evidence *evidence)
{
    return evidence->runs->len;
}

void evidence_doubt(Evidence *evidence, TestIndex test, const char *why)
{
    TestRecord *record = test_record(evidence, test);
    g_free(record->doubt);
    record->doubt = g_strdup(why);
}

const RunRecord *evidence_run(const Evidence *evidence, guint run)
{
    return &g_array_index(evidence->runs, RunRecord, run);
}

gboolean run_record_collapsed(const RunRecord *run)
{
    return run->tests_run >= 20 && run->tests_failed >= 0.9 * run->tests_run;
}

const TestRecord *evidence_test(const Evidence *evidence, TestIndex test)
{
    static const TestRecord unseen = {0};
    return test < evidence->tests->len ? &g_array_index(evidence->tests, TestRecord, test)
                                       : &unseen;
}

Spread test_record_spread(const TestRecord *test)
{
    guint count = MAX(test->tally.passed + test->tally.failed, 1);
    double mean = test->sum_ms / count;
    return (Spread){mean, test->least_ms, test->most_ms,
                    sqrt(MAX(test->sum_of_squares / count - mean * mean, 0))};
}
