#include "search/diagnose.h"

#include "search/chance.h"
#include "search/conclude.h"
#include "search/leads.h"
#include "search/resource.h"
#include "search/shrink.h"
#include "verdict/statistics.h"

#define ATTEMPTS 4
#define RESTAGING_ROUNDS 3
#define TRIALS_FOR_A_RATE 12
#define VALUES_TO_SWEEP 30
#define MOST_CULPRITS 8
#define MOST_FAILURES 3

static const Failure *failure_to_explain(const Survey *survey, TestIndex test,
                                         const Failure *expected)
{
    const Failure *first = NULL;
    for (guint i = 0; i < survey->samples->len; i++) {
        const Outcome *outcome = run_find(survey_sample(survey, i)->run, test);
        if (!outcome || !outcome->failure)
            continue;
        if (!expected || failure_is_alike(outcome->failure, expected))
            return outcome->failure;
        first = first ? first : outcome->failure;
    }
    return first;
}

/* The `nth` sample with the wanted outcome, round and round; or NULL if there is none. */
static const Trial *sample_showing(const Inquiry *inquiry, Status wanted, guint nth)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (guint i = 0; i < inquiry->survey->samples->len; i++) {
        const Trial *sample = survey_sample(inquiry->survey, i);
        if (status_in(sample->run, inquiry->test, inquiry->failure) == wanted)
            g_ptr_array_add(found, (gpointer)sample);
    }
    return found->len ? found->pdata[nth % found->len] : NULL;
}

/* Finds how the test behaves alone. If it fails there in another way, that is the one to explain.
 */
static void meet_alone(Inquiry *inquiry)
{
    g_autoptr(Failure) surveyed = g_steal_pointer(&inquiry->failure);
    inquiry_measure_alone(inquiry, 2);
    const Failure *own = inquiry->witness ? run_outcome(inquiry->witness, 0)->failure : NULL;
    inquiry->failure = failure_ref(own && !failure_is_alike(own, surveyed) ? own : surveyed);
    inquiry->wanted = inquiry->alone.failed > inquiry->alone.passed ? STATUS_PASSED : STATUS_FAILED;
}

static void set_sides(const Inquiry *inquiry, const Condition *changed, Contrast *contrast)
{
    contrast_clear(contrast);
    Condition *control = inquiry_alone(inquiry);
    /* The same tests, one after another, tell a neighbour from a polluter. */
    if (condition_workers(changed) > 1 && changed->tests && changed->setting_count == 1)
        condition_set_tests(control, (TestIndex *)changed->tests->data, changed->tests->len);
    gboolean changed_fails = inquiry->wanted == STATUS_FAILED;
    for (guint i = 0; changed_fails && i < changed->setting_count; i++) {
        const OpenFactor *open = lab_factor(inquiry->lab, changed->settings[i].factor);
        g_autofree char *inert = open->factor->inert
                                     ? open->factor->inert(open->state, changed->settings[i].value)
                                     : NULL;
        condition_set(control, open->factor->name, inert);
    }
    contrast->failing = changed_fails ? condition_copy(changed) : control;
    contrast->passing = changed_fails ? control : condition_copy(changed);
}

/* Checks the repro and its control in fresh processes. Forks that disagree are not used again. */
static gboolean verify(Inquiry *inquiry, Contrast *contrast)
{
    guint control_failures = contrast->passing_tally.failed;
    gboolean holds = confirm_repro(inquiry, contrast) && contrast_is_clear(contrast);
    if (!contrast->forked || (holds && contrast->passing_tally.failed == control_failures))
        return holds;
    inquiry->may_fork = FALSE;
    return FALSE;
}

/* Where the error does not say which port was taken, the preload library does. */
static void look_for_port(Inquiry *inquiry, const Contrast *contrast)
{
    g_autofree char *resource = resource_in_conflict(inquiry->witness, inquiry->test);
    inquiry->may_fork = FALSE;
    if (g_strcmp0(resource, "a port") == 0)
        inquiry_measure(inquiry, contrast->failing, 1);
}

