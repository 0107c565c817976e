#pragma once

#include "browser/check.h"
#include "browser/driver.h"
#include "trial/lab.h"

/* A Lab whose trials are browser runs. `tests` holds a BrowserTest for each TestIndex of `table`.
 * Every argument must outlive it. */
typedef struct StressLab StressLab;

StressLab *stress_lab_new(Driver *driver, const BrowserSuite *suite, const GPtrArray *tests,
                          TestTable *table, const CheckOptions *options);
Lab *stress_lab_base(StressLab *self);
void stress_lab_free(StressLab *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StressLab, stress_lab_free)
