#include "cli/delay-flags.h"

#include "cli/output.h"
#include "system/error.h"
#include "system/files.h"
#include "system/text.h"

#include <limits.h>

#define SETTINGS_SIZE_LIMIT ((gsize)1 << 20)

static const char *monster_key(const char *flag)
{
    static const char *const keys[][2] = {
        {"include", "include"}, {"exclude", "exclude"},         {"mode", "mode"},
        {"runs", "runs"},       {"min-delay", "minDelayMs"},    {"max-delay", "maxDelayMs"},
        {"cmd", "testCommand"}, {"keep-on-fail", "keepOnFail"}, {"keep-all", "keepAll"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_str_equal(flag, keys[i][0]))
            return keys[i][1];
    return NULL;
}

/* Keys that mean nothing here, such as "distribution", are passed over. */
static gboolean read_monster_settings(const char *name, const Args *args, const GPtrArray *flags,
                                      GError **error)
{
    g_autoptr(json_t) settings = json_read_file(name, SETTINGS_SIZE_LIMIT, error);
    if (!settings)
        return FALSE;
    if (!json_is_object(settings))
        return fail_usage(error, "%s must hold one JSON object", name);
    for (guint i = 0; i < flags->len; i++) {
        const Flag *flag = flags->pdata[i];
        const char *key = monster_key(flag->name);
        const json_t *value = key ? json_object_get(settings, key) : NULL;
        gboolean is_set =
            args_has(args, flag->name) || (args->command && g_str_equal(flag->name, "cmd"));
        if (!value || (is_set && !g_str_equal(key, "exclude")))
            continue;
        g_autofree char *where = g_strdup_printf("%s: \"%s\"", name, key);
        if (!flag_store_json(flag, value, args->values, where, error))
            return FALSE;
    }
    return TRUE;
}

gboolean delay_flags_settle(const Args *args, const GPtrArray *flags, GError **error)
{
    guint globs = g_strv_length(args->operands);
    if (globs > 0)
        json_object_set_new(args->values, "include", json_texts(args->operands, globs));
    static const char *const names[] = {".flakemonsterrc.json", "flakemonster.config.json"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (file_exists_in(".", names[i]))
            return read_monster_settings(names[i], args, flags, error);
    return TRUE;
}

void say_skipped(const GPtrArray *skipped)
{
    for (guint i = 0; i < skipped->len; i++) {
        g_autofree char *reason = text_clean(skipped->pdata[i], PATH_MAX);
        say("left alone %s", reason);
    }
}
