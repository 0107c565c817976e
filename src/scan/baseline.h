#pragma once

#include "scan/scan.h"

#define BASELINE_FILE "jostle-baseline.json"

/* Drops the findings that the file lists. */
gboolean baseline_apply(Scan *scan, const char *path, GError **error);

/* Lists the findings in the file. What it held for other files stays, while they exist. */
gboolean baseline_write(const Scan *scan, const char *path, GError **error);
