#include "search/search.h"
#include "verdict/statistics.h"

#define MOST_RERUNS_ALONE 30
#define MOST_HELD_OUTCOMES 500000

typedef struct {
    guint failed_beside_others;
    gboolean failed_alone;
} Failures;

typedef struct {
    const Search *search;
    GArray *failures; /* of Failures, by test */
    GPtrArray *held;  /* runs kept from the history until their failures have shown alone */
} Repeat;

static void note_failures(Repeat *repeat, const Run *run, gboolean had_company)
{
    g_array_set_size(repeat->failures, test_table_size(repeat->search->lab->tests));
    for (guint i = 0; i < run->outcomes->len; i++) {
        if (run_outcome(run, i)->status != STATUS_FAILED)
            continue;
        Failures *failures = &g_array_index(repeat->failures, Failures, run_outcome(run, i)->test);
        failures->failed_beside_others += had_company;
        failures->failed_alone |= !had_company;
    }
}

static gboolean is_in_doubt(const Repeat *repeat, const Run *run)
{
    for (guint i = 0; i < run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(run, i);
        if (outcome->failure &&
            !g_array_index(repeat->failures, Failures, outcome->test).failed_alone)
            return TRUE;
    }
    return FALSE;
}

static void release_held(Repeat *repeat, guint keep)
{
    while (repeat->held->len > keep) {
        g_autoptr(Run) run = g_ptr_array_steal_index(repeat->held, 0);
        search_remember(repeat->search, run, is_in_doubt(repeat, run));
    }
}

static void take_run(Trial *trial, G_GNUC_UNUSED guint index, gpointer data)
{
    Repeat *repeat = data;
    note_failures(repeat, trial->run, trial->had_company);
    search_add_evidence(repeat->search, trial->run);
    if (is_in_doubt(repeat, trial->run)) {
        g_ptr_array_add(repeat->held, g_steal_pointer(&trial->run));
        release_held(repeat, MOST_HELD_OUTCOMES / repeat->failures->len);
    } else {
        search_remember(repeat->search, trial->run, FALSE);
        g_clear_pointer(&trial->run, run_free);
    }
}

/* The tests that have failed only beside other trials, and might yet fail in one more rerun. */
static GArray *unconfirmed(const Repeat *repeat, guint reruns)
{
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(TestIndex));
    for (TestIndex test = 0; test < repeat->failures->len; test++) {
        const Failures *failures = &g_array_index(repeat->failures, Failures, test);
        double rate = (double)failures->failed_beside_others /
                      (evidence_run_count(repeat->search->findings->evidence) + 1);
        if (rate > 0 && !failures->failed_alone && reruns < 2 + trials_to_see(rate, 0.01))
            g_array_append_val(tests, test);
    }
    return tests;
}

/* Our own trials may have crowded each other, so a failure counts once it shows without them. */
static void rerun_alone(Repeat *repeat)
{
    const Search *search = repeat->search;
    Lab *lab = search->lab;
    for (guint reruns = 0; reruns < MOST_RERUNS_ALONE && !lab->stopped; reruns++) {
        g_autoptr(GArray) tests = unconfirmed(repeat, reruns);
        if (tests->len == 0)
            break;
        if (reruns == 0)
            lab_phase(lab, 0, "Rerunning failures with the machine to themselves");
        g_auto(Trial) trial = {condition_new(), .alone = TRUE};
        trial.condition->seed = seed_derive(search->findings->base_seed, search->runs + reruns);
        /* Some need the rest of the suite in order to fail, but that costs a whole run. */
        gboolean needs_rest = search->plain->parallel || search->plain->shuffled || reruns % 4 == 1;
        if (!needs_rest && (lab->abilities & CAN_SELECT))
            trial.condition->tests = g_array_ref(tests);
        lab->run(lab, &trial, 1, NULL, NULL);
        if (trial.run)
            note_failures(repeat, trial.run, FALSE);
    }
    g_autoptr(GArray) left = unconfirmed(repeat, 0);
    for (guint i = 0; i < left->len; i++)
        evidence_doubt(search->findings->evidence, g_array_index(left, TestIndex, i),
                       "it failed only while other trials ran beside it; --jobs 1 tells more");
}

void search_repeat(const Search *search)
{
    g_autoptr(GArray) failures = g_array_new(FALSE, TRUE, sizeof(Failures));
    g_autoptr(GPtrArray) held = g_ptr_array_new();
    Repeat repeat = {search, failures, held};
    note_failures(&repeat, search->plain, FALSE);
    search_add_evidence(search, search->plain);
    search_remember(search, search->plain, FALSE);

    g_autoptr(GArray) trials = trials_new();
    Shard shard = search->findings->shard;
    for (guint nth = 1; shard_run(shard, nth) < search->runs; nth++) {
        Trial trial = {condition_new(),
                       .log_path = search->log_path ? search->log_path(nth, search->data) : NULL};
        trial.condition->seed = seed_derive(search->findings->base_seed, shard_run(shard, nth));
        g_array_append_val(trials, trial);
    }
    lab_phase(search->lab, trials->len, "Rerunning");
    search->lab->run(search->lab, (Trial *)trials->data, trials->len, take_run, &repeat);
    rerun_alone(&repeat);
    release_held(&repeat, 0);
}
