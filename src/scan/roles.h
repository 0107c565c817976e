#pragma once

#include "scan/outline.h"

/* Tells tests, hooks and suites from other functions by the customs of test frameworks, and gives
 * those that have a title that as their name. */
void roles_assign(Outline *outline);

/* What `jostle investigate` knows the test by. NULL if its name is not written out. */
char *roles_test_name(const Outline *outline, const Scope *test, const char *path);
