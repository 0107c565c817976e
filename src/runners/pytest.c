#include "runners/events.h"
#include "runners/reveal.h"
#include "runners/suite.h"
#include "system/embedded.h"
#include "system/files.h"
#include "system/json.h"
#include "system/text.h"

static gboolean has_python_tests(const char *project, const char *folder)
{
    g_autofree char *path = g_build_filename(project, folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_pattern_match_simple("test*.py", name) || g_str_has_suffix(name, "_test.py") ||
            g_str_equal(name, "conftest.py"))
            return TRUE;
    return FALSE;
}

static char *propose(const char *project)
{
    static const char *const markers[] = {"pytest.ini", "pytest.toml", "pyproject.toml",
                                          "setup.py",   "setup.cfg",   "tox.ini"};
    gboolean python = has_python_tests(project, ".") || has_python_tests(project, "tests") ||
                      has_python_tests(project, "test");
    gboolean other = file_exists_in(project, "Cargo.toml") || file_exists_in(project, "go.mod");
    for (gsize i = 0; !other && i < G_N_ELEMENTS(markers); i++)
        python |= file_exists_in(project, markers[i]);
    if (!python)
        return NULL;

    if (!g_getenv("VIRTUAL_ENV") && file_exists_in(project, ".venv/bin/pytest"))
        return g_strdup(".venv/bin/pytest");
    if (!g_getenv("VIRTUAL_ENV") && file_exists_in(project, "venv/bin/pytest"))
        return g_strdup("venv/bin/pytest");
    g_autofree char *uv = g_find_program_in_path("uv");
    if (uv && file_exists_in(project, "uv.lock"))
        return g_strdup("uv run pytest");
    g_autofree char *pytest = g_find_program_in_path("pytest");
    return g_strdup(pytest ? "pytest" : "python3 -m pytest");
}

static gboolean open_suite(Suite *suite, GError **error)
{
    /* A fork would miss the files and servers that a wrapper makes first, and undo its own TZ. */
    static const char bare[] =
        "^(env )?((?!TZ=)\\w+=\\S* )*(\\S*(uv|poetry|pipenv|pdm) run( --\\S+)* )?"
        "(\\S*python[\\d.]* -m )?\\S*py\\.?test[-\\d.]*( |$)";
    if (!suite->words || !g_regex_match_simple(bare, suite->line, G_REGEX_RAW, 0))
        suite->abilities &= ~CAN_WARM;
    return embedded_extract("runners/pytest/", suite->folder, error);
}

static gboolean prepare(Suite *suite, Attempt *attempt, GError **error)
{
    Launch *launch = attempt->launch;
    g_autofree char *plugins = g_build_filename(suite->folder, "runners", "pytest", NULL);
    launch_keep_env(launch, "PYTHONPATH", plugins, ':');
    launch_append_env(launch, "PYTEST_PLUGINS", "jostle_pytest", ",");
    launch_append_env(launch, "TOX_OVERRIDE",
                      "testenv.pass_env+=PYTEST_*,PYTHONPATH,JOSTLE_*,LD_PRELOAD,TZ,LC_*,LOCPATH",
                      ";");
    return events_write_plan(suite, attempt, error);
}

static void collect(Suite *suite, Attempt *attempt, Run *run)
{
    events_collect(suite, attempt, run);
    if (!(suite->abilities & CAN_WORKERS) && suite_fact(suite, "xdist"))
        suite->abilities |= CAN_WORKERS;
}

/* The user's command up to pytest's own arguments, or NULL if a wrapper supplies those. */
static char *direct_command(const Suite *suite, const json_t *arguments)
{
    guint total = suite->words ? g_strv_length(suite->words) : 0;
    if (total <= json_array_size(arguments))
        return NULL;
    guint leading = total - json_array_size(arguments);
    if (!g_regex_match_simple("py\\.?test[-\\d.]*$", suite->words[leading - 1], G_REGEX_RAW, 0))
        return NULL;
    GString *line = g_string_new(NULL);
    for (guint i = 0; i < leading; i++)
        shell_append(line, suite->words[i]);
    return g_string_free(line, FALSE);
}

static char *repro(Suite *suite, const Condition *condition)
{
    const char *reported = suite_fact(suite, "invocation");
    g_autoptr(json_t) invocation = reported ? json_loads(reported, 0, NULL) : NULL;
    g_autofree char *command = direct_command(suite, json_object_get(invocation, "arguments"));
    if (!invocation || !command || !condition->tests || condition_repeats(condition))
        return NULL;

    GString *line = g_string_new(command);
    const json_t *options = json_object_get(invocation, "options");
    for (gsize i = 0; i < json_array_size(options); i++)
        shell_append(line, json_string_value(json_array_get(options, i)));
    guint workers = condition_workers(condition);
    if (workers > 1 || suite_fact(suite, "uses workers"))
        g_string_append_printf(line, " -n%u", workers > 1 ? workers : 0);
    for (guint i = 0; i < condition->tests->len; i++) {
        g_autofree char *argument =
            g_strconcat(json_text_at(invocation, "root"),
                        test_table_id(suite->tests, condition_test(condition, i)), NULL);
        shell_append(line, argument);
    }
    return g_string_free(line, FALSE);
}

const Runner pytest_runner = {
    .name = "pytest",
    .pattern = "(?<![\\w.-])py\\.?test(-[\\d.]+)?(?![\\w/.-])",
    .propose = propose,
    .abilities = CAN_SELECT | CAN_ORDER | CAN_REPEAT | CAN_WARM,
    .caches = (const char *const[]){"__pycache__", ".tox", ".nox", ".venv", "*.egg-info", "uv.lock",
                                    ".cache/uv", ".cache/pip", ".local/share/virtualenv", NULL},
    .litter = (const char *const[]){".pytest_cache", "pytest-of-*", ".coverage*", NULL},
    .open = open_suite,
    .prepare = prepare,
    .collect = collect,
    .repro = repro,
};
