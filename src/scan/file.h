#pragma once

#include "scan/scan.h"

typedef struct {
    gboolean read;       /* it was read, and a person wrote it */
    GPtrArray *findings; /* of ScanFinding, which the caller takes over; may be NULL */
    guint suppressed;
    GError *error;
} FileScan;

/* `path` must outlive the findings. */
FileScan scan_file(const char *path);

void scan_finding_free(ScanFinding *finding);
