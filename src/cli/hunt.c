#include "cli/job.h"
#include "report/report.h"

static int hunt(const Args *args, GError **error)
{
    g_auto(Job) job = {0};
    if (!check_operands("hunt", args, 0, error) ||
        !job_begin(&job, "hunt", args, REPORT_FORMATS, error))
        return EXIT_ERROR;
    job.request.varies = TRUE;
    if (!job_open(&job, error))
        return EXIT_ERROR;
    search_hunt(&job.session->search);
    return job_finish(&job, error);
}

static const Flag flags[] = {
    {"runs", 'r', FLAG_COUNT, "N", "Varied runs after the plain one (default: 20)"},
    FACTOR_FLAGS,
    SHARD_FLAG,
    {"exclude", 'e', FLAG_TEXTS, "GLOB", "Source files to keep free of delays"},
    {0},
};

const Command hunt_command = {
    .name = "hunt",
    .usage = "[flags] [-- TEST COMMAND]",
    .summary = "Find the flaky tests and name the cause of each",
    .description = "Runs the suite once as it is, then many times with its order, workers, time\n"
                   "zone, locale, clock, seeds, timing and more varied. Each test that fails is\n"
                   "diagnosed, and comes with a command that makes it fail again.",
    .examples = "jostle hunt\n"
                "jostle hunt -- npm test\n"
                "jostle hunt --budget 10m --output flakes.html -- pytest tests/unit\n"
                "jostle hunt --factors order,timezone --cmd 'make test'\n",
    .flags = {flags, suite_flags, trial_flags, findings_flags},
    .run = hunt,
};
