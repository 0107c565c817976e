#include "config/config.h"

#include "system/error.h"
#include "system/files.h"

#define CONFIG_BYTES (1 << 20)

json_t *config_load(const char *project, GError **error)
{
    if (!file_exists_in(project, CONFIG_FILE))
        return json_object();
    g_autofree char *path = g_str_equal(project, ".")
                                ? g_strdup(CONFIG_FILE)
                                : g_build_filename(project, CONFIG_FILE, NULL);
    g_autoptr(json_t) config = json_read_file(path, CONFIG_BYTES, error);
    if (!config)
        return NULL;
    if (!json_is_object(config)) {
        fail_usage(error, "%s must hold an object, such as {\"cmd\": \"npm test\"}", path);
        return NULL;
    }
    const json_t *version = json_object_get(config, "version");
    if (version && json_number_value(version) != CONFIG_VERSION) {
        fail_usage(error, "%s: this jostle reads \"version\": %d; mend the file or upgrade jostle",
                   path, CONFIG_VERSION);
        return NULL;
    }
    json_object_del(config, "version");
    json_object_del(config, "$schema");
    return g_steal_pointer(&config);
}

char *config_flag_name(const char *key)
{
    GString *name = g_string_new(NULL);
    for (const char *at = key; *at; at++) {
        if (at > key && g_ascii_isupper(*at) && g_ascii_islower(at[-1]))
            g_string_append_c(name, '-');
        g_string_append_c(name, *at == '_' ? '-' : g_ascii_tolower(*at));
    }
    return g_string_free(name, FALSE);
}
