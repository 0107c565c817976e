#include "system/launch.h"

Launch *launch_new(char *const *argv, const char *directory, const char *scratch)
{
    Launch *launch = g_new0(Launch, 1);
    launch_set_argv(launch, argv);
    launch->env = g_get_environ();
    launch->directory = g_strdup(directory);
    launch->scratch = g_strdup(scratch);
    launch->replacements =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    launch->passes = 1;
    for (int i = 0; i < NAMESPACE_COUNT; i++)
        launch->namespaces[i] = -1;
    return launch;
}

void launch_free(Launch *launch)
{
    g_strfreev(launch->argv);
    g_strfreev(launch->env);
    g_free(launch->directory);
    g_free(launch->scratch);
    g_hash_table_unref(launch->replacements);
    g_free(launch);
}

void launch_set_argv(Launch *launch, char *const *argv)
{
    GStrv copy = g_strdupv((char **)argv);
    g_strfreev(launch->argv);
    launch->argv = copy;
}

void launch_add_arg(Launch *launch, const char *argument)
{
    guint count = g_strv_length(launch->argv);
    launch->argv = g_renew(char *, launch->argv, count + 2);
    launch->argv[count] = g_strdup(argument);
    launch->argv[count + 1] = NULL;
}

void launch_setenv(Launch *launch, const char *name, const char *value)
{
    launch->env = value ? g_environ_setenv(launch->env, name, value, TRUE)
                        : g_environ_unsetenv(launch->env, name);
}

static void set_joined(Launch *launch, const char *name, const char *first, const char *separator,
                       const char *second)
{
    gboolean both = first && *first && second && *second;
    g_autofree char *joined =
        g_strconcat(first ? first : "", both ? separator : "", second ? second : "", NULL);
    launch_setenv(launch, name, joined);
}

void launch_prepend_env(Launch *launch, const char *name, const char *value, const char *separator)
{
    set_joined(launch, name, value, separator, g_environ_getenv(launch->env, name));
}

void launch_append_env(Launch *launch, const char *name, const char *value, const char *separator)
{
    set_joined(launch, name, g_environ_getenv(launch->env, name), separator, value);
}

void launch_keep_env(Launch *launch, const char *name, const char *value, char separator)
{
    launch_append_env(launch, name, value, (char[]){separator, 0});
    g_autofree char *keeper = g_strconcat("JOSTLE_KEEP_", name, NULL);
    g_autofree char *kept = g_strdup_printf("%c%s", separator, value);
    launch_setenv(launch, keeper, kept);
}

char *launch_scratch_path(const Launch *launch, const char *name)
{
    return g_build_filename(launch->scratch, name, NULL);
}
