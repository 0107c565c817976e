#include "model/condition.h"

Condition *condition_new(void)
{
    return g_new0(Condition, 1);
}

Condition *condition_copy(const Condition *condition)
{
    Condition *copy = g_memdup2(condition, sizeof *condition);
    if (copy->tests)
        g_array_ref(copy->tests);
    return copy;
}

void condition_free(Condition *condition)
{
    g_clear_pointer(&condition->tests, g_array_unref);
    g_free(condition);
}

static guint position_of(const Condition *condition, const char *factor)
{
    guint at = 0;
    while (at < condition->setting_count && !g_str_equal(condition->settings[at].factor, factor))
        at++;
    return at;
}

const char *condition_get(const Condition *condition, const char *factor)
{
    guint at = position_of(condition, factor);
    return at < condition->setting_count ? condition->settings[at].value : NULL;
}

/* Not g_intern_string(): a hunt makes thousands of values, and that leaks a table as it grows. */
static const char *intern(const char *text)
{
    static GMutex lock;
    static GStringChunk *all;
    g_mutex_lock(&lock);
    if (!all)
        all = g_string_chunk_new(4096);
    const char *kept = g_string_chunk_insert_const(all, text);
    g_mutex_unlock(&lock);
    return kept;
}

void condition_set(Condition *condition, const char *factor, const char *value)
{
    guint at = position_of(condition, factor);
    if (value) {
        g_assert(at < MAX_SETTINGS);
        condition->settings[at] = (Setting){intern(factor), intern(value)};
        condition->setting_count = MAX(condition->setting_count, at + 1);
    } else if (at < condition->setting_count) {
        condition->setting_count--;
        memmove(&condition->settings[at], &condition->settings[at + 1],
                (condition->setting_count - at) * sizeof(Setting));
    }
}

void condition_set_tests(Condition *condition, const TestIndex *tests, guint count)
{
    GArray *list = g_array_sized_new(FALSE, FALSE, sizeof(TestIndex), count);
    g_array_append_vals(list, tests, count);
    g_clear_pointer(&condition->tests, g_array_unref);
    condition->tests = list;
}

static guint32 number_at(const Condition *condition, const char *factor, guint32 neutral)
{
    const char *value = condition_get(condition, factor);
    return value ? (guint32)g_ascii_strtoull(value, NULL, 10) : neutral;
}

guint condition_workers(const Condition *condition)
{
    gboolean ordered = condition->tests || condition_shuffle(condition);
    return number_at(condition, FACTOR_WORKERS, ordered ? 1 : 0);
}

guint32 condition_shuffle(const Condition *condition)
{
    return number_at(condition, FACTOR_ORDER, 0);
}

gboolean condition_repeats(const Condition *condition)
{
    return g_strcmp0(condition_get(condition, FACTOR_REPEAT), REPEAT_IN_PROCESS) == 0;
}

json_t *condition_to_json(const Condition *condition, TestTable *table)
{
    json_t *tests = condition->tests ? json_array() : json_null();
    for (guint i = 0; condition->tests && i < condition->tests->len; i++)
        json_array_append_new(tests,
                              json_string(test_table_id(table, condition_test(condition, i))));
    json_t *factors = json_object();
    for (guint i = 0; i < condition->setting_count; i++)
        json_object_set_new(factors, condition->settings[i].factor,
                            json_string(condition->settings[i].value));
    return json_pack("{so so sI}", "tests", tests, "factors", factors, "seed",
                     (json_int_t)condition->seed);
}

Condition *condition_from_json(const json_t *json, TestTable *table)
{
    json_t *factors = json_object_get(json, "factors");
    const json_t *tests = json_object_get(json, "tests");
    if (!json_is_object(factors) || json_object_size(factors) > MAX_SETTINGS)
        return NULL;

    g_autoptr(Condition) condition = condition_new();
    condition->seed = (guint32)json_integer_value(json_object_get(json, "seed"));
    for (void *at = json_object_iter(factors); at; at = json_object_iter_next(factors, at))
        condition_set(condition, json_object_iter_key(at),
                      json_string_value(json_object_iter_value(at)));
    if (json_is_array(tests))
        condition_set_tests(condition, NULL, 0);
    for (gsize i = 0; i < json_array_size(tests); i++) {
        const char *id = json_string_value(json_array_get(tests, i));
        if (!id)
            return NULL;
        TestIndex test = test_table_add(table, id);
        g_array_append_val(condition->tests, test);
    }
    return g_steal_pointer(&condition);
}

guint32 seed_derive(guint32 base, guint32 index)
{
    if (index == 0)
        return base;
    /* The SplitMix64 finaliser: neighbouring inputs give unrelated seeds. */
    guint64 mixed = ((guint64)base << 32 | index) + 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return (guint32)(mixed ^ mixed >> 31);
}
