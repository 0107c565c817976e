#pragma once

#include "runners/runner.h"

/* Which subtests a run of the whole suite had. */
typedef struct GoFamilies GoFamilies;
GoFamilies *go_families_new(TestTable *tests, const Run *whole);
void go_families_free(GoFamilies *families);

/* For each package in turn, {"Package", "Run": its -run pattern, "Order": its top-level tests}.
 * A test runs with all its subtests, unless some of them are listed too. `families` may be NULL. */
json_t *go_choices(TestTable *tests, const Condition *condition, const GoFamilies *families);

/* The ids of all that stands above any of these tests. */
GHashTable *go_ancestors(TestTable *tests, const GArray *list);
