#include "trial/lab.h"

void trial_clear(Trial *trial)
{
    g_clear_pointer(&trial->condition, condition_free);
    g_clear_pointer(&trial->run, run_free);
    g_clear_pointer(&trial->log_path, g_free);
}

GArray *trials_new(void)
{
    GArray *trials = g_array_new(FALSE, TRUE, sizeof(Trial));
    g_array_set_clear_func(trials, (GDestroyNotify)trial_clear);
    return trials;
}

const OpenFactor *lab_factor(const Lab *lab, const char *name)
{
    for (guint i = 0; i < lab->factors->len; i++)
        if (g_str_equal(lab_factor_at(lab, i)->factor->name, name))
            return lab_factor_at(lab, i);
    return NULL;
}

gboolean lab_fork_honours(const Lab *lab, const Condition *condition)
{
    gboolean honours = condition_workers(condition) == 1;
    for (guint i = 0; honours && i < condition->setting_count; i++) {
        const Setting *setting = &condition->settings[i];
        const OpenFactor *open = lab_factor(lab, setting->factor);
        honours =
            open && open->factor->survives_fork && !g_str_equal(setting->value, REPEAT_ON_DISK);
    }
    return honours;
}

void lab_notice(const Lab *lab, const char *format, ...)
{
    if (!lab->observer.notice)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    lab->observer.notice(lab->observer.data, line);
}

void lab_phase(const Lab *lab, guint trials, const char *format, ...)
{
    if (!lab->observer.phase)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    lab->observer.phase(lab->observer.data, what, trials);
}
