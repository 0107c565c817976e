#pragma once

#include "browser/check.h"
#include "browser/driver.h"

/* Puts a wait before each verification that came true late, and reruns those tests. Fills in the
 * check's repairs and patch. The suite's file is not touched. */
void repair_suite(Driver *driver, FlakyCheck *check, const CheckOptions *options);

/* A unified diff that inserts lines. `insertions` maps a line's number, from 1, to the text to put
 * before it, which gets that line's indentation and ending. */
char *patch_inserting(const char *source, const char *path, GHashTable *insertions);
