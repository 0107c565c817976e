#pragma once

#include "model/tests.h"

/* Orders of a suite that cover its pairs well. Folders, files and classes stay together, as they do
 * under any real runner. Order 0 is the reversal, which swaps every pair. The others are rows of a
 * Tuscan square at each level: among n siblings, n rows put each directly before each other. */
GArray *order_design(TestTable *table, const GArray *tests, guint index, guint32 seed);
