/* Shell completions. Each shell's script is an asset, with gaps that the table of commands fills.
 */
#include "cli/command.h"
#include "system/embedded.h"
#include "system/error.h"

#include <stdio.h>

typedef struct {
    GString *commands, *flags, *choices;
} Gaps;

/* The words that may come first, with spaces between: "add show" from "add FILES... | show". */
static char *actions_of(const Command *command)
{
    GString *actions = g_string_new(NULL);
    g_auto(GStrv) forms = g_strsplit(command->usage, " | ", -1);
    for (char **form = forms; *form; form++)
        if (g_ascii_islower(**form))
            g_string_append_printf(actions, "%s%.*s", actions->len ? " " : "",
                                   (int)strcspn(*form, " "), *form);
    return g_string_free(actions, FALSE);
}

/* With spaces between, or NULL if the flag takes any value. */
static char *choices_of(const Flag *flag)
{
    return flag->kind == FLAG_CHOICE ? g_strdelimit(g_strdup(flag->placeholder), "|", ' ') : NULL;
}

static gboolean takes_path(const Flag *flag)
{
    return flag->placeholder && g_regex_match_simple("FILE|GLOB|PATH|DIR", flag->placeholder, 0, 0);
}

static void append_quoted(GString *out, const char *before, const char *text)
{
    g_autofree char *quoted = g_shell_quote(text);
    g_string_append(g_string_append(out, before), quoted);
}

static void add_bash(Gaps *gaps, const Command *command, const GPtrArray *flags)
{
    const char *name = command->name;
    g_string_append_printf(gaps->commands, "%s ", name);
    g_autofree char *actions = actions_of(command);
    if (*actions)
        g_string_append_printf(gaps->choices, "    %s:%s) choices='%s' ;;\n", name, name, actions);

    g_string_append_printf(gaps->flags, "    %s) flags='--help", name);
    for (guint i = 0; i < flags->len; i++) {
        const Flag *flag = flags->pdata[i];
        g_string_append_printf(gaps->flags, " --%s", flag->name);
        g_autofree char *choices = choices_of(flag);
        if (!choices)
            continue;
        g_string_append_printf(gaps->choices, "    %s:--%s", name, flag->name);
        if (flag->letter)
            g_string_append_printf(gaps->choices, " | %s:-%c", name, flag->letter);
        g_string_append_printf(gaps->choices, ") choices='%s' ;;\n", choices);
    }
    g_string_append(gaps->flags, "' ;;\n");
}

/* What follows a flag's name in a line for _arguments. */
static char *zsh_details(const Flag *flag)
{
    GString *out = g_string_new("[");
    for (const char *c = flag->help; *c; c++)
        g_string_append_printf(out, "%s%c", strchr("[]\\", *c) ? "\\" : "", *c);
    g_string_append_c(out, ']');
    g_autofree char *choices = choices_of(flag);
    if (choices)
        g_string_append_printf(out, ":%s:(%s)", flag->name, choices);
    else if (flag->kind != FLAG_SWITCH)
        g_string_append_printf(out, ":%s:%s", flag->name, takes_path(flag) ? "_files" : " ");
    return g_string_free(out, FALSE);
}

static void add_zsh(Gaps *gaps, const Command *command, const GPtrArray *flags)
{
    g_string_append_printf(gaps->commands, "        %s", command->name);
    append_quoted(gaps->commands, ":", command->summary);
    g_string_append_c(gaps->commands, '\n');

    g_string_append_printf(gaps->flags, "    %s) _arguments --help '*:file:_files'", command->name);
    g_autofree char *actions = actions_of(command);
    if (*actions)
        g_string_append_printf(gaps->flags, " '1:action:(%s)'", actions);
    for (guint i = 0; i < flags->len; i++) {
        const Flag *flag = flags->pdata[i];
        g_string_append_printf(gaps->flags, " \\\n        %s",
                               flag->kind == FLAG_TEXTS ? "\\*" : "");
        if (flag->letter)
            g_string_append_printf(gaps->flags, "{-%c,--%s}", flag->letter, flag->name);
        else
            g_string_append_printf(gaps->flags, "--%s", flag->name);
        g_autofree char *details = zsh_details(flag);
        append_quoted(gaps->flags, "", details);
    }
    g_string_append(gaps->flags, " ;;\n");
}

static void add_fish(Gaps *gaps, const Command *command, const GPtrArray *flags)
{
    g_string_append_printf(gaps->commands, "complete -c jostle -n '__jostle_in \"\"' -fa %s",
                           command->name);
    append_quoted(gaps->commands, " -d ", command->summary);
    g_string_append_c(gaps->commands, '\n');

    g_autofree char *start =
        g_strdup_printf("complete -c jostle -n '__jostle_in %s'", command->name);
    g_string_append_printf(gaps->flags, "%s -l help\n", start);
    g_autofree char *actions = actions_of(command);
    if (*actions)
        g_string_append_printf(gaps->flags, "%s -n '__fish_is_nth_token 2' -fa '%s'\n", start,
                               actions);
    for (guint i = 0; i < flags->len; i++) {
        const Flag *flag = flags->pdata[i];
        g_string_append_printf(gaps->flags, "%s -l %s", start, flag->name);
        if (flag->letter)
            g_string_append_printf(gaps->flags, " -s %c", flag->letter);
        if (flag->kind != FLAG_SWITCH)
            g_string_append(gaps->flags, takes_path(flag) ? " -r" : " -x");
        g_autofree char *choices = choices_of(flag);
        if (choices)
            append_quoted(gaps->flags, " -a ", choices);
        append_quoted(gaps->flags, " -d ", flag->help);
        g_string_append_c(gaps->flags, '\n');
    }
}

typedef struct {
    const char *name;
    void (*add)(Gaps *gaps, const Command *command, const GPtrArray *flags);
} Shell;

static const Shell shells[] = {{"bash", add_bash}, {"zsh", add_zsh}, {"fish", add_fish}};

static void fill_gap(GString *script, const char *gap, GString *text)
{
    g_autofree char *filling = g_strchomp(g_string_free(text, FALSE));
    g_string_replace(script, gap, filling, 1);
}

static void print_script(const Shell *shell)
{
    Gaps gaps = {g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
    for (const Command *const *command = commands_all(); *command; command++) {
        g_autoptr(GPtrArray) flags = command_flags(*command);
        shell->add(&gaps, *command, flags);
    }
    g_autofree char *asset = g_strconcat("cli/completion.", shell->name, NULL);
    g_autoptr(GString) script = g_string_new(embedded_get(asset, NULL));
    fill_gap(script, "@COMMANDS@", gaps.commands);
    fill_gap(script, "@FLAGS@", gaps.flags);
    fill_gap(script, "@CHOICES@", gaps.choices);
    fputs(script->str, stdout);
}

static int completion(const Args *args, GError **error)
{
    for (gsize i = 0; g_strv_length(args->operands) == 1 && i < G_N_ELEMENTS(shells); i++) {
        if (g_str_equal(*args->operands, shells[i].name)) {
            print_script(&shells[i]);
            return EXIT_CLEAN;
        }
    }
    fail_usage(error, "name one shell: bash, zsh or fish");
    return EXIT_ERROR;
}

const Command completion_command = {
    .name = "completion",
    .usage = "bash | zsh | fish",
    .summary = "Print a shell's completions",
    .description =
        "Prints a script that completes jostle's commands and flags. 'make install' and\n"
        "the .deb put it in place already.",
    .examples = "source <(jostle completion bash)\n"
                "jostle completion fish > ~/.config/fish/completions/jostle.fish\n",
    .run = completion,
};
