/* A lab whose suite has one planted flaw, and answers at once. */
#pragma once

#include "search/search.h"

typedef enum {
    PLANT_POLLUTER,
    PLANT_TWO_POLLUTERS, /* which work only together */
    PLANT_HALF_TIME_POLLUTER,
    PLANT_HIDDEN_POLLUTER, /* a cleaner undoes it */
    PLANT_NOISY_POLLUTER,  /* the victim also fails by itself, one time in ten */
    PLANT_STATE_SETTER,
    PLANT_ZONE,
    PLANT_HOME_ZONE, /* fails in the machine's own zone */
    PLANT_POLLUTER_IN_A_ZONE,
    PLANT_SEED,
    PLANT_NO_CAUSE, /* fails at random, at some rate */
    PLANT_BROKEN,
    PLANT_NOTHING,
    PLANT_COUNT,
} Plant;

typedef struct {
    Lab lab;
    Findings *findings;
    GRand *random;
    Plant plant;
    guint size;
    TestIndex victim, culprit, second;
    double rate;
    guint32 server_seed; /* what every fork inherits */
    Failure *failure;
} Simulation;

static char *pick_seed(G_GNUC_UNUSED gpointer state, G_GNUC_UNUSED guint index, guint32 seed)
{
    return g_strdup_printf("%u", seed);
}

static char *describe_value(G_GNUC_UNUSED gpointer state, const char *value)
{
    return g_strdup(value);
}

static const Factor seed_factor = {"seed", VERDICT_RANDOMNESS, .varies_by_itself = TRUE,
                                   .pick = pick_seed, .describe = describe_value};
/* Nothing depends on it, and no fork can apply it. */
static const Factor idle_factor = {"idle", VERDICT_TIMING, .pick = pick_seed,
                                   .describe = describe_value};

static gboolean in_far_zone(const Condition *condition)
{
    const char *zone = condition_get(condition, "timezone");
    return zone && g_str_has_prefix(zone, "Pacific/");
}

/* `culprit` and `second` are when those tests last ran, counted from 1, or 0. */
static gboolean victim_fails(Simulation *suite, const Trial *trial, guint culprit, guint second)
{
    const char *pinned = condition_get(trial->condition, "seed");
    guint32 seed = pinned          ? (guint32)g_ascii_strtoull(pinned, NULL, 10)
                   : trial->forked ? suite->server_seed
                                   : g_rand_int(suite->random);
    double chance = g_rand_double(suite->random);
    switch (suite->plant) {
    case PLANT_POLLUTER:
        return culprit > 0;
    case PLANT_TWO_POLLUTERS:
        return culprit && second;
    case PLANT_HALF_TIME_POLLUTER:
        return culprit && chance < 0.5;
    case PLANT_HIDDEN_POLLUTER:
        return culprit > second;
    case PLANT_NOISY_POLLUTER:
        return culprit || chance < 0.1;
    case PLANT_STATE_SETTER:
        return !culprit;
    case PLANT_ZONE:
        return in_far_zone(trial->condition);
    case PLANT_HOME_ZONE:
        return !in_far_zone(trial->condition);
    case PLANT_POLLUTER_IN_A_ZONE:
        return culprit && in_far_zone(trial->condition);
    case PLANT_SEED:
        return seed_derive(seed, 1) < suite->rate * G_MAXUINT32;
    case PLANT_NO_CAUSE:
        return chance < suite->rate;
    default:
        return suite->plant == PLANT_BROKEN;
    }
}

static void simulate(Lab *lab, Trial *trials, guint count, TrialDone done, gpointer data)
{
    Simulation *suite = (Simulation *)lab;
    for (guint index = 0; index < count; index++) {
        Trial *trial = &trials[index];
        const GArray *tests = trial->condition->tests;
        trial->forked = trial->may_fork && lab_fork_honours(lab, trial->condition);
        trial->run = run_new();
        guint culprit = 0, second = 0;
        for (guint i = 0; i < (tests ? tests->len : suite->size); i++) {
            TestIndex test = tests ? condition_test(trial->condition, i) : i;
            gboolean fails = test == suite->victim && victim_fails(suite, trial, culprit, second);
            run_add(trial->run, test, fails ? STATUS_FAILED : STATUS_PASSED, 1,
                    fails ? failure_ref(suite->failure) : NULL);
            culprit = test == suite->culprit ? i + 1 : culprit;
            second = test == suite->second ? i + 1 : second;
        }
        lab->trials++;
        if (done)
            done(trial, index, data);
    }
}

static char *any_repro(G_GNUC_UNUSED Lab *lab, G_GNUC_UNUSED const Condition *condition,
                       G_GNUC_UNUSED TestIndex test, G_GNUC_UNUSED guint runs)
{
    return g_strdup("repro");
}

static void simulation_init(Simulation *suite, Plant plant, guint size, guint32 seed)
{
    *suite = (Simulation){.findings = findings_new("hunt"), .plant = plant, .size = size};
    GRand *random = suite->random = g_rand_new_with_seed(seed);
    suite->findings->base_seed = g_rand_int(random);
    suite->server_seed = g_rand_int(random);
    suite->rate = g_rand_double_range(random, 0.05, 0.95);
    suite->failure = failure_new(FAILURE_ERROR, "AssertionError", "planted", NULL);
    suite->victim = g_rand_int_range(random, 0, (int)size);
    suite->culprit = (suite->victim + g_rand_int_range(random, 1, (int)size)) % size;
    do
        suite->second = g_rand_int_range(random, 0, (int)size);
    while (suite->second == suite->victim || suite->second == suite->culprit);

    guint per_file = g_rand_int_range(random, 3, 60);
    for (guint i = 0; i < size; i++) {
        g_autofree char *id = g_strdup_printf("tests/test_%u.py::test_%u", i / per_file, i);
        test_table_add(suite->findings->tests, id);
    }
    suite->lab = (Lab){.tests = suite->findings->tests,
                       .abilities = CAN_SELECT | CAN_ORDER | CAN_WARM,
                       .factors = g_array_new(FALSE, FALSE, sizeof(OpenFactor)),
                       .not_tested = g_ptr_array_new(),
                       .resets = TRUE,
                       .run = simulate,
                       .replay_repro = any_repro};
    OpenFactor factors[] = {
        {factor_find("order")}, {factor_find("timezone")}, {&seed_factor}, {&idle_factor}};
    g_array_append_vals(suite->lab.factors, factors, G_N_ELEMENTS(factors));
}

static void simulation_clear(Simulation *suite)
{
    findings_free(suite->findings);
    g_rand_free(suite->random);
    failure_unref(suite->failure);
    g_array_unref(suite->lab.factors);
    g_ptr_array_unref(suite->lab.not_tested);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Simulation, simulation_clear)

/* NULL if a hunt found nothing. */
static const Diagnosis *simulation_search(Simulation *suite, gboolean hunt)
{
    g_auto(Trial) plain = {condition_new()};
    simulate(&suite->lab, &plain, 1, NULL, NULL);
    Search search = {&suite->lab, plain.run, suite->findings, DEFAULT_HUNT_RUNS, DEFAULT_MAX_RUNS};
    if (hunt)
        search_hunt(&search);
    else
        search_investigate(&search, suite->victim, NULL);
    return suite->findings->diagnoses->len ? suite->findings->diagnoses->pdata[0] : NULL;
}
