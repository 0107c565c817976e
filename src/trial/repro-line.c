#include "trial/repro-line.h"

#include "system/json.h"
#include "system/text.h"

char *repro_line_native(Lab *lab, const Condition *condition)
{
    Suite *suite = ((LocalLab *)lab)->suite;
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < condition->setting_count; i++) {
        const Setting *setting = &condition->settings[i];
        const OpenFactor *open = lab_factor(lab, setting->factor);
        g_autofree char *words = open && open->factor->assignments
                                     ? open->factor->assignments(open->state, setting->value)
                                     : NULL;
        if (!words)
            return NULL;
        g_string_append_printf(line, "%s%s", words, *words ? " " : "");
    }
    g_autofree char *command = suite->runner->repro ? suite->runner->repro(suite, condition) : NULL;
    if (!command)
        return NULL;
    /* Assignments before a compound command would reach only its first part. */
    if (line->len > 0 && !suite->words && strstr(command, suite->line))
        return g_strdup_printf("(export %s; %s)", g_strchomp(line->str), command);
    return g_strconcat(line->str, command, NULL);
}

json_t *suite_replay_options(const Suite *suite)
{
    static const char *const names[] = {"runner",    "results",       "junit-flag", "timeout",
                                        "framework", "configuration", "no-build",   "exclude"};
    json_t *options = json_object();
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        json_object_set(options, names[i], json_object_get(suite->options, names[i]));
    return options;
}

static void append_flag(GString *line, const char *name, const json_t *value)
{
    for (gsize i = 0; i < json_array_size(value); i++)
        append_flag(line, name, json_array_get(value, i));
    g_autofree char *word =
        json_is_string(value) ? g_strdup_printf("--%s=%s", name, json_string_value(value))
        : json_is_real(value) ? g_strdup_printf("--%s=%.0fms", name, json_real_value(value))
        : json_is_true(value) ? g_strconcat("--", name, NULL)
                              : NULL;
    if (word)
        shell_append(line, word);
}

char *repro_line_replay(Lab *lab, const Condition *condition, TestIndex test, guint runs)
{
    const LocalLab *local = (LocalLab *)lab;
    GString *line = g_string_new(NULL);
    shell_append(line, local->options.program);
    shell_append(line, "repro");
    shell_append(line, test_table_id(lab->tests, test));
    gboolean alone = condition->tests && condition->tests->len == 1;
    if (alone || !condition->tests)
        shell_append(line, alone ? "--alone" : "--whole-suite");
    for (guint i = 0; !alone && condition->tests && i < condition->tests->len; i++) {
        shell_append(line, "--order");
        shell_append(line, test_table_id(lab->tests, condition_test(condition, i)));
    }
    for (guint i = 0; i < condition->setting_count; i++) {
        g_autofree char *setting =
            g_strconcat(condition->settings[i].factor, "=", condition->settings[i].value, NULL);
        shell_append(line, "--with");
        shell_append(line, setting);
    }
    g_string_append_printf(line, " --runs %u", runs);
    g_autoptr(json_t) options = suite_replay_options(local->suite);
    for (void *at = json_object_iter(options); at; at = json_object_iter_next(options, at))
        append_flag(line, json_object_iter_key(at), json_object_iter_value(at));

    g_autofree char *command =
        local->suite->words ? shell_join(local->suite->words) : g_shell_quote(local->suite->line);
    g_string_append_printf(line, " %s %s", local->suite->words ? "--" : "--cmd", command);
    return g_string_free(line, FALSE);
}
