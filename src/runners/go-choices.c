#include "runners/go-choices.h"

#include "system/json.h"

struct GoFamilies {
    GHashTable *subtests; /* their ids */
    GHashTable *sizes;    /* a top-level test's id -> how many it has */
};

static char *top_of(const char *id)
{
    const char *name = test_id_name(id);
    return g_strndup(id, name - id + strcspn(name, "/"));
}

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void count_under_top(GHashTable *counts, const char *id)
{
    char *top = top_of(id);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, top));
    g_hash_table_insert(counts, top, GUINT_TO_POINTER(count + 1));
}

GoFamilies *go_families_new(TestTable *tests, const Run *whole)
{
    GoFamilies *families = g_new(GoFamilies, 1);
    *families = (GoFamilies){table_new(), table_new()};
    for (guint i = 0; i < whole->outcomes->len; i++) {
        const char *id = test_table_id(tests, run_outcome(whole, i)->test);
        if (strchr(test_id_name(id), '/') && g_hash_table_add(families->subtests, g_strdup(id)))
            count_under_top(families->sizes, id);
    }
    return families;
}

void go_families_free(GoFamilies *families)
{
    g_hash_table_unref(families->subtests);
    g_hash_table_unref(families->sizes);
    g_free(families);
}

GHashTable *go_ancestors(TestTable *tests, const GArray *list)
{
    GHashTable *ancestors = table_new();
    for (guint i = 0; i < list->len; i++) {
        const char *id = test_table_id(tests, g_array_index(list, TestIndex, i));
        for (const char *at = test_id_name(id); (at = strchr(at, '/')); at++)
            g_hash_table_add(ancestors, g_strndup(id, at - id));
    }
    return ancestors;
}

/* The top-level tests all of whose subtests are listed. Running those whole keeps the pattern
 * short, and finds subtests whose names change from run to run. */
static GHashTable *complete_families(TestTable *tests, const Condition *condition,
                                     const GoFamilies *families)
{
    GHashTable *counts = table_new();
    for (guint i = 0; families && i < condition->tests->len; i++) {
        const char *id = test_table_id(tests, condition_test(condition, i));
        if (g_hash_table_contains(families->subtests, id))
            count_under_top(counts, id);
    }
    GHashTableIter each;
    gpointer top = NULL;
    gpointer count = NULL;
    for (g_hash_table_iter_init(&each, counts); g_hash_table_iter_next(&each, &top, &count);)
        if (count != g_hash_table_lookup(families->sizes, top))
            g_hash_table_iter_remove(&each);
    return counts;
}

/* Objects keep their keys in order, so they serve as ordered sets. */
static json_t *member(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static void append_escaped(GString *pattern, const char *text)
{
    for (; *text; text++) {
        if (*text == '/')
            g_string_append(pattern, "$/^");
        else if (strchr("\\.+*?()|[]{}^$", *text))
            g_string_append_c(g_string_append_c(pattern, '\\'), *text);
        else
            g_string_append_c(pattern, *text);
    }
}

/* `groups` has the last part of each name under the rest: "^A$/^(x|y)$|^(B|C)$". */
static json_t *pattern_of(json_t *groups)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    const char *parent = NULL;
    json_t *names = NULL;
    json_object_foreach(groups, parent, names)
    {
        g_string_append(pattern, pattern->len ? "|^" : "^");
        append_escaped(pattern, parent);
        gboolean several = json_object_size(names) > 1;
        g_string_append(pattern, several ? "(" : "");
        for (void *at = json_object_iter(names); at;) {
            append_escaped(pattern, json_object_iter_key(at));
            at = json_object_iter_next(names, at);
            g_string_append(pattern, at ? "|" : several ? ")$" : "$");
        }
    }
    return json_text(pattern->str);
}

static json_t *choice_of(const char *name, json_t *package)
{
    json_t *order = json_array();
    json_t *tops = member(package, "order");
    for (void *at = json_object_iter(tops); at; at = json_object_iter_next(tops, at))
        json_array_append_new(order, json_text(json_object_iter_key(at)));
    return json_pack("{so so so}", "Package", json_text(name), "Run",
                     pattern_of(member(package, "groups")), "Order", order);
}

/* What is listed last must run last, so a package or a parent takes its last member's place. */
static json_t *move_to_end(json_t *object, const char *key)
{
    json_t *value = json_incref(member(object, key));
    json_object_del(object, key);
    json_object_set_new(object, key, value);
    return value;
}

json_t *go_choices(TestTable *tests, const Condition *condition, const GoFamilies *families)
{
    g_autoptr(GHashTable) ancestors = go_ancestors(tests, condition->tests);
    g_autoptr(GHashTable) complete = complete_families(tests, condition, families);
    g_autoptr(json_t) packages = json_object();
    for (guint i = 0; i < condition->tests->len; i++) {
        const char *id = test_table_id(tests, condition_test(condition, i));
        if (g_hash_table_contains(ancestors, id))
            continue;
        g_autofree char *path = test_id_file(id);
        g_autofree char *top = top_of(id);
        json_t *package = move_to_end(packages, path);
        move_to_end(member(package, "order"), test_id_name(top));

        const char *name = test_id_name(g_hash_table_contains(complete, top) ? top : id);
        const char *last = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
        g_autofree char *parent = g_strndup(name, last - name);
        member(member(member(package, "groups"), parent), last);
    }
    json_t *choices = json_array();
    for (void *at = json_object_iter(packages); at; at = json_object_iter_next(packages, at))
        json_array_append_new(choices,
                              choice_of(json_object_iter_key(at), json_object_iter_value(at)));
    return choices;
}
