#include "quarantine/judge.h"

#include "quarantine/entry.h"
#include "quarantine/record.h"
#include "runners/generic.h"
#include "system/text.h"

/* A suite can take an hour, where a single test takes seconds. */
#define MOST_WHOLE_RERUNS 5

typedef enum {
    CASE_OPEN,    /* it has failed, and not passed since */
    CASE_CLEARED, /* it has passed since */
    CASE_TRUSTED, /* it is quarantined, and there are to be no reruns */
    CASE_LOST,    /* no rerun can help it */
} CaseState;

/* A test that failed. */
typedef struct {
    TestIndex test;
    json_t *entry; /* or NULL */
    gboolean live;
    Failure *failure;
    gboolean known; /* the entry is live, and has every failure seen */
    CaseState state;
    guint misses; /* runs and reruns in a row that it failed */
    guint failing_builds;
} Case;

struct Judge {
    Rules rules;
    Ruling *ruling;
    GPtrArray *cases;
    GHashTable *case_of;
    GByteArray *ran; /* by TestIndex: whether it passed or failed in a whole run */
    guint whole_runs;
    char *doubt;           /* only a whole run that exits with 0 clears it */
    gboolean needs_others; /* a test does something else when it is rerun alone */
};

static void case_free(gpointer data)
{
    failure_unref(((Case *)data)->failure);
    g_free(data);
}

Judge *judge_new(const Rules *rules, Ruling *ruling)
{
    Judge *judge = g_new(Judge, 1);
    *judge = (Judge){*rules, ruling, g_ptr_array_new_with_free_func(case_free),
                     g_hash_table_new(NULL, NULL), g_byte_array_new()};
    return judge;
}

void judge_free(Judge *judge)
{
    g_ptr_array_unref(judge->cases);
    g_hash_table_unref(judge->case_of);
    g_byte_array_unref(judge->ran);
    g_free(judge->doubt);
    g_free(judge);
}

static Case *find_case(const Judge *judge, TestIndex test)
{
    return g_hash_table_lookup(judge->case_of, GUINT_TO_POINTER(test));
}

static Case *open_case(Judge *judge, const Outcome *outcome)
{
    const char *id = test_table_id(judge->ruling->tests, outcome->test);
    Case *found = g_new(Case, 1);
    /* All that is known of such a failure is an exit code. */
    *found = (Case){outcome->test,
                    g_str_equal(id, WHOLE_COMMAND_ID) ? NULL : list_find(judge->rules.list, id),
                    .failure = failure_ref(outcome->failure)};
    found->known = found->live = found->entry && entry_is_live(found->entry);
    if (found->live)
        found->failing_builds = 1 + entry_streaks(found->entry, judge->rules.past).failing;
    g_ptr_array_add(judge->cases, found);
    g_hash_table_insert(judge->case_of, GUINT_TO_POINTER(outcome->test), found);
    return found;
}

static gboolean is_blank(const Failure *failure)
{
    return g_str_equal(failure->message, FAILURE_NOT_KEPT);
}

static void see_failure(Judge *judge, const Outcome *outcome)
{
    Case *found = find_case(judge, outcome->test) ?: open_case(judge, outcome);
    const Failure *failure = outcome->failure;
    gboolean is_new = found->known && !is_blank(failure) &&
                      !entry_knows(found->entry, failure, judge->rules.sources);
    if (is_new || failure->kind != FAILURE_ERROR || is_blank(found->failure)) {
        failure_unref(found->failure);
        found->failure = failure_ref(failure);
    }
    found->known &= !is_new;
}

static guint reruns_allowed(const Judge *judge, const Case *found)
{
    if (!found->live)
        return judge->rules.retries;
    if (judge->rules.reruns != RERUNS_BY_RATE)
        return judge->rules.reruns;
    return failures_to_call_broken(entry_rate(found->entry));
}

static gboolean fails_every_build(const Case *found)
{
    return found->known &&
           found->failing_builds > failures_to_call_broken(entry_rate(found->entry));
}

static void count_miss(const Judge *judge, Case *found)
{
    found->misses = found->state == CASE_OPEN ? found->misses + 1 : 1;
    guint allowed = reruns_allowed(judge, found);
    if (found->failure->kind != FAILURE_ERROR || found->known != found->live ||
        fails_every_build(found))
        found->state = CASE_LOST;
    else if (found->known && allowed == 0)
        found->state = CASE_TRUSTED;
    else
        found->state = found->misses > allowed ? CASE_LOST : CASE_OPEN;
}