static gboolean prove(Inquiry *inquiry, Condition **changed, const GArray *others,
                      Contrast *contrast)
{
    for (;;) {
        if ((*changed)->tests && (*changed)->tests->len > MOST_CULPRITS + 1)
            return FALSE;
        set_sides(inquiry, *changed, contrast);
        g_autoptr(GHashTable) riders = find_riders(inquiry, *changed, others);
        if (!confirm_measure(inquiry, contrast, riders)) {
            inquiry->our_fault =
                inquiry->alone.failed == 0 && contrast->passing->setting_count > 0 &&
                contrast->passing_tally.failed > 0 && contrast->passing_tally.passed == 0;
            return FALSE;
        }

        /* If the effect is less sure than the search took it to be, a bystander may have stayed. */
        Tally effect =
            inquiry->wanted == STATUS_FAILED ? contrast->failing_tally : contrast->passing_tally;
        if (inquiry_wanted_count(inquiry, effect) < tally_total(effect)) {
            inquiry_calibrate(inquiry, effect);
            inquiry->tries += inquiry->needed == 1 ? inquiry->tries / 2 + 1 : 0;
            inquiry->last_trial += 100;
            if (shrink_needless(inquiry, changed))
                continue;
        }
        if (inquiry_is_spent(inquiry) || !verify(inquiry, contrast))
            return FALSE;
        look_for_port(inquiry, contrast);
        Lead *lead = g_new(Lead, 1);
        *lead = (Lead){inquiry->test, condition_copy(*changed), inquiry->wanted == STATUS_FAILED,
                       g_steal_pointer(&riders)};
        g_ptr_array_add(inquiry->survey->leads, lead);
        return TRUE;
    }
}

static gboolean prove_by_values(Inquiry *inquiry, const OpenFactor *open, const Condition *context,
                                Contrast *contrast)
{
    contrast_clear(contrast);
    if (!chance_find_values(inquiry, open, context, VALUES_TO_SWEEP, contrast))
        return FALSE;
    Inquiry before = *inquiry;
    inquiry->wanted = STATUS_FAILED;
    /* A gentler value leaves more to chance, so it must fail several times running. */
    inquiry->tries = inquiry->needed = 4;
    shrink_values(inquiry, &contrast->failing);
    inquiry->wanted = before.wanted;
    inquiry->tries = before.tries;
    inquiry->needed = before.needed;
    return confirm_measure(inquiry, contrast, NULL) && verify(inquiry, contrast);
}

/* With a `changed` condition, only the factors that it still has are suspects. */
static gboolean explain_by_chance(Inquiry *inquiry, const Condition *changed, Contrast *contrast)
{
    for (guint i = 0; i < inquiry->lab->factors->len; i++) {
        const OpenFactor *open = lab_factor_at(inquiry->lab, i);
        const char *value = changed ? condition_get(changed, open->factor->name) : NULL;
        if (!open->factor->varies_by_itself || (changed && !value))
            continue;
        /* Earlier tests that merely draw numbers change what a seed gives, so go without them. */
        g_autoptr(Condition) alone = inquiry_alone(inquiry);
        condition_set(alone, open->factor->name, value);
        if (prove_by_values(inquiry, open, alone, contrast))
            return TRUE;
        gboolean more =
            changed && (changed->setting_count > 1 || (changed->tests && changed->tests->len > 1));
        if (more && prove_by_values(inquiry, open, changed, contrast))
            return TRUE;
    }
    return FALSE;
}

static gboolean rests_on_chance(const Inquiry *inquiry, const Condition *condition)
{
    for (guint i = 0; i < condition->setting_count; i++)
        if (lab_factor(inquiry->lab, condition->settings[i].factor)->factor->varies_by_itself)
            return TRUE;
    return FALSE;
}

/* A test that rode along while another's cause was confirmed needs only its own repro checked. */
static gboolean explain_as_rider(Inquiry *inquiry, Contrast *contrast)
{
    for (guint i = 0; i < inquiry->survey->leads->len; i++) {
        const Lead *lead = inquiry->survey->leads->pdata[i];
        const Tally *tallies = g_hash_table_lookup(lead->tallies, GUINT_TO_POINTER(inquiry->test));
        g_autoptr(Condition) changed = tallies ? lead_for(inquiry, lead) : NULL;
        if (!changed || tallies[0].passed > 0 || tallies[1].failed > 0)
            continue;
        inquiry->wanted = lead->changed_fails ? STATUS_FAILED : STATUS_PASSED;
        if (shrink_needless(inquiry, &changed))
            continue;
        set_sides(inquiry, changed, contrast);
        contrast->failing_tally = tallies[0];
        contrast->passing_tally = tallies[1];
        if (verify(inquiry, contrast) && contrast->passing_tally.failed == 0)
            return TRUE;
    }
    return FALSE;
}

