/* Gradle, through its JUnit files. */
#include "runners/direct.h"
#include "runners/generic.h"
#include "runners/suite.h"
#include "system/embedded.h"
#include "system/files.h"
#include "system/text.h"

static const char *const reports[] = {"**/build/test-results/**/TEST-*.xml", NULL};

static char *propose(const char *project)
{
    if (!file_exists_in(project, "build.gradle") && !file_exists_in(project, "build.gradle.kts"))
        return NULL;
    return g_strdup(file_exists_in(project, "gradlew") ? "./gradlew test" : "gradle test");
}

static gboolean open_suite(Suite *suite, GError **error)
{
    if (direct_position(suite, "gradle*") < 0)
        suite->abilities = 0;
    return embedded_extract("runners/gradle/", suite->folder, error);
}

/* A method is chosen with all its parameters. A display name cannot be chosen, so its class is. */
static char *pattern_of(Suite *suite, TestIndex test)
{
    const char *id = test_table_id(suite->tests, test);
    g_autofree char *owner = test_id_file(id);
    g_autofree char *method = g_strndup(test_id_name(id), strcspn(test_id_name(id), "[("));
    gboolean named = *method && !strchr(method, ' ');
    return g_strconcat(owner, named ? "." : NULL, method, NULL);
}

static gboolean prepare(Suite *suite, Attempt *attempt, GError **error)
{
    const Condition *condition = attempt->condition;
    Launch *launch = attempt->launch;
    result_files_note(attempt, reports);
    /* A daemon would run the tests outside the trial, in the user's own tree. */
    if (!json_object_get(suite->options, "watching"))
        launch_keep_env(launch, "GRADLE_OPTS", "-Dorg.gradle.daemon=false", ' ');
    if (attempt->watch_only || !suite->abilities)
        return TRUE;
    g_autofree char *script =
        g_build_filename(suite->folder, "runners", "gradle", "jostle.gradle", NULL);
    direct_add_arguments(suite, launch, (char *[]){"--no-daemon", "--init-script", script, NULL});

    g_autoptr(GString) patterns = g_string_new(NULL);
    for (guint i = 0; condition->tests && i < condition->tests->len; i++) {
        g_autofree char *pattern = pattern_of(suite, condition_test(condition, i));
        g_string_append_printf(patterns, "%s\n", pattern);
    }
    g_autofree char *path = launch_scratch_path(launch, "tests");
    launch_setenv(launch, "JOSTLE_GRADLE_TESTS", path);
    return file_write_scratch(path, patterns->str, (gssize)patterns->len, error);
}

static void collect(Suite *suite, Attempt *attempt, Run *run)
{
    result_files_read(suite, attempt, reports, run);
    gboolean ignores_failures = !attempt->watch_only && suite->abilities;
    if (attempt->end.exit_code != 0 && (ignores_failures || !direct_mentions(suite, "--continue")))
        run_set_problem(run, "the build stopped at a task that failed%s",
                        ignores_failures ? "" : "; pass --continue");
    if (ignores_failures && run_count(run, STATUS_FAILED) > 0)
        direct_restore_exit_code(attempt, run, 1);
}

static char *repro(Suite *suite, const Condition *condition)
{
    if (!suite->abilities || !condition->tests)
        return NULL;
    GString *line = direct_line(suite, direct_position(suite, "gradle*"));
    g_string_append(line, direct_mentions(suite, "--offline") ? " --offline" : "");
    g_string_append(line, " cleanTest test");
    for (guint i = 0; i < condition->tests->len; i++) {
        g_autofree char *pattern = pattern_of(suite, condition_test(condition, i));
        shell_append(line, "--tests");
        shell_append(line, pattern);
    }
    return g_string_free(line, FALSE);
}

const Runner gradle_runner = {
    .name = "gradle",
    .pattern = "(?<![\\w.-])gradlew?(?![\\w/.-])",
    .propose = propose,
    .abilities = CAN_SELECT,
    .caches = (const char *const[]){".gradle", "build/classes", "build/resources",
                                    "build/generated", "build/kotlin", NULL},
    .litter = (const char *const[]){"build/test-results", "build/reports", "build/tmp",
                                    "hsperfdata_*", NULL},
    .open = open_suite,
    .prepare = prepare,
    .collect = collect,
    .repro = repro,
};