/* What each test did last in the run, apart from being skipped. */
static Status *last_statuses(const Judge *judge, const Run *run)
{
    Status *last = g_new0(Status, test_table_size(judge->ruling->tests) + 1);
    for (guint i = 0; i < run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(run, i);
        if (outcome->status != STATUS_SKIPPED)
            last[outcome->test] = outcome->status;
    }
    return last;
}

/* A test that passed in the latest clean run and has not run now, or NULL. */
static const char *find_missing(const Judge *judge, const Status *last)
{
    const Findings *past = judge->rules.past;
    for (guint i = past ? evidence_run_count(past->evidence) : 0; i-- > 0;) {
        const RunRecord *run = evidence_run(past->evidence, i);
        if (run->problem || run->tests_failed > 0 || g_strcmp0(run->origin.source, "jostle gate"))
            continue;
        for (TestIndex old = 0; old < run->cell_count; old++) {
            const char *id = test_table_id(past->tests, old);
            TestIndex test = test_table_find(judge->ruling->tests, id);
            if (run->cells[old].passed && (test == NO_TEST || last[test] == STATUS_ABSENT))
                return id;
        }
        break;
    }
    return NULL;
}

static void set_doubt(Judge *judge, const Run *run, const Status *last, const char *doubt)
{
    g_clear_pointer(&judge->doubt, g_free);
    if (run->exit_code == 0)
        return;
    const char *missing = doubt ? NULL : find_missing(judge, last);
    judge->doubt = missing
                       ? g_strdup_printf("'%s' ran in the last clean build and not now", missing)
                       : g_strdup(doubt);
}

void judge_see_whole(Judge *judge, const Run *run, const char *doubt)
{
    judge->whole_runs++;
    g_free(judge->ruling->problem);
    judge->ruling->problem = g_strdup(run->problem);
    g_autofree Status *last = last_statuses(judge, run);
    guint count = test_table_size(judge->ruling->tests);
    g_autofree gboolean *failed = g_new0(gboolean, count + 1);
    gboolean exit_is_explained = run->exit_code == 0;
    for (guint i = 0; i < run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(run, i);
        if (outcome->failure)
            see_failure(judge, outcome);
        failed[outcome->test] |= outcome->failure != NULL;
        exit_is_explained |= last[outcome->test] == STATUS_FAILED;
    }
    for (guint i = 0; i < judge->cases->len; i++) {
        Case *found = judge->cases->pdata[i];
        Status status = last[found->test];
        /* A pass after a failure is the runner's own retry, or the same test on another platform.
         * Only the exit code can tell which. */
        gboolean retried = failed[found->test] && status == STATUS_PASSED;
        if (retried && run->exit_code != 0 && !doubt)
            doubt = "a test both failed and passed, and the exit code may be for that failure";
        if (status == STATUS_PASSED && (!retried || exit_is_explained))
            found->state = CASE_CLEARED;
        else if (status != STATUS_ABSENT || found->state == CASE_OPEN)
            count_miss(judge, found);
    }
    set_doubt(judge, run, last, doubt);
    for (TestIndex test = judge->ran->len; test < count; test++)
        g_byte_array_append(judge->ran, &(guint8){0}, 1);
    for (TestIndex test = 0; test < count; test++)
        judge->ran->data[test] |= last[test] != STATUS_ABSENT;
}

void judge_see_part(Judge *judge, const Run *run, Run *retried)
{
    for (guint i = 0; i < judge->cases->len; i++) {
        Case *found = judge->cases->pdata[i];
        if (found->state != CASE_OPEN)
            continue;
        const Outcome *outcome = run_find(run, found->test);
        const Failure *failure = outcome ? outcome->failure : NULL;
        gboolean same =
            failure && (found->known ? entry_knows(found->entry, failure, judge->rules.sources)
                                     : failure_is_alike(failure, found->failure));
        if (same) {
            count_miss(judge, found);
        } else if (outcome && outcome->status == STATUS_PASSED) {
            found->state = CASE_CLEARED;
        } else {
            judge->needs_others = TRUE;
            continue;
        }
        run_add(retried, found->test, outcome->status, outcome->duration_ms,
                failure ? failure_ref(failure) : NULL);
    }
}

static gboolean blocks(const Judge *judge, const Case *found)
{
    return found->state == CASE_LOST ||
           (found->state == CASE_CLEARED && !found->known && judge->rules.fail_on_flaky);
}

