#include "cli/command.h"
#include "cli/conclude.h"
#include "system/files.h"

static const Flag flags[] = {
    {"same-commit", 0, FLAG_SWITCH, NULL, "The files all tested the same code"},
    MASK_FLAG,
    {"format", 'f', FLAG_CHOICE, REPORT_FORMATS, "Form of the report (default: html)"},
    {"output", 'o', FLAG_TEXT, "FILE", "Write it here (default: .jostle/report.html; - prints it)"},
    {0},
};

static int run(const Args *args, GError **error)
{
    Output output;
    if (!output_choose(args, REPORT_FORMATS, &output, error))
        return EXIT_ERROR;
    g_autoptr(Findings) findings = *args->operands
                                       ? findings_from_operands("report", args, error)
                                       : findings_from_window("report", args, TRUE, error);
    if (!findings)
        return EXIT_ERROR;
    if (!args_has(args, "format") && !output.path)
        output.format = "html";
    g_autofree char *usual = NULL;
    if (!args_has(args, "format") && !args_has(args, "output") &&
        !(output.path = usual = state_path(".", "report.html", error)))
        return EXIT_ERROR;
    if (!findings_write(findings, &output, error))
        return EXIT_ERROR;
    if (output.path)
        say("wrote %s", output.path);
    return EXIT_CLEAN;
}

const Command report_command = {
    .name = "report",
    .usage = "[FILES...] [flags]",
    .summary = "Draw results as one HTML page",
    .description =
        "Draws the history and the last hunt's diagnoses, or else the result files given,\n"
        "oldest first. The page is one file that needs no network. The exit code is 0\n"
        "whatever the page shows.",
    .examples = "jostle report\n"
                "jostle report results/run-*.xml --output flakes.html\n"
                "jostle report --format markdown >> \"$GITHUB_STEP_SUMMARY\"\n",
    .flags = {flags, window_flags},
    .run = run,
};
