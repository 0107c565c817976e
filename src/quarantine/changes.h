#pragma once

#include "model/run.h"

/* The lines of a project's source that differ from where its branch left `ref`, committed or not.
 */
typedef struct Changes Changes;

Changes *changes_since(const char *project, const char *ref, GError **error);
void changes_free(Changes *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)

/* The ids, borrowed from `tests`, of the run's tests that the changes add or touch. */
GPtrArray *changes_find_tests(const Changes *changes, const Run *run, TestTable *tests);
