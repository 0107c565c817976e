#include "results/results.h"

/* The samples are small runs in each format, with one failure. */
static void each_sample(void (*check)(const char *name, const char *text, gsize length))
{
    const char *folder = "tests/fixtures/results";
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_assert_nonnull(listing);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *text = NULL;
        gsize length = 0;
        g_assert_true(g_file_get_contents(path, &text, &length, NULL));
        check(name, text, length);
    }
}

/* From a copy with nothing after it, so that the sanitizers see any read past the end. */
static Run *read_copy(const char *name, const char *text, gsize length, TestTable *tests)
{
    g_autofree char *copy = g_memdup2(text, length);
    Run *run = run_new();
    gboolean read = results_read_text(name, copy, length, tests, run, NULL);
    g_assert_cmpint(read, ==, run->parsed);
    g_assert_true(read || (run->outcomes->len == 0 && !run->problem));
    for (guint i = 0; i < run->outcomes->len; i++)
        g_assert_true(g_utf8_validate(test_table_id(tests, run_outcome(run, i)->test), -1, NULL));
    return run;
}

static void check_every_cut(const char *name, const char *text, gsize length)
{
    g_autoptr(TestTable) tests = test_table_new();
    for (gsize cut = 0; cut <= length; cut++) {
        g_autoptr(Run) run = read_copy(name, text, cut, tests);
        if (run->parsed && !run->problem && run->outcomes->len != 3)
            g_error("%s, cut to %zu bytes, passes for whole", name, cut);
        g_assert_cmpuint(run_count(run, STATUS_PASSED), <=, 1);
    }
}

static void a_cut_off_file_never_passes_for_whole(void)
{
    each_sample(check_every_cut);
}

static void check_mutations(const char *name, const char *text, gsize length)
{
    static const char telling[] = "<>/\"'&#;[]{}\\\n !-:,0\xFF";
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    for (int round = 0; round < (g_test_thorough() ? 30000 : 300); round++) {
        g_autoptr(TestTable) tests = test_table_new();
        g_autoptr(GString) changed = g_string_new_len(text, (gssize)length);
        for (int edit = 0; edit < 3; edit++) {
            int at = g_rand_int_range(chance, 0, (int)changed->len - 4);
            g_string_erase(changed, at, g_rand_int_range(chance, 0, 4));
            g_string_insert_c(changed, at, telling[g_rand_int_range(chance, 0, sizeof telling)]);
        }
        run_free(read_copy(name, changed->str, changed->len, tests));
    }
}

static void damage_anywhere_does_no_harm(void)
{
    each_sample(check_mutations);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/results/cut-off", a_cut_off_file_never_passes_for_whole);
    g_test_add_func("/results/damage", damage_anywhere_does_no_harm);
    return g_test_run();
}
