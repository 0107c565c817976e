#pragma once

#include "cli/output.h"
#include "quarantine/list.h"
#include "verdict/ruling.h"

/* What `quarantine` and `gate` share. */

#define LIST_FILE_FLAG                                                                             \
    {                                                                                              \
        "file", 0, FLAG_TEXT, "FILE", "The list (default: " QUARANTINE_FILE ")"                    \
    }

gboolean ruling_write(const Ruling *ruling, const Output *output, GError **error);
