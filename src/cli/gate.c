#include "api/gate.h"

#include "cli/job.h"
#include "cli/quarantine.h"
#include "report/gate.h"
#include "system/error.h"

#include <stdio.h>
#include <unistd.h>

static void tell_github(const Ruling *ruling, FILE *log)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") == 0)
        ruling_render_annotations(text, ruling);
    fputs(text->str, log);

    const char *path = g_getenv("GITHUB_STEP_SUMMARY");
    if (!path || !*path)
        return;
    ruling_render(g_string_truncate(text, 0), ruling, "markdown", style_for(-1));
    FILE *summary = fopen(path, "ae");
    gboolean written = summary && fprintf(summary, "\n%s", text->str) > 0;
    if (!summary || fclose(summary) != 0 || !written)
        say("cannot write the job summary to '%s': %s", path, g_strerror(errno));
}

static int gate(const Args *args, GError **error)
{
    g_auto(Job) job = {0};
    if (!check_operands("gate", args, 0, error) ||
        !job_begin(&job, "gate", args, GATE_FORMATS, error))
        return EXIT_ERROR;
    if (g_strcmp0(json_text_at(args->typed, "fail-on"), "never") == 0) {
        fail_usage(error, "a gate cannot be told never to fail; run the tests without it");
        return EXIT_ERROR;
    }
    /* A document has standard output to itself. */
    gboolean is_text = g_str_equal(job.output.format, "text");
    FILE *log = job.output.path || is_text ? stdout : stderr;
    g_autoptr(Ruling) ruling = gate_run(&job.request, fileno(log), error);
    progress_pause(job.progress);
    if (!ruling)
        return EXIT_ERROR;

    tell_github(ruling, log);
    g_autoptr(GString) text = g_string_new(NULL);
    ruling_render(text, ruling, "text", style_for(fileno(log)));
    fprintf(log, "\n%s", text->str);
    fflush(log);
    if ((job.output.path || !is_text) && !ruling_write(ruling, &job.output, error))
        return EXIT_ERROR;
    return ruling_count_blocking(ruling) ? EXIT_FOUND
           : ruling->problem             ? EXIT_UNUSABLE
                                         : EXIT_CLEAN;
}

static const Flag flags[] = {
    LIST_FILE_FLAG,
    {"retries", 0, FLAG_NUMBER, "N", "Forgive any test that passes in N reruns (default: 0)"},
    {"reruns", 0, FLAG_NUMBER, "N", "Most reruns of a quarantined test (default: 5 to 20)"},
    {"fail-on", 0, FLAG_CHOICE, "any|flaky|failing|never",
     "With flaky, passing on a retry is not enough"},
    {"new-since", 0, FLAG_TEXT, "REF", "Hunt the tests added or touched since REF, for up to 2m"},
    {"runs", 'r', FLAG_COUNT, "N", "Varied runs of those tests (default: 20)"},
    FACTOR_FLAGS,
    {"exclude", 'e', FLAG_TEXTS, "GLOB", "Source files to keep free of delays"},
    OUTPUT_FLAGS(GATE_FORMATS),
    {0},
};

const Command gate_command = {
    .name = "gate",
    .usage = "[flags] [-- TEST COMMAND]",
    .summary = "Run the tests in CI so that only quarantined flakes cannot fail it",
    .description =
        "Runs the suite in place, with its output passed through, and records the result.\n"
        "It exits with 0 only if the run was complete and every failure is a known one of\n"
        "a quarantined test, which then passes when it is rerun. It lists the entries\n"
        "that have expired or can be released.",
    .examples = "jostle gate -- npm test\n"
                "jostle gate --output junit.xml -- pytest\n"
                "jostle gate --retries 2 -- dotnet test\n"
                "jostle gate --new-since origin/main --budget 5m -- pytest\n",
    .flags = {flags, suite_flags, trial_flags},
    .run = gate,
};
