#include "runners/aftermath.h"

#include "runners/reveal.h"

#define LAST_OUTPUT_BYTES (4 << 20)

/* These run every test whatever has failed, unless they are told otherwise. */
static const char *const thorough_runners[] = {"pytest", "jest",   "vitest", "mocha", "playwright",
                                               "go",     "dotnet", "rspec",  NULL};

static const char fails_fast[] =
    "\\s(?:-x|-b|--?fail-?fast|--(?:bail|exitfirst|maxfail|max-failures|stepwise))\\b";

static const char runs_many_jobs[] =
    "\\b(?:tox|nox|hatch|npm-run-all|run-[sp]|concurrently|turbo|nx|lerna|workspaces|xargs)\\b|"
    "\\bpnpm\\b.* (?:-r|--recursive|--filter)\\b|\\bnpm\\b.* (?:-ws?|--workspace)\\b";

static const char other_faults[] =
    "Required test coverage of .* not reached|Coverage failure: |coverage threshold .* not met|"
    "does not meet .*threshold|coverage is below the |below the expected minimum|"
    ": error [A-Z]+\\d+: ";

static gboolean has(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static gboolean leads_to_runner(const Suite *suite, const char *command)
{
    g_autofree char *revealed = command_reveal(suite->project, command);
    return has(suite->runner->pattern, revealed);
}

/* Package managers run "posttest" only after a "test" that passed. */
static gboolean has_later_script(const Suite *suite)
{
    g_autofree char *package = has("\\b(?:npm|yarn|pnpm|bun)\\b", suite->revealed)
                                   ? project_file(suite->project, "package.json")
                                   : NULL;
    return package && has("\"post(?!install|pack|publish|version|css)[^\"]*\"\\s*:", package);
}

/* Whether the runner is the last command of every line that leads to it, and no other line is
 * there. When in doubt it is not. */
static gboolean ends_with_runner(const Suite *suite)
{
    g_auto(GStrv) lines = g_strsplit(suite->revealed, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (has("^\\s*(?:make\\s*|(?:set|cd|export) [^;&|]*)?$", *line))
            continue;
        g_autoptr(GRegex) inert = g_regex_new("'[^']*'|\"[^\"]*\"|\\d?>&\\d", G_REGEX_RAW, 0, NULL);
        g_autofree char *bare = g_regex_replace_literal(inert, *line, -1, 0, "", 0, NULL);
        g_auto(GStrv) commands = g_regex_split_simple("&&", bare, G_REGEX_RAW, 0);
        if (strpbrk(bare, ";|") || !*commands)
            return FALSE;
        for (char **command = commands; *command; command++)
            if (leads_to_runner(suite, *command) != !command[1])
                return FALSE;
    }
    return TRUE;
}

static guint count_calls(const Suite *suite)
{
    g_auto(GStrv) lines = g_strsplit(suite->revealed, "\n", -1);
    guint calls = 0;
    for (char **line = lines; *line; line++)
        calls += has(suite->runner->pattern, *line);
    return calls;
}

static gboolean output_shows_other_fault(const Attempt *attempt)
{
    g_autofree char *path = launch_scratch_path(attempt->launch, "output.log");
    g_autoptr(GMappedFile) log = g_mapped_file_new(path, FALSE, NULL);
    gsize size = log ? g_mapped_file_get_length(log) : 0;
    gsize length = MIN(size, LAST_OUTPUT_BYTES);
    g_autoptr(GRegex) regex = g_regex_new(other_faults, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return length > 0 && g_regex_match_full(regex, g_mapped_file_get_contents(log) + size - length,
                                            (gssize)length, 0, 0, NULL, NULL);
}

const char *attempt_exit_doubt(const Suite *suite, const Attempt *attempt)
{
    if (attempt->end.exit_code == 0)
        return NULL;
    if (attempt->end.exit_code >= 126)
        return "it did not end as it does for a failed test";
    if (output_shows_other_fault(attempt))
        return "its output shows a missed coverage threshold or a failed build";
    if (!g_strv_contains(thorough_runners, suite->runner->name) || has(fails_fast, suite->revealed))
        return "it may have stopped at the first failure";
    if (has(runs_many_jobs, suite->revealed) || has_later_script(suite) ||
        count_calls(suite) != 1 || !ends_with_runner(suite))
        return "it has other steps, which a failed test may have skipped or masked";
    return NULL;
}
