#include "runners/node.h"

#include "runners/events.h"
#include "runners/suite.h"
#include "system/embedded.h"
#include "system/files.h"
#include "system/text.h"

/* A longer command is no easier to read than `jostle repro`. */
#define MOST_TESTS_IN_REPRO 8
/* Under this name, transpilers and coverage tools leave our scripts alone. */
#define SCRIPTS_FOLDER "node_modules"

const char *const node_caches[] = {"node_modules/.cache",
                                   "node_modules/.vite",
                                   "node_modules/.vitest",
                                   "jest_*",
                                   "playwright-transform-cache*",
                                   "tsx-*",
                                   "node-compile-cache",
                                   "v8-compile-cache*",
                                   ".babel.json",
                                   ".babel.*.json",
                                   ".npm",
                                   NULL};

const char *const node_litter[] = {
    "node_modules/.vite-temp", ".nyc_output", "coverage", "test-results",
    "playwright-report",       NULL};

gboolean node_open(Suite *suite, GError **error)
{
    g_autofree char *folder = g_build_filename(suite->folder, SCRIPTS_FOLDER, NULL);
    return embedded_extract("runners/node/", folder, error);
}

gboolean node_prepare(Suite *suite, Attempt *attempt, GError **error)
{
    Launch *launch = attempt->launch;
    g_autoptr(GString) folder = g_string_new(suite->folder);
    g_string_replace(folder, "\\", "\\\\", 0);
    g_string_replace(folder, "\"", "\\\"", 0);
    g_autofree char *option = g_strdup_printf(
        "--require=\"%s/" SCRIPTS_FOLDER "/runners/node/preload.cjs\"", folder->str);
    launch_keep_env(launch, "NODE_OPTIONS", option, ' ');
    launch_setenv(launch, "JOSTLE_ROOT", launch->directory);
    launch_setenv(launch, "JOSTLE_RUNNER", suite->runner->name);
    /* Its check for a newer npm would look like a test's use of the network. */
    launch_setenv(launch, "npm_config_update_notifier", "false");
    return events_write_plan(suite, attempt, error);
}

void node_collect(Suite *suite, Attempt *attempt, Run *run)
{
    events_collect(suite, attempt, run);
    if (suite->abilities && suite_fact(suite, "results only"))
        suite->abilities = 0;
}

char *node_propose(const char *project, const char *program, const char *arguments)
{
    g_autofree char *path = g_build_filename("node_modules", ".bin", program, NULL);
    return file_exists_in(project, path) ? g_strjoin(" ", path, arguments, NULL) : NULL;
}

static const char *id_at(const Suite *suite, const Condition *condition, guint position)
{
    return test_table_id(suite->tests, condition_test(condition, position));
}

gboolean node_repro_is_possible(const Suite *suite, const Condition *condition)
{
    if (!condition->tests || condition->tests->len > MOST_TESTS_IN_REPRO ||
        condition_repeats(condition))
        return FALSE;
    /* No filter tells namesakes apart. */
    for (guint i = 0; i < condition->tests->len; i++)
        if (g_regex_match_simple(" #\\d+$", id_at(suite, condition, i), G_REGEX_RAW, 0))
            return FALSE;
    return TRUE;
}

GString *node_repro_begin(const Suite *suite, const Condition *condition)
{
    if (!suite->words || !node_repro_is_possible(suite, condition))
        return NULL;
    gboolean direct = g_regex_match_simple(suite->runner->pattern, suite->line, G_REGEX_RAW, 0);
    gboolean npm = g_str_equal(suite->words[0], "npm");
    if (!direct && !npm && !g_regex_match_simple("^(yarn|pnpm)$", suite->words[0], G_REGEX_RAW, 0))
        return NULL;
    GString *line = g_string_new(suite->line);
    if (npm && !g_strv_contains((const char *const *)suite->words, "--"))
        shell_append(line, "--");
    return line;
}

void node_repro_add_files(GString *line, const Suite *suite, const Condition *condition)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < condition->tests->len; i++) {
        char *file = test_id_file(id_at(suite, condition, i));
        if (file && g_hash_table_add(seen, file))
            shell_append(line, file);
    }
}

static void append_name(GString *pattern, const char *name, TitleMatch match)
{
    const char *last = match == TITLES_ALL ? NULL : g_strrstr(name, " > ");
    g_autoptr(GString) words = g_string_new(last ? last + strlen(" > ") : name);
    g_string_replace(words, " > ", " ", 0);
    const char *bracket = match == TITLES_LOOSE ? g_strrstr(words->str, " [") : NULL;
    g_autofree char *escaped =
        g_regex_escape_string(words->str, bracket ? (int)(bracket - words->str) : -1);
    g_string_append(pattern, escaped);
}

void node_repro_add_names(GString *line, const Suite *suite, const Condition *condition,
                          const char *flag, TitleMatch match)
{
    g_autoptr(GString) pattern = g_string_new(match == TITLES_LOOSE ? " (" : "^(");
    for (guint i = 0; i < condition->tests->len; i++) {
        g_string_append(pattern, i > 0 ? "|" : "");
        append_name(pattern, test_id_name(id_at(suite, condition, i)), match);
    }
    g_string_append(pattern, match == TITLES_LOOSE ? ")( @|$)" : ")$");
    shell_append(line, flag);
    shell_append(line, pattern->str);
}

GString *node_repro_by_file(const Suite *suite, const Condition *condition, const char *flag,
                            TitleMatch match)
{
    GString *line = node_repro_begin(suite, condition);
    if (line) {
        node_repro_add_files(line, suite, condition);
        node_repro_add_names(line, suite, condition, flag, match);
    }
    return line;
}
