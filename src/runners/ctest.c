/* CTest, followed through what it prints. Tests are chosen by the numbers that it gives them,
 * because its regular expressions are limited in size. */
#include "runners/direct.h"
#include "runners/suite.h"
#include "system/files.h"
#include "system/text.h"

#define TEST_LINE                                                                                  \
    "^\\s*(?:Start\\s+(\\d+): (.+)|\\d+/\\d+ Test\\s+#(\\d+): .+? \\.*(?:\\*\\*\\*|\\s+)"          \
    "(Passed|Failed|Skipped|Not Run|Timeout|Exception)(.*?)\\s*([\\d.]+) sec)$"

static char *propose(const char *project)
{
    if (file_exists_in(project, "CTestTestfile.cmake"))
        return g_strdup("ctest");
    return file_exists_in(project, "build/CTestTestfile.cmake") ? g_strdup("ctest --test-dir build")
                                                                : NULL;
}

/* As in its JUnit, where the name is the class too. */
static char *id_of(const char *name)
{
    return g_strjoin("::", name, name, NULL);
}

static char *name_of(Suite *suite, TestIndex test)
{
    const char *id = test_table_id(suite->tests, test);
    return g_strndup(id, (MAX(strlen(id), 2) - 2) / 2);
}

static void close_suite(Suite *suite)
{
    g_hash_table_unref(suite->state);
}

/* The state has each test's number by its name, if the command is CTest's own. */
static gboolean open_suite(Suite *suite, GError **error)
{
    if (direct_position(suite, "ctest") < 0 || json_object_get(suite->options, "watching"))
        return TRUE;
    g_autoptr(Launch) launch = launch_new(suite->argv, NULL, NULL);
    direct_add_arguments(suite, launch, (char *[]){"-N", NULL});
    g_autofree char *listing = suite->build(suite, launch, error);
    if (!listing)
        return FALSE;
    suite->state = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) parts = g_regex_split_simple("^\\s*Test\\s+#(\\d+): (.*?)(?: \\(Disabled\\))?$",
                                               listing, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    for (guint i = 0, count = g_strv_length(parts); i + 2 < count; i += 3)
        g_hash_table_insert(suite->state, g_strdup(parts[i + 2]), g_strdup(parts[i + 1]));
    return TRUE;
}

static char *pattern_of(Suite *suite, const Condition *condition)
{
    GString *pattern = g_string_new("^(");
    for (guint i = 0; i < condition->tests->len; i++) {
        g_autofree char *name = name_of(suite, condition_test(condition, i));
        g_autofree char *escaped = g_regex_escape_string(name, -1);
        g_string_append_printf(pattern, "%s%s", i ? "|" : "", escaped);
    }
    return g_string_free(g_string_append(pattern, ")$"), FALSE);
}

/* A range that holds no test, and then each number. */
static char *numbers_of(Suite *suite, const Condition *condition)
{
    GString *numbers = g_string_new("0,0,1");
    for (guint i = 0; i < condition->tests->len; i++) {
        g_autofree char *name = name_of(suite, condition_test(condition, i));
        const char *number = g_hash_table_lookup(suite->state, name);
        g_string_append_printf(numbers, ",%s", number ? number : "0");
    }
    return g_string_free(numbers, FALSE);
}

static void append_arguments(GString *line, Suite *suite, const Condition *condition,
                             gboolean by_number)
{
    if (condition_workers(condition))
        g_string_append_printf(line, " -j %u", condition_workers(condition));
    if (!condition->tests)
        return;
    g_autofree char *choice = (by_number ? numbers_of : pattern_of)(suite, condition);
    shell_append(line, by_number ? "-I" : "-R");
    shell_append(line, choice);
}

/* The user's words without those that retry or stop early. CTest refuses to have them overruled. */
static GString *measuring_line(const Suite *suite)
{
    int position = direct_position(suite, "ctest");
    GString *line = direct_line(suite, position);
    for (char **word = suite->words + position + 1; *word; word++) {
        if (g_str_equal(*word, "--repeat") && word[1])
            word++;
        else if (!g_str_equal(*word, "--stop-on-failure"))
            shell_append(line, *word);
    }
    return line;
}

