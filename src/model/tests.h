#pragma once

#include <glib.h>

/* A test's id is "file::name". Nested suites are joined by "::" or " > ", as its runner does.
 * Where a runner knows no file, the package, assembly or class stands in for it.
 * A TestTable numbers the ids from 0, in the order first seen. Threads may share it. */
typedef struct TestTable TestTable;
typedef guint32 TestIndex;
#define NO_TEST G_MAXUINT32

TestTable *test_table_new(void);
void test_table_free(TestTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestTable, test_table_free)

TestIndex test_table_add(TestTable *table, const char *id);
TestIndex test_table_find(TestTable *table, const char *id);
guint test_table_size(TestTable *table);
/* Lives as long as the table. */
const char *test_table_id(TestTable *table, TestIndex test);

const char *test_id_name(const char *id);
/* Empty if the id has no file. */
char *test_id_file(const char *id);
