#pragma once

#include "jostle.h"
#include "verdict/findings.h"

/* What the files that implement jostle.h share. */

/* Takes `failure`, which may be NULL, and hands its message to the caller. Returns `result`. */
gpointer public_result(gpointer result, GError *failure, char **error);

/* `formats` is as in "text|json". */
gboolean public_check_format(const char *format, const char *formats, char **error);

/* Takes analysed findings. */
jostle_report *public_report_new(Findings *findings);
