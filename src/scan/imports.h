#pragma once

#include "scan/rule.h"

/* What the names in one file stand for. */
typedef struct {
    GHashTable *aliases; /* "nap" to "time.sleep" */
    GPtrArray *opened;   /* modules and classes whose every member needs no qualifier */
} Imports;

/* Works on the text, because it decides whether the file is worth parsing at all. */
Imports imports_read(Dialect dialect, const char *text, gsize length);

void imports_clear(Imports *imports);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Imports, imports_clear)
