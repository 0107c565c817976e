#include "cli/help.h"

#define FLAG_COLUMN 28

char *help_overview(void)
{
    GString *out = g_string_new(
        "jostle finds flaky tests, names the cause and proves it with a command that fails.\n\n"
        "Usage: jostle COMMAND [flags] [-- TEST COMMAND]\n\nCommands:\n");
    for (const Command *const *command = commands_all(); *command; command++)
        g_string_append_printf(out, "  %-13s %s\n", (*command)->name, (*command)->summary);
    g_string_append(out,
                    "\nStart with 'jostle hunt' in your project. 'jostle COMMAND --help' says more."
                    "\n\nExit codes: 0 nothing found, 1 found, 2 bad usage or input, 3 no usable "
                    "results.\n");
    return g_string_free(out, FALSE);
}

static void append_flag(GString *out, const Flag *flag)
{
    gsize start = out->len;
    if (flag->letter)
        g_string_append_printf(out, "  -%c, --%s", flag->letter, flag->name);
    else
        g_string_append_printf(out, "      --%s", flag->name);
    if (flag->placeholder)
        g_string_append_printf(out, " %s", flag->placeholder);
    if (out->len - start >= FLAG_COLUMN - 1) {
        g_string_append_c(out, '\n');
        start = out->len;
    }
    g_string_append_printf(out, "%*s%s\n", (int)(FLAG_COLUMN - (out->len - start)), "", flag->help);
}

char *help_for(const Command *command)
{
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "Usage: jostle %s %s\n\n%s\n", command->name, command->usage,
                           command->description);
    g_autoptr(GPtrArray) flags = command_flags(command);
    if (flags->len > 0)
        g_string_append(out, "\nFlags:\n");
    for (guint i = 0; i < flags->len; i++)
        append_flag(out, flags->pdata[i]);

    g_string_append(out, "\nExamples:\n");
    g_auto(GStrv) lines = g_strsplit(command->examples, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(out, "  %s\n", *line);
    return g_string_free(out, FALSE);
}