/* Leaves the smallest condition that it got to in `closest`. */
static gboolean explain_sample(Inquiry *inquiry, const Trial *sample, const GArray *others,
                               Contrast *contrast, Condition **closest)
{
    g_autoptr(Condition) changed = inquiry->calibrated ? NULL : follow_leads(inquiry, sample);
    if (!changed && !(changed = shrink_restage(inquiry, sample, RESTAGING_ROUNDS)))
        return FALSE;
    shrink_condition(inquiry, &changed);
    shrink_needless(inquiry, &changed);
    if (inquiry->wanted == STATUS_FAILED) {
        g_clear_pointer(closest, condition_free);
        *closest = condition_copy(changed);
    }
    if (rests_on_chance(inquiry, changed))
        return explain_by_chance(inquiry, changed, contrast);
    /* After a failed attempt, a gentler value may be what let it down. */
    if (others)
        shrink_values(inquiry, &changed);
    return prove(inquiry, &changed, others, contrast);
}

static gboolean explain(Inquiry *inquiry, const GArray *others, Contrast *contrast,
                        Condition **closest)
{
    g_autoptr(GArray) nobody = g_array_new(FALSE, FALSE, sizeof(TestIndex));
    gboolean chance_tried = FALSE;
    for (guint attempt = 0; attempt < ATTEMPTS && !inquiry_is_spent(inquiry); attempt++) {
        if (!chance_tried && inquiry->alone.failed > 0 && inquiry->alone.passed > 0) {
            chance_tried = TRUE;
            if (explain_by_chance(inquiry, NULL, contrast))
                return TRUE;
            inquiry_measure_alone(inquiry, TRIALS_FOR_A_RATE);
            inquiry->wanted =
                tally_failure_rate(inquiry->alone) > 0.7 ? STATUS_PASSED : STATUS_FAILED;
        }
        const Trial *sample = sample_showing(inquiry, inquiry->wanted, attempt);
        const GArray *sharing = attempt > 1 ? NULL : attempt == 0 && others ? others : nobody;
        if (sample && explain_sample(inquiry, sample, sharing, contrast, closest))
            return TRUE;
        /* The quick assumptions did not hold: that forks are faithful, and that results repeat. */
        inquiry->may_fork &= attempt == 0;
        inquiry->calibrated = TRUE;
        inquiry_measure_alone(inquiry, TRIALS_FOR_A_RATE);
    }
    return FALSE;
}

/* Gives a test with no known cause the best repro that there is. */
static void find_any_repro(Inquiry *inquiry, const Condition *closest, Contrast *shown)
{
    contrast_clear(shown);
    const Trial *sample = sample_showing(inquiry, STATUS_FAILED, 0);
    if (inquiry->alone.failed > 0) {
        shown->failing = inquiry_alone(inquiry);
        shown->failing_tally = inquiry->alone;
    } else if (closest || sample) {
        shown->failing = condition_copy(closest ? closest : sample->condition);
        if (closest)
            shown->failing_tally = inquiry_measure(inquiry, closest, TRIALS_FOR_A_RATE);
    }
    if (shown->failing_tally.failed > 0) {
        confirm_repro(inquiry, shown);
    } else if (shown->failing && !inquiry->failed_without_company) {
        g_autoptr(GArray) trials = trials_new();
        inquiry_add_trial(inquiry, trials, shown->failing)->alone = TRUE;
        g_free(inquiry_run(inquiry, trials));
    }
}

static Verdict verdict_without_cause(const Inquiry *inquiry, const Contrast *shown)
{
    Tally surveyed = survey_tally(inquiry->survey, inquiry->test);
    if (shown->repro && inquiry->failure->kind == FAILURE_CRASH)
        return VERDICT_HOST_CRASH;
    return surveyed.passed + inquiry->alone.passed == 0 && inquiry->alone.failed > 0
               ? VERDICT_CONSISTENTLY_FAILS
               : VERDICT_INCONCLUSIVE;
}

/* For a test that failed in every one of many runs, one trial alone is both the check and the
 * repro. */
