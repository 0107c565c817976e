#pragma once

#include <glib.h>

/* What git prints for these arguments, which end with NULL. It takes no lock that it can spare. */
char *git_output(const char *folder, GError **error, ...) G_GNUC_NULL_TERMINATED;
