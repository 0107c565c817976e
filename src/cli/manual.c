/* The man page, from the table of commands. */
#include "cli/command.h"
#include "system/embedded.h"
#include "system/error.h"

#include <stdio.h>

/* Quotes and dashes are spelled out, so that a command can be copied from the page. */
static void append_roff(GString *out, const char *text)
{
    for (const char *c = text; *c; c++) {
        static const char special[] = "\\-'`\"~^";
        static const char *const spelled[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                              "\\(dq", "\\(ti", "\\(ha"};
        const char *at = strchr(special, *c);
        gboolean starts_line = out->len == 0 || out->str[out->len - 1] == '\n';
        if (at)
            g_string_append(out, spelled[at - special]);
        else if (starts_line && *c == '\n')
            g_string_append(out, ".PP\n");
        else
            g_string_append_printf(out, "%s%c", starts_line && *c == '.' ? "\\&" : "", *c);
    }
}

static void append_between(GString *out, const char *before, const char *text, const char *after)
{
    append_roff(g_string_append(out, before), text);
    g_string_append(out, after);
}

static void append_flag(GString *out, const Flag *flag)
{
    g_string_append(out, ".TP\n");
    if (flag->letter)
        g_string_append_printf(out, "\\fB\\-%c\\fR, ", flag->letter);
    append_between(out, "\\fB\\-\\-", flag->name, "\\fR");
    if (flag->placeholder)
        append_between(out, " \\fI", flag->placeholder, "\\fR");
    append_between(out, "\n", flag->help, "\n");
}

static void append_command(GString *out, const Command *command)
{
    append_between(out, ".SS jostle ", command->name, "\n");
    append_between(out, "\\fBjostle ", command->name, "\\fR ");
    append_between(out, "", command->usage, "\n.PP\n");
    append_between(out, "", command->description, "\n");
    g_autoptr(GPtrArray) flags = command_flags(command);
    for (guint i = 0; i < flags->len; i++)
        append_flag(out, flags->pdata[i]);
    append_between(out, ".PP\nExamples:\n.RS 4\n.nf\n", command->examples, ".fi\n.RE\n");
}

static int manual(const Args *args, GError **error)
{
    if (*args->operands) {
        fail_usage(error, "unexpected '%s'; for one command, use 'jostle COMMAND --help'",
                   *args->operands);
        return EXIT_ERROR;
    }
    g_autoptr(GString) commands = g_string_new(NULL);
    for (const Command *const *command = commands_all(); *command; command++) {
        append_between(commands, ".TP 14\n.B ", (*command)->name, "\n");
        append_between(commands, "", (*command)->summary, "\n");
    }
    for (const Command *const *command = commands_all(); *command; command++)
        append_command(commands, *command);

    g_autoptr(GString) page = g_string_new(embedded_get("cli/jostle.1", NULL));
    g_string_replace(page, "@VERSION@", JOSTLE_VERSION, 1);
    g_string_replace(page, "@COMMANDS@\n", commands->str, 1);
    fputs(page->str, stdout);
    return EXIT_CLEAN;
}

const Command manual_command = {
    .name = "manual",
    .usage = "",
    .summary = "Print the man page",
    .description = "Prints the man page as roff, for a jostle that was installed without one.",
    .examples = "jostle manual | man -l -\n",
    .run = manual,
};