static gboolean is_red(const Judge *judge)
{
    gboolean red = judge->ruling->problem != NULL;
    for (guint i = 0; i < judge->cases->len; i++)
        red |= ((const Case *)judge->cases->pdata[i])->state == CASE_LOST;
    return red;
}

Wish judge_wish(const Judge *judge, GArray *tests)
{
    g_array_set_size(tests, 0);
    for (guint i = 0; i < judge->cases->len; i++) {
        const Case *found = judge->cases->pdata[i];
        if (found->state == CASE_OPEN)
            g_array_append_val(tests, found->test);
    }
    if (is_red(judge) || (tests->len == 0 && !judge->doubt))
        return WANTS_NOTHING;
    if (!judge_doubt(judge))
        return WANTS_PART;
    guint most = judge->rules.reruns == RERUNS_BY_RATE ? MOST_WHOLE_RERUNS : judge->rules.reruns;
    return judge->whole_runs > MAX(most, judge->rules.retries) ? WANTS_NOTHING : WANTS_WHOLE;
}

const char *judge_doubt(const Judge *judge)
{
    return judge->doubt          ? judge->doubt
           : judge->needs_others ? "a test does not do the same alone"
                                 : NULL;
}

static RemarkKind describe_unlisted(const Case *found, GString *reason)
{
    if (found->state == CASE_CLEARED) {
        g_string_append(reason, "failed, then passed when rerun");
        return REMARK_FLAKY;
    }
    g_string_append(reason, found->entry ? "its quarantine is over" : "not quarantined");
    if (found->misses > 1)
        g_string_append_printf(reason, ", and failed %u times in a row", found->misses);
    return REMARK_FAILED;
}

static RemarkKind describe(const Case *found, gboolean red, GString *reason)
{
    if (found->failure->kind != FAILURE_ERROR) {
        g_string_append(reason, "a crash or a hang is never forgiven");
        return found->live ? REMARK_NEW_FAILURE : REMARK_FAILED;
    }
    if (!found->live || (!found->known && found->state == CASE_CLEARED))
        return describe_unlisted(found, reason);
    if (!found->known) {
        g_string_append(reason, "its entry does not have this signature");
        return REMARK_NEW_FAILURE;
    }
    if (found->state == CASE_LOST && fails_every_build(found)) {
        g_string_append_printf(reason, "failed in each of the last %u builds",
                               found->failing_builds);
        return REMARK_BROKEN;
    }
    if (found->state == CASE_LOST || (found->state == CASE_OPEN && !red)) {
        g_string_append_printf(reason, "failed %u time%s in a row and never passed", found->misses,
                               plural(found->misses));
        return REMARK_BROKEN;
    }
    g_string_append(reason, found->state == CASE_CLEARED ? "a known failure; it passed when rerun"
                                                         : "a known failure");
    return REMARK_FORGIVEN;
}

static void review_entries(const Judge *judge)
{
    g_autoptr(GPtrArray) entries = list_entries(judge->rules.list);
    for (guint i = 0; i < entries->len; i++) {
        json_t *entry = entries->pdata[i];
        TestIndex test = test_table_find(judge->ruling->tests, entry_id(entry));
        gboolean ran = test < judge->ran->len && judge->ran->data[test];
        guint clean = entry_streaks(entry, judge->rules.past).clean + ran;
        if (!entry_review(judge->ruling, entry, find_case(judge, test) ? 0 : clean) && !ran &&
            !judge->ruling->problem)
            ruling_add(judge->ruling, REMARK_NOT_RUN, entry_id(entry), entry, "%s",
                       test == NO_TEST ? "no test of this run has that id" : "skipped");
    }
}

void judge_conclude(Judge *judge)
{
    Ruling *ruling = judge->ruling;
    gboolean red = is_red(judge);
    for (guint i = 0; i < judge->cases->len; i++) {
        const Case *found = judge->cases->pdata[i];
        g_autoptr(GString) reason = g_string_new(NULL);
        RemarkKind kind = describe(found, red, reason);
        Remark *remark = ruling_add(ruling, kind, test_table_id(ruling->tests, found->test),
                                    found->entry, "%s", reason->str);
        remark->blocks |= blocks(judge, found);
        remark->failure = failure_ref(found->failure);
    }
    if (judge->doubt && ruling_passes(ruling))
        ruling->problem = g_strdup_printf("the command never exited with 0, and %s", judge->doubt);
    review_entries(judge);
}
