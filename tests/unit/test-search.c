#include "simulation.h"

#define SUITES_PER_PLANT 800

static const char *const plant_names[PLANT_COUNT] = {"polluter",
                                                     "two polluters",
                                                     "half-time polluter",
                                                     "hidden polluter",
                                                     "noisy polluter",
                                                     "state-setter",
                                                     "zone",
                                                     "home zone",
                                                     "polluter in a zone",
                                                     "seed",
                                                     "no cause",
                                                     "broken",
                                                     "nothing"};

static gboolean blames(const Simulation *suite, const Diagnosis *diagnosis, TestIndex test)
{
    return g_ptr_array_find_with_equal_func(
        diagnosis->culprits, test_table_id(suite->lab.tests, test), g_str_equal, NULL);
}

static gboolean is_right(const Simulation *suite, const Diagnosis *diagnosis)
{
    gboolean order =
        diagnosis->verdict == VERDICT_ORDER && blames(suite, diagnosis, suite->culprit);
    guint culprits = diagnosis->culprits->len;
    gboolean single = diagnosis->also->len == 0;
    switch (suite->plant) {
    case PLANT_TWO_POLLUTERS:
        return order && single && culprits == 2 && blames(suite, diagnosis, suite->second);
    case PLANT_ZONE:
        return diagnosis->verdict == VERDICT_TIME_ZONE && single &&
               g_str_has_prefix(diagnosis->culprits->pdata[0], "Pacific/");
    case PLANT_HOME_ZONE:
        return diagnosis->verdict == VERDICT_TIME_ZONE && single;
    case PLANT_POLLUTER_IN_A_ZONE:
        return order && culprits == 2 && diagnosis->also->len == 1 &&
               g_str_equal(diagnosis->also->pdata[0], "TimeZoneDependent");
    case PLANT_SEED:
        return diagnosis->verdict == VERDICT_RANDOMNESS && single;
    case PLANT_NO_CAUSE:
        return diagnosis->verdict == VERDICT_INCONCLUSIVE;
    case PLANT_BROKEN:
        return diagnosis->verdict == VERDICT_CONSISTENTLY_FAILS;
    case PLANT_NOTHING:
        return diagnosis->verdict == VERDICT_NOT_REPRODUCED;
    default:
        return order && single && culprits == 1;
    }
}

typedef struct {
    guint right, named, wrong, trials, diagnosed, most_trials;
} Score;

static Score score_plant(Plant plant, guint suites, guint least_size, guint most_size)
{
    Score score = {0};
    for (guint i = 0; i < suites; i++) {
        guint32 seed = plant * 100000 + i;
        g_auto(Simulation) suite = {0};
        simulation_init(&suite, plant,
                        least_size + seed_derive(seed, 1) % (most_size - least_size + 1), seed);
        const Diagnosis *diagnosis = simulation_search(&suite, i % 2);
        gboolean right = diagnosis ? is_right(&suite, diagnosis) : plant == PLANT_NOTHING;
        score.right += right;
        if (!diagnosis)
            continue;
        gboolean named = diagnosis->verdict < VERDICT_HOST_CRASH;
        score.named += named;
        score.wrong += named && !right;
        score.diagnosed++;
        score.trials += diagnosis->trials;
        score.most_trials = MAX(score.most_trials, diagnosis->trials);
        if (named) {
            g_assert_nonnull(diagnosis->repro);
            g_assert_cmpfloat(diagnosis->confidence, >, 0.97);
        }
        if (named && !right)
            g_test_message("wrong, with seed %u: %s", seed, diagnosis->summary);
    }
    g_test_message("%-19s right %4u, wrong %2u of %4u; trials: mean %3u, most %3u",
                   plant_names[plant], score.right, score.wrong, suites,
                   score.trials / MAX(score.diagnosed, 1), score.most_trials);
    return score;
}

static void named_causes_are_rarely_wrong(void)
{
    Score all = {0};
    for (Plant plant = 0; plant < PLANT_COUNT; plant++) {
        Score score = score_plant(plant, SUITES_PER_PLANT, 4, 60);
        all.named += score.named;
        all.wrong += score.wrong;
        g_assert_cmpuint(score.wrong * 100, <, SUITES_PER_PLANT);
        g_assert_cmpuint(score.right * 100, >=, SUITES_PER_PLANT * 90);
    }
    g_test_message("%u of %u named causes are wrong", all.wrong, all.named);
    g_assert_cmpuint(all.wrong * 100, <, all.named);
}

static void deterministic_causes_take_at_most_50_trials(void)
{
    static const Plant plants[] = {PLANT_POLLUTER,     PLANT_TWO_POLLUTERS, PLANT_HIDDEN_POLLUTER,
                                   PLANT_STATE_SETTER, PLANT_ZONE,          PLANT_HOME_ZONE};
    for (gsize i = 0; i < G_N_ELEMENTS(plants); i++) {
        Score score = score_plant(plants[i], 30, 1000, 1000);
        /* Twenty orders do not always get a polluter past its cleaner. */
        g_assert_cmpuint(score.right, >=, plants[i] == PLANT_HIDDEN_POLLUTER ? 27 : 30);
        g_assert_cmpuint(score.wrong, ==, 0);
        g_assert_cmpuint(score.most_trials, <=, 50);
    }
}

static void half_time_polluter_is_named_among_1000(void)
{
    Score score = score_plant(PLANT_HALF_TIME_POLLUTER, 100, 1000, 1000);
    g_assert_cmpuint(score.right, >=, 90);
}

/* Where the runner takes no order, subsets alone must do. */
static void state_setter_is_found_by_subsets(void)
{
    guint found = 0;
    for (guint32 seed = 0; seed < 200; seed++) {
        g_auto(Simulation) suite = {0};
        simulation_init(&suite, PLANT_STATE_SETTER, 40, seed);
        suite.lab.abilities = CAN_SELECT;
        suite.culprit = 0;
        suite.victim = MAX(suite.victim, 1);
        const Diagnosis *diagnosis = simulation_search(&suite, TRUE);
        found += diagnosis && is_right(&suite, diagnosis);
    }
    g_assert_cmpuint(found, >=, 185);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/search/rarely-wrong", named_causes_are_rarely_wrong);
    g_test_add_func("/search/50-trials", deterministic_causes_take_at_most_50_trials);
    g_test_add_func("/search/half-time", half_time_polluter_is_named_among_1000);
    g_test_add_func("/search/subsets", state_setter_is_found_by_subsets);
    return g_test_run();
}
