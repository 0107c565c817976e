#include "quarantine/owners.h"

#include "runners/reveal.h"
#include "source/glob.h"

typedef struct {
    Glob *itself, *contents; /* either may be NULL */
    char *names;
} Rule;

struct Owners {
    GArray *rules;
};

static void rule_clear(gpointer data)
{
    Rule *rule = data;
    g_clear_pointer(&rule->itself, glob_free);
    g_clear_pointer(&rule->contents, glob_free);
    g_free(rule->names);
}

static char *names_in(const char *text)
{
    g_autofree char *code = g_strndup(text, strcspn(text, "#"));
    g_auto(GStrv) words = g_regex_split_simple("\\s+", g_strstrip(code), 0, 0);
    return g_strjoinv(" ", words);
}

static void add_rule(Owners *owners, const char *line, const char *section_names)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (; *line && !g_ascii_isspace(*line); line++) {
        line += line[0] == '\\' && line[1] && strchr(" #", line[1]);
        g_string_append_c(pattern, *line);
    }
    gboolean is_folder = g_str_has_suffix(pattern->str, "/");
    g_string_truncate(pattern, pattern->len - is_folder);
    if (!strchr(pattern->str, '/'))
        g_string_prepend(pattern, pattern->len ? "**/" : "**");
    const char *glob = pattern->str + (*pattern->str == '/');
    g_autofree char *contents = g_strconcat(glob, "/**", NULL);
    g_autofree char *names = names_in(line);
    /* Unlike in .gitignore, a closing star takes in no folders. */
    Rule rule = {is_folder ? NULL : glob_new(glob),
                 g_str_has_suffix(glob, "/*") ? NULL : glob_new(contents),
                 g_strdup(*names ? names : section_names)};
    g_array_append_val(owners->rules, rule);
}

Owners *owners_load(const char *root)
{
    static const char *const paths[] = {".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS",
                                        ".gitlab/CODEOWNERS"};
    g_autofree char *text = NULL;
    for (gsize i = 0; !text && i < G_N_ELEMENTS(paths); i++)
        text = project_file(root, paths[i]);
    Owners *owners = g_new(Owners, 1);
    owners->rules = g_array_new(FALSE, FALSE, sizeof(Rule));
    g_array_set_clear_func(owners->rules, rule_clear);

    g_autofree char *section_names = g_strdup("");
    g_auto(GStrv) lines = g_strsplit_set(text ? text : "", "\r\n", -1);
    for (char **line = lines; *line; line++) {
        const char *start = g_strstrip(*line);
        if (start[*start == '^'] == '[' && strchr(start, ']')) {
            g_free(section_names);
            section_names = names_in(strrchr(start, ']') + 1);
        } else if (*start && *start != '#') {
            add_rule(owners, start, section_names);
        }
    }
    return owners;
}

void owners_free(Owners *owners)
{
    g_array_unref(owners->rules);
    g_free(owners);
}

char *owners_of(const Owners *owners, const char *path)
{
    for (guint i = owners->rules->len; i-- > 0;) {
        const Rule *rule = &g_array_index(owners->rules, Rule, i);
        if ((rule->itself && glob_matches(rule->itself, path)) ||
            (rule->contents && glob_matches(rule->contents, path)))
            return *rule->names ? g_strdup(rule->names) : NULL;
    }
    return NULL;
}
