#include "cli/command.h"
#include "cli/conclude.h"
#include "system/error.h"

static const Flag flags[] = {
    {"same-commit", 0, FLAG_SWITCH, NULL, "Every run tested the same code, so any flip is a flake"},
    MASK_FLAG,
    FAIL_ON_FLAG,
    {"jobs", 'j', FLAG_COUNT, "N", "Threads (default: one for each core, up to 4)"},
    OUTPUT_FLAGS(REPORT_FORMATS),
    {0},
};

static int run(const Args *args, GError **error)
{
    if (!*args->operands || args->command) {
        fail_usage(error, "analyze needs result files, oldest first, as in 'jostle analyze "
                          "run1.xml run2.xml'");
        return EXIT_ERROR;
    }
    Output output;
    if (!output_choose(args, REPORT_FORMATS, &output, error))
        return EXIT_ERROR;
    g_autoptr(Findings) findings = findings_from_operands("analyze", args, error);
    if (!findings || !findings_write(findings, &output, error))
        return EXIT_ERROR;
    return findings_exit_code(findings, args);
}

const Command analyze_command = {
    .name = "analyze",
    .usage = "FILES... [flags]",
    .summary = "Tell flakes from regressions in result files",
    .description = "Give the results of several runs, oldest first. Each file is a run, and so is\n"
                   "each folder. Every test is judged flaky, a regression, suspect, fixed, new,\n"
                   "stable or always failing.\n"
                   "\n"
                   "It reads JUnit, TRX, NUnit, xUnit, TAP, CTRF, the output of go test and cargo\n"
                   "test, the JSON of Jest, Vitest, Mocha, Playwright, RSpec and GoogleTest, and\n"
                   "jostle's own JSON.",
    .examples = "jostle analyze results/run-*.xml\n"
                "jostle analyze --same-commit attempt-1/ attempt-2/ attempt-3/\n"
                "jostle analyze builds/*/ --output report.html\n",
    .flags = {flags},
    .run = run,
};
