#include "inject/marks.h"
#include "inject/rewrite.h"

#define ROUNDS 150

static const char *const javascript[] = {
    "await f();",
    "await(g)",
    "x = await a(await b(), (c))",
    "const p = f(); await p",
    "if (x) await y[0]; else await z",
    "'await \\u00e9 \xe9'",
    "/* await */",
    "return await `${await t}`",
    "for (;;) { await f() }",
    "await/**/f()",
    "f(async () => await g(), 'pause')",
    NULL,
};
static const char *const python[] = {
    "await f()",        "await(g)", "x = await a(await b(), (c))", "y = await f() ** 2; z = 1",
    "if x: await y[0]", "'await'",  "return [await v for v in w]", NULL,
};
static const char *const csharp[] = {
    "await F();",
    "await(g);",
    "var x = await A(await B()).ConfigureAwait(false);",
    "if (x) await y[0];",
    "lock (x) { F(); }",
    "return await F<int>();",
    NULL,
};

typedef struct {
    const char *path, *head, *indent, *tail;
    const char *const *statements;
} Sample;

static GString *random_source(GRand *random, const Sample *sample)
{
    const char *newline = g_rand_boolean(random) ? "\n" : "\r\n";
    GString *text = g_string_new(g_rand_boolean(random) ? "\xEF\xBB\xBF" : "");
    if (g_str_has_suffix(sample->path, ".py") && g_rand_boolean(random))
        g_string_append_printf(text, "import os  # note%s", newline);
    g_string_append_printf(text, "%s%s%s%s", sample->head, newline, sample->indent,
                           sample->statements[0]);
    gint32 choices = (gint32)g_strv_length((GStrv)sample->statements);
    for (int i = g_rand_int_range(random, 0, 8); i > 0; i--)
        g_string_append_printf(text, "%s%s%s", newline, sample->indent,
                               sample->statements[g_rand_int_range(random, 0, choices)]);
    g_string_append(text, sample->tail);
    return g_string_append(text, g_rand_boolean(random) ? newline : "");
}

static gboolean parse(SourceFile *file, DelayMode mode)
{
    g_array_set_size(file->sites, 0);
    return sites_find(file, mode, NULL);
}

static void test_round_trip(gconstpointer data)
{
    const Sample *sample = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(DelaySite));
    for (guint round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) source = random_source(random, sample);
        SourceFile file = {(char *)sample->path, language_of(sample->path), source->str,
                           source->len, .sites = sites};
        DelayPlan plan = {round, round % 3, 0, 50};
        g_assert_true(parse(&file, plan.mode));
        guint count = 0;
        g_autoptr(GBytes) injected = rewrite_file(&file, &plan, NULL, &count);
        g_assert_cmpuint(count, >, 0);

        file.text = (char *)g_bytes_get_data(injected, &file.length);
        g_assert_true(marks_are_present(file.text, file.length));
        g_autoptr(GString) restored = marks_remove(file.text, file.length, NULL);
        g_assert_cmpmem(restored->str, restored->len, source->str, source->len);
        if (round < 12)
            g_assert_true(parse(&file, MODE_LIGHT));
    }
}

static void test_damaged_marks(void)
{
    static const char *const cases[][2] = {
        {"await __jostle(900, 1)(f() /*jostle*/);", "await f();"},
        {"await __jostle(2 * (3), 1)(\n  f() /*jostle*/,\n);", "await f();"},
        {"await __jostle(9, 1)(f());", "await (f());"},
        {"await (f() /*jostle*/);", "await (f());"},
        {"await __jostle__(9, 1)(\n    f(),\n    jostle=True,\n)", "await f()"},
        {"a\n// jostle:begin\nx\n// jostle:end\nb\n", "a\nb\n"},
        {"a\n// jostle:begin\nmine\n", "a\n// jostle:begin\nmine\n"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) clean = marks_remove(cases[i][0], strlen(cases[i][0]), NULL);
        g_assert_cmpstr(clean->str, ==, cases[i][1]);
    }
}

static void test_values(void)
{
    static const char *const good[] = {"7", "7/light/off", "7/5-80",
                                       "0/hardcore/1-2@a%20b%2Bc.js:3+d/e.py:4"};
    for (gsize i = 0; i < G_N_ELEMENTS(good); i++) {
        g_auto(DelayPlan) plan = {0};
        g_assert_true(plan_parse(good[i], &plan, NULL));
        g_autofree char *again = plan_format(&plan);
        g_assert_cmpstr(again, ==, good[i]);
    }
    static const char *const bad[] = {"",   "x",      "7/wild", "7/9-1",
                                      "7@", "7@a.js", "7@a%:1", "99999999999"};
    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_auto(DelayPlan) plan = {0};
        g_assert_false(plan_parse(bad[i], &plan, NULL));
    }
}

int main(int argc, char **argv)
{
    static const Sample samples[] = {
        {"a.js", "async function f() {", "  ", "}", javascript},
        {"a.tsx", "const f = async <T,>(a: T) => {", "\t", "} // end", javascript},
        {"a.py", "async def f():", "    ", "", python},
        {"a.cs", "class A { async Task<int> F() {", "  ", "} }", csharp},
    };
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *name = g_strconcat("/marks/round-trip/", samples[i].path, NULL);
        g_test_add_data_func(name, &samples[i], test_round_trip);
    }
    g_test_add_func("/marks/damaged", test_damaged_marks);
    g_test_add_func("/plan/values", test_values);
    return g_test_run();
}
