#pragma once

#include "cli/args.h"
#include "report/style.h"

/* Where a command's results go, and in what form, from --output and --format. */
typedef struct {
    const char *path;   /* NULL for standard output */
    const char *format; /* interned */
    const Style *style;
} Output;

#define OUTPUT_FLAGS(formats)                                                                      \
    {"format", 'f', FLAG_CHOICE, formats, "Form of the results (default: text)"},                  \
    {                                                                                              \
        "output", 'o', FLAG_TEXT, "FILE", "Write them here; the extension picks the form"          \
    }

/* Call it before the work, so that a bad path costs nothing. `formats` is as in "text|json". */
gboolean output_choose(const Args *args, const char *formats, Output *output, GError **error);
gboolean output_write(const Output *output, const GString *text, GError **error);

/* A line for the user on standard error, after "jostle: ". */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
