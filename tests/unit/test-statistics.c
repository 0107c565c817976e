#include "verdict/statistics.h"

static void wilson_matches_published_values(void)
{
    double interval[2];
    wilson_interval((Tally){4, 1}, interval);
    g_assert_cmpfloat_with_epsilon(interval[0], 0.0362, 1e-4);
    g_assert_cmpfloat_with_epsilon(interval[1], 0.6245, 1e-4);
    wilson_interval((Tally){10, 0}, interval);
    g_assert_cmpfloat(interval[0], ==, 0);
    g_assert_cmpfloat_with_epsilon(interval[1], 0.2775, 1e-4);
    wilson_interval((Tally){0, 0}, interval);
    g_assert_cmpfloat(interval[1], ==, 1);
}

static void fisher_matches_the_tea_tasting_table(void)
{
    g_assert_cmpfloat_with_epsilon(fisher_p_value((Tally){0, 4}, (Tally){4, 0}), 1. / 70, 1e-9);
    g_assert_cmpfloat_with_epsilon(fisher_p_value((Tally){1, 3}, (Tally){3, 1}), 17. / 70, 1e-9);
    g_assert_cmpfloat_with_epsilon(fisher_p_value((Tally){4, 0}, (Tally){0, 4}), 1, 1e-9);
}

static void trial_counts_and_hidden_rates_agree(void)
{
    g_assert_cmpuint(trials_to_see(1, 0.01), ==, 1);
    g_assert_cmpuint(trials_to_see(0.5, 0.01), ==, 7);
    g_assert_cmpuint(trials_to_see(0.1, 0.05), ==, 29);
    g_assert_cmpfloat_with_epsilon(rate_that_could_hide(29), 0.098, 1e-3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/statistics/wilson", wilson_matches_published_values);
    g_test_add_func("/statistics/fisher", fisher_matches_the_tea_tasting_table);
    g_test_add_func("/statistics/trials", trial_counts_and_hidden_rates_agree);
    return g_test_run();
}
