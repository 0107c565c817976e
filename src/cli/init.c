#include "api/init.h"
#include "cli/command.h"
#include "cli/output.h"
#include "system/error.h"
#include "system/text.h"

#include <unistd.h>

static const Flag flags[] = {
    {"framework", 0, FLAG_CHOICE, INIT_FRAMEWORKS, "The test framework (default: detected)"},
    {"cmd", 'c', FLAG_TEXT, "LINE", "The test command, as a shell line (default: detected)"},
    {"ci", 0, FLAG_CHOICE, INIT_SERVICES, "Add a workflow that runs gate and scan"},
    {"write", 0, FLAG_SWITCH, NULL, "Write the files instead of showing them"},
    {0},
};

/* Returns how many of the files are new. */
static guint append_files(GString *out, const InitPlan *plan, gboolean written, const Style *style)
{
    guint fresh = 0;
    for (guint i = 0; i < plan->files->len; i++) {
        const InitFile *file = &g_array_index(plan->files, InitFile, i);
        fresh += !file->exists;
        if (file->exists)
            g_string_append_printf(out, "Kept %s, which already exists.\n", file->name);
        else if (written)
            g_string_append_printf(out, "Wrote %s.\n", file->name);
        else
            g_string_append_printf(out, "%s--- %s%s\n%s\n", style->bold, file->name, style->reset,
                                   file->text);
    }
    return fresh;
}

static void describe(GString *out, const InitPlan *plan, gboolean written, const Style *style)
{
    g_string_append_printf(out, "Test command: %s\n", plan->command);
    if (plan->framework)
        g_string_append_printf(out, "Framework: %s\n\n", plan->framework);
    else
        g_string_append(out, "There is no set-up file for this runner; --framework names one of "
                             "those that have one.\n\n");
    guint fresh = append_files(out, plan, written, style);
    if (plan->steps->len)
        g_string_append_printf(out, "\n%sLeft for you to do:%s\n", style->bold, style->reset);
    for (guint i = 0; i < plan->steps->len; i++)
        g_string_append_printf(out, "  %s\n", (char *)plan->steps->pdata[i]);
    if (fresh && !written)
        g_string_append_printf(out, "\nNothing is written yet. Add --write to create %u file%s.\n",
                               fresh, plural(fresh));
}

static int run(const Args *args, GError **error)
{
    if (*args->operands) {
        fail_usage(
            error,
            "init works in the current folder and takes no '%s'; a test command goes after '--'",
            *args->operands);
        return EXIT_ERROR;
    }
    g_autofree char *typed = args->command ? shell_join(args->command) : NULL;
    g_autofree char *project = g_get_current_dir();
    InitOptions options = {project, typed ?: args_text(args, "cmd"), args_text(args, "framework"),
                           args_text(args, "ci")};
    g_autoptr(InitPlan) plan = init_plan_new(&options, error);
    gboolean write = args_switch(args, "write");
    if (!plan || (write && !init_plan_write(plan, error)))
        return EXIT_ERROR;
    Output output = {.style = style_for(STDOUT_FILENO)};
    g_autoptr(GString) text = g_string_new(NULL);
    describe(text, plan, write, output.style);
    return output_write(&output, text, error) ? EXIT_CLEAN : EXIT_ERROR;
}

const Command init_command = {
    .name = "init",
    .usage = "[flags] [-- COMMAND]",
    .summary = "Set a project up: jostle.json, seeded randomness and CI",
    .description =
        "Shows, or with --write creates, jostle.json and a set-up file that seeds\n"
        "randomness for each test and prints the seed when one fails. It never changes a\n"
        "file that exists: where one needs a line added, it tells you which.",
    .examples = "jostle init\n"
                "jostle init --write --ci github\n"
                "jostle init --framework playwright --write\n",
    .flags = {flags},
    .run = run,
};
