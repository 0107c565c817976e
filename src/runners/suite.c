#include "runners/suite.h"

#include "runners/reveal.h"
#include "system/error.h"
#include "system/json.h"
#include "system/text.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#define TAIL_BYTES 3000

static GStrv simple_words(const char *line)
{
    static const char simple[] = "^(?:[^'\"\\\\$`;&|<>(){}*?\\[~#\\n]|'[^']*'|\"[^\"$`\\\\]*\")+$";
    GStrv words = NULL;
    if (g_regex_match_simple(simple, line, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        g_shell_parse_argv(line, NULL, &words, NULL);
    return words;
}

static void take_command(Suite *suite, char *const *argv, const char *line)
{
    /* People quote the whole command after `--`, too. */
    if (argv && !argv[1] && strchr(argv[0], ' ') && !g_file_test(argv[0], G_FILE_TEST_EXISTS)) {
        line = argv[0];
        argv = NULL;
    }
    suite->line = argv ? shell_join(argv) : g_strdup(line);
    suite->words = argv ? g_strdupv((char **)argv) : simple_words(line);

    g_autofree char *program = suite->words ? g_find_program_in_path(suite->words[0]) : NULL;
    gboolean direct = suite->words && !strchr(suite->words[0], '=') && (argv || program);
    suite->argv = g_strdupv(direct ? suite->words : (char *[]){"sh", "-c", suite->line, NULL});
}

static const Runner *detect_runner(const Suite *suite)
{
    const Runner *named = runner_detect(suite->revealed);
    for (const Runner *const *runner = runners_all(); *runner && !named->pattern; runner++)
        if ((*runner)->recognises && (*runner)->recognises(suite))
            return *runner;
    return named;
}

static gboolean choose_runner(Suite *suite, GError **error)
{
    const char *name = json_text_at(suite->options, "runner");
    if (!name && (json_object_get(suite->options, "results") ||
                  json_object_get(suite->options, "junit-flag")))
        name = "generic";
    gboolean automatic = !name || g_str_equal(name, "auto");
    suite->runner = automatic ? detect_runner(suite) : runner_find(name);
    if (suite->runner)
        return TRUE;
    g_autoptr(GString) names = g_string_new("auto");
    for (const Runner *const *runner = runners_all(); *runner; runner++)
        g_string_append_printf(names, ", %s", (*runner)->name);
    return fail_usage(error, "--runner takes one of %s, not '%s'", names->str, name);
}

Suite *suite_new(const char *project, char *const *argv, const char *line, json_t *options,
                 TestTable *tests, GError **error)
{
    g_autoptr(Suite) suite = g_new0(Suite, 1);
    g_mutex_init(&suite->lock);
    suite->project = g_strdup(project);
    suite->options = json_incref(options);
    suite->tests = tests;
    suite->facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    suite->id_of_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    suite->key_of_id = g_hash_table_new(g_str_hash, g_str_equal);
    take_command(suite, argv, line);
    suite->revealed = command_reveal(project, suite->line);
    suite->overwrites_environment =
        g_regex_match_simple("PYTHONPATH|NODE_OPTIONS", suite->revealed, G_REGEX_RAW, 0);
    return choose_runner(suite, error) ? g_steal_pointer(&suite) : NULL;
}

static void close_runner(Suite *suite)
{
    if (suite->state && suite->runner->close)
        suite->runner->close(suite);
    suite->state = NULL;
}

void suite_free(Suite *suite)
{
    close_runner(suite);
    g_strfreev(suite->argv);
    g_strfreev(suite->words);
    g_free(suite->line);
    g_free(suite->revealed);
    g_free(suite->project);
    g_free(suite->folder);
    json_decref(suite->options);
    g_hash_table_unref(suite->facts);
    g_hash_table_unref(suite->key_of_id);
    g_hash_table_unref(suite->id_of_key);
    g_mutex_clear(&suite->lock);
    g_free(suite);
}

gboolean suite_open(Suite *suite, GError **error)
{
    suite->abilities = suite->runner->abilities;
    return !suite->runner->open || suite->runner->open(suite, error);
}

void suite_make_generic(Suite *suite)
{
    close_runner(suite);
    suite->runner = runner_find("generic");
    suite->abilities = suite->runner->abilities;
}

const char *suite_fact(Suite *suite, const char *name)
{
    g_mutex_lock(&suite->lock);
    const char *value = g_hash_table_lookup(suite->facts, name);
    g_mutex_unlock(&suite->lock);
    return value;
}

void attempt_clear(Attempt *attempt)
{
    if (attempt->state && attempt->free_state)
        attempt->free_state(attempt->state);
    g_clear_pointer(&attempt->launch, launch_free);
}

Failure *failure_of_unfinished(const ProcessEnd *end)
{
    if (end->timed_out)
        return failure_restore(FAILURE_TIMEOUT, "Timeout", "still running when time ran out", "");
    /* Shells and package managers pass a child's signal on as an exit code. */
    int number = end->signal ? end->signal : end->exit_code - 128;
    const char *name = number > 0 && number < NSIG ? sigabbrev_np(number) : NULL;
    g_autofree char *cause =
        name ? g_strconcat("SIG", name, NULL) : g_strdup_printf("exit code %d", end->exit_code);
    return failure_restore(FAILURE_CRASH, "HostCrash", cause, "");
}

static void check_selection(Suite *suite, const Condition *condition, Run *run)
{
    g_autofree gboolean *ran = g_new0(gboolean, test_table_size(suite->tests) + 1);
    for (guint i = 0; i < run->outcomes->len; i++)
        ran[run_outcome(run, i)->test] = TRUE;
    for (guint i = 0; i < condition->tests->len; i++)
        if (!ran[condition_test(condition, i)])
            run_set_problem(run, "'%s' was asked for but did not run",
                            test_table_id(suite->tests, condition_test(condition, i)));
}

static void check_results(Suite *suite, const Attempt *attempt, Run *run)
{
    int code = attempt->end.exit_code;
    guint failed = run_count(run, STATUS_FAILED);
    if (attempt->end.timed_out || attempt->end.interrupted) {
        g_autofree char *duration = duration_format(attempt->end.duration_ms);
        g_clear_pointer(&run->problem, g_free);
        run_set_problem(run, attempt->end.timed_out ? "timed out after %s" : "stopped after %s",
                        duration);
    }
    if (!run->parsed)
        run_set_problem(run, "the command exited with %d and gave no test results", code);
    if (attempt->condition->tests)
        check_selection(suite, attempt->condition, run);
    if (run->outcomes->len == 0)
        run_set_problem(run, "no test ran");
    if (code != 0 && failed == 0)
        run_set_problem(run, "the command exited with %d, though no test failed", code);
    /* A runner's own retries make this ordinary, and they are on only when we just watch. */
    if (code == 0 && failed > 0 && !attempt->watch_only)
        run_set_problem(run, "the command exited with 0, though %u test%s failed", failed,
                        plural(failed));
}

static char *output_tail(const Launch *launch)
{
    g_autofree char *path = launch_scratch_path(launch, "output.log");
    char tail[TAIL_BYTES + 1] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        off_t size = lseek(fd, 0, SEEK_END);
        G_GNUC_UNUSED gssize ignored = pread(fd, tail, TAIL_BYTES, MAX(size - TAIL_BYTES, 0));
        close(fd);
    }
    return g_strstrip(text_clean(tail, TAIL_BYTES));
}

Run *suite_collect(Suite *suite, Attempt *attempt)
{
    Run *run = run_new();
    run->seed = attempt->condition->seed;
    run->exit_code = attempt->end.exit_code;
    run->duration_ms = attempt->end.duration_ms;
    suite->runner->collect(suite, attempt, run);
    check_results(suite, attempt, run);
    if (run->problem)
        run->output_tail = output_tail(attempt->launch);
    return run;
}
