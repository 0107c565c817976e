#pragma once

#include "scan/scan.h"

typedef struct {
    ScanRequest request;
    char *const *disabled;   /* ids or names of rules to leave out; may be NULL */
    Severity least;          /* findings below it are left out */
    const char *baseline;    /* NULL for jostle-baseline.json, if that exists */
    gboolean write_baseline; /* accept all that is found */
} ScanOptions;

/* Scans, and leaves only the findings that the options and the baseline let through. */
Scan *scan_project(const ScanOptions *options, GError **error);