static gboolean fails_alone_too(Inquiry *inquiry, Contrast *shown)
{
    Tally surveyed = survey_tally(inquiry->survey, inquiry->test);
    if (surveyed.passed > 0 || surveyed.failed < 10)
        return FALSE;
    contrast_clear(shown);
    shown->failing = inquiry_alone(inquiry);
    shown->failing_tally = surveyed;
    return confirm_repro(inquiry, shown) && inquiry->alone.passed == 0;
}

Diagnosis *diagnose(Survey *survey, TestIndex test, const Failure *expected, const GArray *others,
                    const char **doubt)
{
    g_auto(Inquiry) inquiry = {0};
    inquiry_init(&inquiry, survey, test, failure_to_explain(survey, test, expected));
    g_auto(Contrast) contrast = {0};
    *doubt = NULL;
    if (!inquiry.failure)
        return conclude_without_cause(&inquiry,
                                      inquiry.lab->stopped || !survey_varied(survey, NULL, test)
                                          ? VERDICT_INCONCLUSIVE
                                          : VERDICT_NOT_REPRODUCED,
                                      &contrast);
    if (explain_as_rider(&inquiry, &contrast))
        return conclude_cause(&inquiry, &contrast);

    if (!fails_alone_too(&inquiry, &contrast)) {
        meet_alone(&inquiry);
        g_autoptr(Condition) closest = NULL;
        gboolean hangs = inquiry.failure->kind == FAILURE_TIMEOUT && !inquiry.alone.passed &&
                         !sample_showing(&inquiry, STATUS_PASSED, 0);
        if (!hangs && explain(&inquiry, others, &contrast, &closest))
            return conclude_cause(&inquiry, &contrast);
        if (!inquiry.our_fault)
            find_any_repro(&inquiry, closest, &contrast);
    }
    if (inquiry.our_fault)
        *doubt = "it fails when jostle rewrites the source, even with no delay, so that says "
                 "nothing of the test";
    else if (!inquiry.failed_without_company && !inquiry.lab->stopped)
        *doubt = "it failed only while other trials ran beside it, and never alone";
    return conclude_without_cause(&inquiry, verdict_without_cause(&inquiry, &contrast), &contrast);
}

static gboolean differ_in_kind(const Failure *a, const Failure *b)
{
    return !g_str_equal(a->type, b->type) || !g_str_equal(a->place, b->place);
}

static gboolean name_same_cause(gconstpointer a, gconstpointer b)
{
    const Diagnosis *first = a, *second = b;
    gboolean by_tests = first->verdict == VERDICT_ORDER;
    return g_str_equal(first->id, second->id) && first->verdict == second->verdict &&
           (!by_tests || g_str_equal(first->culprits->pdata[0], second->culprits->pdata[0]));
}

void diagnose_other_failures(Survey *survey, TestIndex test, const GArray *others,
                             GPtrArray *diagnoses)
{
    const Diagnosis *first = diagnoses->pdata[diagnoses->len - 1];
    if (first->verdict >= VERDICT_HOST_CRASH || first->natural)
        return;
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (guint i = 0; i < survey->samples->len && seen->len < MOST_FAILURES; i++) {
        const Outcome *outcome = run_find(survey_sample(survey, i)->run, test);
        gboolean novel = outcome && outcome->failure;
        for (guint s = 0; novel && s < seen->len; s++)
            novel = differ_in_kind(outcome->failure, seen->pdata[s]);
        if (!novel)
            continue;
        g_ptr_array_add(seen, outcome->failure);
        if (seen->len == 1)
            continue;

        g_auto(Inquiry) inquiry = {0};
        inquiry_init(&inquiry, survey, test, outcome->failure);
        meet_alone(&inquiry);
        if (inquiry.alone.passed < 2)
            return;
        g_auto(Contrast) contrast = {0};
        g_autoptr(Condition) closest = NULL;
        if (!explain_sample(&inquiry, survey_sample(survey, i), others, &contrast, &closest))
            continue;
        g_autoptr(Diagnosis) further = conclude_cause(&inquiry, &contrast);
        if (!g_ptr_array_find_with_equal_func(diagnoses, further, name_same_cause, NULL))
            g_ptr_array_add(diagnoses, g_steal_pointer(&further));
    }
}
