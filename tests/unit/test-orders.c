#include "search/orders.h"

static GArray *add_tests(TestTable *table, const char *pattern, guint files, guint per_file)
{
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(TestIndex));
    for (guint i = 0; i < files * per_file; i++) {
        g_autofree char *id = g_strdup_printf(pattern, i / per_file, i % per_file);
        TestIndex test = test_table_add(table, id);
        g_array_append_val(tests, test);
    }
    return tests;
}

static void every_test_comes_directly_before_every_other(void)
{
    for (guint count = 2; count <= 13; count++) {
        g_autoptr(TestTable) table = test_table_new();
        g_autoptr(GArray) tests = add_tests(table, "t%u.py::test[a::b > %u]", 1, count);
        g_autofree gboolean *adjacent = g_new0(gboolean, count * count);
        for (guint index = 1; index <= count + count % 2; index++) {
            g_autoptr(GArray) order = order_design(table, tests, index, 7);
            for (guint i = 1; i < count; i++)
                adjacent[g_array_index(order, TestIndex, i - 1) * count +
                         g_array_index(order, TestIndex, i)] = TRUE;
        }
        for (guint pair = 0; pair < count * count; pair++)
            g_assert_cmpint(adjacent[pair], ==, pair / count != pair % count);
    }
}

static void suites_stay_together_and_nothing_is_lost(void)
{
    static const char *const patterns[] = {"tests/t%u.py::test_%u", "t.py::Class%u::test_%u",
                                           "a.test.js::suite %u > title %u", "pkg%u/t%u.py::test"};
    for (gsize p = 0; p < G_N_ELEMENTS(patterns); p++) {
        g_autoptr(TestTable) table = test_table_new();
        g_autoptr(GArray) tests = add_tests(table, patterns[p], 5, 4);
        for (guint index = 0; index < 8; index++) {
            g_autoptr(GArray) order = order_design(table, tests, index, 1);
            guint32 seen = 0;
            for (guint i = 0; i < order->len; i++) {
                TestIndex test = g_array_index(order, TestIndex, i);
                seen |= 1U << test;
                g_assert_cmpuint(test / 4, ==, g_array_index(order, TestIndex, i - i % 4) / 4);
                g_assert_true(index > 0 || test == 19 - i);
            }
            g_assert_cmpuint(order->len, ==, 20);
            g_assert_cmphex(seen, ==, (1U << 20) - 1);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/orders/adjacent-pairs", every_test_comes_directly_before_every_other);
    g_test_add_func("/orders/suites", suites_stay_together_and_nothing_is_lost);
    return g_test_run();
}
