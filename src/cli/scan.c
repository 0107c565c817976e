#include "api/scan.h"
#include "cli/command.h"
#include "cli/output.h"
#include "report/scan-report.h"
#include "scan/baseline.h"
#include "system/text.h"

#include <limits.h>

static const Flag flags[] = {
    {"exclude", 'e', FLAG_TEXTS, "GLOB", "Leave out these files or folders"},
    {"fail-on", 0, FLAG_CHOICE, "error|warning|info|never",
     "Exit 1 from this severity up (default: warning)"},
    {"severity", 0, FLAG_CHOICE, "error|warning|info", "Show only findings from this severity up"},
    {"disable", 0, FLAG_TEXTS, "RULE", "Leave out these rules"},
    {"baseline", 0, FLAG_TEXT, "FILE", "Accepted findings (default: " BASELINE_FILE ")"},
    {"write-baseline", 0, FLAG_SWITCH, NULL, "Accept today's findings, so that only new ones show"},
    {"rules", 0, FLAG_SWITCH, NULL, "List the rules"},
    {"jobs", 'j', FLAG_COUNT, "N", "Threads (default: one for each core)"},
    OUTPUT_FLAGS(SCAN_FORMATS),
    {0},
};

static int list_rules(const Output *output, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const Rule *const *rule = rules_all(); *rule; rule++)
        g_string_append_printf(text, "%s  %-20s %s\n", (*rule)->id, (*rule)->name,
                               (*rule)->summary);
    return output_write(output, text, error) ? EXIT_CLEAN : EXIT_ERROR;
}

static int exit_code(const Scan *scan, Severity threshold)
{
    for (Severity severity = threshold; threshold != SEVERITY_NONE && severity <= SEVERITY_ERROR;
         severity++)
        if (scan_count(scan, severity) > 0)
            return EXIT_FOUND;
    return EXIT_CLEAN;
}

static int run(const Args *args, GError **error)
{
    Output output;
    if (!output_choose(args, SCAN_FORMATS, &output, error))
        return EXIT_ERROR;
    if (args_switch(args, "rules"))
        return list_rules(&output, error);

    g_auto(GStrv) excludes = args_texts(args, "exclude");
    g_auto(GStrv) disabled = args_texts(args, "disable");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)args->operands);
    if (args->command)
        g_strv_builder_addv(builder, (const char **)args->command);
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    ScanOptions options = {
        .request = {paths, excludes, args_number(args, "jobs", 0)},
        .disabled = disabled,
        .least = severity_from_name(args_text(args, "severity") ?: "info"),
        .baseline = args_text(args, "baseline"),
        .write_baseline = args_switch(args, "write-baseline"),
    };
    g_autoptr(Scan) scan = scan_project(&options, error);
    if (!scan)
        return EXIT_ERROR;
    for (guint i = 0; i < scan->skipped->len; i++) {
        g_autofree char *reason = text_clean(scan->skipped->pdata[i], PATH_MAX);
        say("skipped: %s", reason);
    }
    if (options.write_baseline)
        say("wrote %s; commit it", options.baseline ?: BASELINE_FILE);

    g_autoptr(GString) text = g_string_new(NULL);
    scan_render(text, scan, output.format, output.style);
    if (!output_write(&output, text, error))
        return EXIT_ERROR;
    return exit_code(scan, severity_from_name(args_text(args, "fail-on") ?: "warning"));
}

const Command scan_command = {
    .name = "scan",
    .usage = "[PATHS] [flags]",
    .summary = "Find smells in test code, without running it",
    .description =
        "Reads tests in Python, JavaScript, TypeScript, C#, Go, Java, Ruby and Rust for\n"
        "fixed sleeps, real clocks, leaked state and other causes of flakiness. In a\n"
        "folder it reads the test files; a file or a glob is read whatever its name.\n"
        "The comment `jostle-ignore FLK001` accepts a finding on its line or the next.",
    .examples = "jostle scan\n"
                "jostle scan tests --exclude 'tests/legacy/**' --output smells.sarif\n"
                "jostle scan --write-baseline\n",
    .flags = {flags},
    .run = run,
};