static gboolean prepare(Suite *suite, Attempt *attempt, GError **error)
{
    Launch *launch = attempt->launch;
    if (attempt->watch_only)
        return TRUE;
    gboolean direct = direct_position(suite, "ctest") >= 0;
    g_autoptr(GString) line = direct ? measuring_line(suite) : g_string_new(NULL);
    append_arguments(line, suite, attempt->condition, suite->state != NULL);
    g_auto(GStrv) argv = NULL;
    if (direct && g_shell_parse_argv(line->str, NULL, &argv, error))
        launch_set_argv(launch, argv);
    if (direct)
        return argv != NULL;
    launch_setenv(launch, "JOSTLE_CTEST_ARGUMENTS", line->str);
    /* For the `test` target of CMake's makefiles, which calls CTest by its full path. */
    g_string_replace(line, "$", "$$", 0);
    if (direct_mentions(suite, "ctest.*\\$\\(ARGS\\)"))
        launch_append_env(launch, "ARGS", line->str, " ");
    return direct_install_shim(launch, "ctest", "runners/ctest/shim.sh", error);
}

typedef struct {
    Suite *suite;
    Run *run;
    GHashTable *running; /* number -> position in the outcomes */
    float now_ms;        /* a test starts when another ends, so the durations make a clock */
} Progress;

static void start_test(Progress *progress, const char *number, const char *name)
{
    g_autofree char *id = id_of(name);
    g_hash_table_insert(progress->running, g_strdup(number),
                        GUINT_TO_POINTER(progress->run->outcomes->len));
    run_add(progress->run, test_table_add(progress->suite->tests, id), STATUS_ABSENT, 0, NULL)
        ->start_ms = progress->now_ms += 0.01F;
    progress->run->parallel |= g_hash_table_size(progress->running) > 1;
    progress->run->parsed = TRUE;
}

/* `fields` holds the number, the verdict, its detail and the seconds. */
static void end_test(Progress *progress, char *const *fields)
{
    gpointer position = NULL;
    if (!g_hash_table_lookup_extended(progress->running, fields[0], NULL, &position))
        return;
    g_hash_table_remove(progress->running, fields[0]);
    Outcome *outcome = run_outcome(progress->run, GPOINTER_TO_UINT(position));
    outcome->duration_ms = MAX(1000 * (float)g_ascii_strtod(fields[3], NULL), 1);
    progress->now_ms = MAX(progress->now_ms, outcome->start_ms + outcome->duration_ms);
    gboolean not_run = g_str_equal(fields[1], "Not Run");
    outcome->status = g_str_equal(fields[1], "Passed")               ? STATUS_PASSED
                      : not_run || g_str_equal(fields[1], "Skipped") ? STATUS_SKIPPED
                                                                     : STATUS_FAILED;
    if (not_run && !strstr(fields[2], "Disabled"))
        run_set_problem(progress->run, "CTest could not start '%s'",
                        test_table_id(progress->suite->tests, outcome->test));
    /* Its JUnit has no message either, and both must give one signature. */
    if (outcome->status == STATUS_FAILED)
        outcome->failure = failure_new(FAILURE_ERROR, NULL, NULL, NULL);
}

static void collect(Suite *suite, Attempt *attempt, Run *run)
{
    g_autofree char *output = direct_output(attempt);
    g_autoptr(GHashTable) running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Progress progress = {suite, run, running};
    g_autoptr(GRegex) regex = g_regex_new(TEST_LINE, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) fields = g_match_info_fetch_all(match);
        if (*fields[1])
            start_test(&progress, fields[1], fields[2]);
        else
            end_test(&progress, fields + 3);
    }
    for (guint i = run->outcomes->len; i-- > 0;) {
        Outcome *outcome = run_outcome(run, i);
        if (outcome->status == STATUS_ABSENT && attempt->end.timed_out) {
            outcome->status = STATUS_FAILED;
            outcome->failure = failure_of_unfinished(&attempt->end);
        } else if (outcome->status == STATUS_ABSENT) {
            run_set_problem(run, "CTest gave no verdict for '%s'",
                            test_table_id(suite->tests, outcome->test));
            g_array_remove_index(run->outcomes, i);
        }
    }
    if (attempt->watch_only && attempt->end.exit_code != 0 &&
        direct_mentions(suite, "--stop-on-failure"))
        run_set_problem(run, "--stop-on-failure stopped the tests");
}

static char *repro(Suite *suite, const Condition *condition)
{
    if (direct_position(suite, "ctest") < 0)
        return NULL;
    GString *line = measuring_line(suite);
    append_arguments(line, suite, condition, FALSE);
    return g_string_free(line, FALSE);
}

const Runner ctest_runner = {
    .name = "ctest",
    .pattern = "(?<![\\w.-])ctest(?![\\w/.-])",
    .propose = propose,
    .abilities = CAN_SELECT | CAN_WORKERS,
    .litter = (const char *const[]){"Testing", NULL},
    .open = open_suite,
    .close = close_suite,
    .prepare = prepare,
    .collect = collect,
    .repro = repro,
};
