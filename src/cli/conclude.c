#include "cli/conclude.h"

#include "cli/command.h"
#include "history/origin.h"
#include "system/error.h"

const Flag window_flags[] = {
    {"window", 'w', FLAG_COUNT, "N", "Judge the latest N runs of each variant (default: 100)"},
    {"branch", 0, FLAG_TEXT, "NAME", "The branch (default: this one, after the main one)"},
    {"all-branches", 0, FLAG_SWITCH, NULL, "Take the runs of every branch"},
    {"variant", 0, FLAG_TEXT, "NAME", "The system or browser (default: each, judged apart)"},
    {"provoked", 0, FLAG_SWITCH, NULL, "Take the trials under varied conditions instead"},
    {0},
};

void say_each(const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++)
        say("%s", (const char *)notes->pdata[i]);
}

Findings *findings_from_operands(const char *command, const Args *args, GError **error)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) masks = args_texts(args, "mask");
    Inputs inputs = {args->operands, args_number(args, "jobs", 0), .notes = notes, .masks = masks};
    Findings *findings =
        findings_from_files(command, &inputs, args_switch(args, "same-commit"), error);
    say_each(notes);
    return findings;
}

Findings *findings_from_window(const char *command, const Args *args, gboolean with_last_hunt,
                               GError **error)
{
    const char *named = args_text(args, "branch");
    gboolean every = args_switch(args, "all-branches");
    g_autofree char *branch = named || every ? g_strdup(named) : origin_current_branch(".");
    HistoryQuery query = {args_number(args, "window", 0), args_text(args, "variant"), branch,
                          .with_trunk = !named, .provoked = args_switch(args, "provoked")};
    g_autoptr(Findings) findings =
        findings_from_history(command, ".", &query, with_last_hunt, error);
    if (!findings || evidence_run_count(findings->evidence) || findings->diagnoses->len)
        return g_steal_pointer(&findings);
    if (history_exists(".") && (named || query.variant || query.provoked))
        fail_usage(error,
                   "no recorded run matches; try without --branch, --variant and --provoked");
    else
        fail_usage(error, "no runs are recorded here; add some with 'jostle history add FILES' or "
                          "'jostle run'");
    return NULL;
}

gboolean findings_write(const Findings *findings, const Output *output, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    report_render(text, findings, output->format, output->style);
    return output_write(output, text, error);
}

int findings_exit_code(const Findings *findings, const Args *args)
{
    const char *fail_on = args_text(args, "fail-on");
    if (g_strcmp0(fail_on, "never") == 0)
        return EXIT_CLEAN;
    Found counted = FOUND_FAILING | FOUND_FLAKY | FOUND_SUSPECT;
    if (g_strcmp0(fail_on, "flaky") == 0)
        counted = FOUND_FAILING | FOUND_FLAKY;
    else if (g_strcmp0(fail_on, "failing") == 0)
        counted = FOUND_FAILING | FOUND_SUSPECT;
    Found found = findings_found(findings);
    if (found & counted)
        return EXIT_FOUND;
    return found & FOUND_INCOMPLETE ? EXIT_UNUSABLE : EXIT_CLEAN;
}
