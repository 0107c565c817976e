#include "source/classify.h"
#include "source/glob.h"
#include "source/parallel.h"
#include "source/parse.h"
#include "source/walk.h"
#include "system/files.h"

#include <unistd.h>

#define WORDS(...) ((char *const[]){__VA_ARGS__, NULL})

static void test_every_language_parses(void)
{
    static const char *const samples[][2] = {
        {"a.jsx", "const a = <b/>;"}, {"a.mts", "let a = <T>b;"},     {"a.tsx", "let a: T = <b/>;"},
        {"a.py", "def a(): pass\n"},  {"a.cs", "class A { int b; }"}, {"a.go", "package a\n"},
        {"A.java", "class A {}"},     {"a.rb", "def a; end"},         {"a.rs", "fn a() {}"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
        const Language *language = language_of(samples[i][0]);
        g_assert_cmpint(language->id, ==, i);
        g_autoptr(TSTree) tree = source_parse(language, samples[i][1], strlen(samples[i][1]), NULL);
        g_assert_false(ts_node_has_error(ts_tree_root_node(tree)));
    }
    g_assert_null(language_of("notes.txt"));
    g_assert_null(source_parse(language_of("a.py"), "a\0b", 3, NULL));
}

static gboolean matches(const char *pattern, const char *path)
{
    g_autoptr(Glob) glob = glob_new(pattern);
    return glob_matches(glob, path);
}

static void test_globs(void)
{
    g_assert_true(matches("**/*.js", "a.js"));
    g_assert_true(matches("a/**/b/*.[jt]s", "a/b/c/b/d.ts"));
    g_assert_true(matches("a/**", "a/b/c"));
    g_assert_false(matches("a/**", "a"));
    g_assert_false(matches("*.js", "a/b.js"));
    g_assert_false(matches("a/**/b", "a/b/c"));
}

static void test_test_files(void)
{
    for (char *const *path = WORDS("tests/a.py", "a/b.spec.ts", "a_test.go", "test_a.py", "test.js",
                                   "App.Tests/A.cs", "src/test/java/A.java");
         *path; path++)
        g_assert_true(source_is_test(*path));
    for (char *const *path = WORDS("contest/a.py", "latest.js", "src/attest_a.py"); *path; path++)
        g_assert_false(source_is_test(*path));
}

static void assert_walk(const char *root, char *const *patterns, char *const *excludes,
                        const char *expected)
{
    g_autoptr(GPtrArray) paths = source_walk(&(Walk){root, patterns, excludes}, NULL);
    g_ptr_array_add(paths, NULL);
    g_autofree char *joined = g_strjoinv(" ", (char **)paths->pdata);
    g_assert_cmpstr(joined, ==, expected);
}

static void test_walk(void)
{
    g_autofree char *root = g_dir_make_tmp("jostle-XXXXXX", NULL);
    for (char *const *name = WORDS("package.json", "a.js", "build/b.js", "node_modules/c.js",
                                   "src/build/d.ts", "src/e.gen.js", "src/kept.gen.js", "tmp/f.js",
                                   ".git/HEAD", "env/pyvenv.cfg", "env/g.py");
         *name; name++) {
        g_autofree char *path = g_build_filename(root, *name, NULL);
        g_assert_true(file_write_scratch(path, "", -1, NULL));
    }
    g_autofree char *ignore = g_build_filename(root, ".gitignore", NULL);
    g_assert_true(file_write_scratch(ignore, "/tmp/\r\n*.gen.js\n!kept.*\n", -1, NULL));
    g_autofree char *loop = g_build_filename(root, "src", "loop", NULL);
    g_assert_no_errno(symlink("..", loop));

    assert_walk(root, NULL, NULL, "a.js src/build/d.ts src/kept.gen.js");
    assert_walk(root, WORDS("src", "./src/"), WORDS("build"), "src/kept.gen.js");
    assert_walk(root, WORDS("**/*.{js,ts}"), WORDS("./src/*.js"), "a.js src/build/d.ts");
    assert_walk(root, WORDS("tmp", "build/*.js", "src/e.gen.js"), NULL,
                "build/b.js src/e.gen.js tmp/f.js");
    assert_walk(root, WORDS("src/build/d.ts"), WORDS("src/"), "");
    g_assert_null(source_walk(&(Walk){root, WORDS("missing")}, NULL));
    tree_remove(root);
}

static void count_call(guint index, gpointer calls)
{
    ((int *)calls)[index]++;
}

static void test_parallel(void)
{
    int calls[1000] = {0};
    parallel_for(G_N_ELEMENTS(calls), 4, count_call, calls);
    for (gsize i = 0; i < G_N_ELEMENTS(calls); i++)
        g_assert_cmpint(calls[i], ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/source/every-language-parses", test_every_language_parses);
    g_test_add_func("/source/globs", test_globs);
    g_test_add_func("/source/test-files", test_test_files);
    g_test_add_func("/source/walk", test_walk);
    g_test_add_func("/source/parallel", test_parallel);
    return g_test_run();
}
