#include "model/tests.h"

struct TestTable {
    GMutex lock;
    GStringChunk *text;
    GPtrArray *ids;
    GHashTable *index_of;
};

TestTable *test_table_new(void)
{
    TestTable *table = g_new0(TestTable, 1);
    g_mutex_init(&table->lock);
    table->text = g_string_chunk_new(1 << 16);
    table->ids = g_ptr_array_new();
    table->index_of = g_hash_table_new(g_str_hash, g_str_equal);
    return table;
}

void test_table_free(TestTable *table)
{
    g_mutex_clear(&table->lock);
    g_string_chunk_free(table->text);
    g_ptr_array_unref(table->ids);
    g_hash_table_unref(table->index_of);
    g_free(table);
}

static TestIndex find_locked(const TestTable *table, const char *id)
{
    gpointer index = NULL;
    gboolean known = g_hash_table_lookup_extended(table->index_of, id, NULL, &index);
    return known ? GPOINTER_TO_UINT(index) : NO_TEST;
}

TestIndex test_table_add(TestTable *table, const char *id)
{
    g_mutex_lock(&table->lock);
    TestIndex test = find_locked(table, id);
    if (test == NO_TEST) {
        char *kept = g_string_chunk_insert(table->text, id);
        test = table->ids->len;
        g_ptr_array_add(table->ids, kept);
        g_hash_table_insert(table->index_of, kept, GUINT_TO_POINTER(test));
    }
    g_mutex_unlock(&table->lock);
    return test;
}

TestIndex test_table_find(TestTable *table, const char *id)
{
    g_mutex_lock(&table->lock);
    TestIndex test = find_locked(table, id);
    g_mutex_unlock(&table->lock);
    return test;
}

guint test_table_size(TestTable *table)
{
    g_mutex_lock(&table->lock);
    guint size = table->ids->len;
    g_mutex_unlock(&table->lock);
    return size;
}

const char *test_table_id(TestTable *table, TestIndex test)
{
    g_mutex_lock(&table->lock);
    const char *id = table->ids->pdata[test];
    g_mutex_unlock(&table->lock);
    return id;
}

const char *test_id_name(const char *id)
{
    const char *separator = strstr(id, "::");
    return separator ? separator + 2 : id;
}

char *test_id_file(const char *id)
{
    const char *separator = strstr(id, "::");
    return g_strndup(id, separator ? separator - id : 0);
}
