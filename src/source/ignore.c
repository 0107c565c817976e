#include "source/ignore.h"

#include "source/glob.h"
#include "source/parse.h"
#include "system/files.h"

typedef struct {
    char *prefix; /* the folder, with a slash at its end */
    Glob *glob;
    gboolean negated, folders_only, anchored;
} Rule;

static void rule_clear(gpointer data)
{
    Rule *rule = data;
    g_free(rule->prefix);
    glob_free(rule->glob);
}

GArray *ignore_new(void)
{
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(Rule));
    g_array_set_clear_func(rules, rule_clear);
    return rules;
}

void ignore_add(GArray *rules, const char *folder, const char *line)
{
    Rule rule = {.negated = *line == '!'};
    g_autofree char *pattern = g_strchomp(g_strdup(line + rule.negated));
    if (!*pattern || *line == '#')
        return;
    rule.folders_only = g_str_has_suffix(pattern, "/");
    pattern[strlen(pattern) - rule.folders_only] = '\0';
    rule.anchored = strchr(pattern, '/') != NULL;
    rule.glob = glob_new(pattern + (*pattern == '/'));
    rule.prefix = g_strconcat(folder, g_str_has_suffix(folder, "/") ? "" : "/", NULL);
    g_array_append_val(rules, rule);
}

void ignore_load(GArray *rules, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    /* As bytes, like git: a comment in another encoding must not void the rules. */
    g_autofree char *text = source_read(path, NULL, NULL);
    if (!text)
        return;
    g_auto(GStrv) lines =
        g_strsplit(text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0), "\n", -1);
    for (char **line = lines; *line; line++)
        ignore_add(rules, folder, *line);
}

static gboolean inherit(GArray *rules, const char *folder)
{
    if (file_exists_in(folder, ".git")) {
        ignore_load(rules, folder, ".git/info/exclude");
        return TRUE;
    }
    g_autofree char *parent = g_path_get_dirname(folder);
    if (g_str_equal(parent, folder) || !inherit(rules, parent))
        return FALSE;
    ignore_load(rules, parent, ".gitignore");
    /* Whoever asks for an ignored folder wants what is in it. */
    if (ignore_matches(rules, folder, TRUE))
        g_array_set_size(rules, 0);
    return TRUE;
}

void ignore_inherit(GArray *rules, const char *folder)
{
    inherit(rules, folder);
}

gboolean ignore_matches(const GArray *rules, const char *path, gboolean is_folder)
{
    const char *name = strrchr(path, '/') + 1;
    for (guint i = rules->len; i-- > 0;) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        if ((is_folder || !rule->folders_only) && g_str_has_prefix(path, rule->prefix) &&
            glob_matches(rule->glob, rule->anchored ? path + strlen(rule->prefix) : name))
            return !rule->negated;
    }
    return FALSE;
}
