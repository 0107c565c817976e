#include "runners/direct.h"
#include "runners/events.h"
#include "runners/suite.h"
#include "system/embedded.h"
#include "system/files.h"
#include "system/text.h"

static char *propose(const char *project)
{
    if (!file_exists_in(project, ".rspec") && !file_exists_in(project, "spec/spec_helper.rb"))
        return NULL;
    return g_strdup(file_exists_in(project, "Gemfile.lock") ? "bundle exec rspec" : "rspec");
}

static gboolean open_suite(Suite *suite, GError **error)
{
    return embedded_extract("runners/rspec/", suite->folder, error);
}

static gboolean prepare(Suite *suite, Attempt *attempt, GError **error)
{
    g_autofree char *plugin =
        g_build_filename(suite->folder, "runners", "rspec", "jostle_rspec.rb", NULL);
    g_autoptr(GString) option = g_string_new("--require");
    shell_append(option, plugin);
    launch_keep_env(attempt->launch, "SPEC_OPTS", option->str, ' ');
    return events_write_plan(suite, attempt, error);
}

/* `rspec` or `bundle exec rspec`, without the user's files, which would add to the selection. */
static GString *bare_command(const Suite *suite)
{
    for (int i = 0; suite->words && suite->words[i]; i++)
        if (g_str_equal(suite->words[i], "rspec") || g_str_has_suffix(suite->words[i], "/rspec"))
            return direct_line(suite, i);
    return NULL;
}

/* RSpec runs files in the order given, and each file's examples as they are defined. */
static char *repro(Suite *suite, const Condition *condition)
{
    g_autoptr(GString) line =
        condition->tests && !condition_repeats(condition) ? bare_command(suite) : NULL;
    if (!line)
        return NULL;
    if (condition->tests->len > 1)
        g_string_append(line, " --order defined");
    for (guint i = 0; i < condition->tests->len; i++) {
        const char *own_id =
            suite_fact(suite, test_table_id(suite->tests, condition_test(condition, i)));
        if (!own_id)
            return NULL;
        shell_append(line, own_id);
    }
    return g_strdup(line->str);
}

const Runner rspec_runner = {
    .name = "rspec",
    .pattern = "(?<![\\w.-])rspec(?![\\w/.-])|\\brake\\s+spec\\b",
    .propose = propose,
    .abilities = CAN_SELECT | CAN_ORDER | CAN_REPEAT,
    .caches = (const char *const[]){"tmp/cache/bootsnap", "Gemfile.lock", NULL},
    .litter = (const char *const[]){"coverage", ".rspec_status", "examples.txt", "test.log", NULL},
    .open = open_suite,
    .prepare = prepare,
    .collect = events_collect,
    .repro = repro,
};
