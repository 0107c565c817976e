#pragma once

#include "report/style.h"
#include "runners/filters.h"
#include "verdict/ruling.h"

#define GATE_FORMATS "text|json|markdown|junit"
#define QUARANTINE_FORMATS "text|json|markdown"

void ruling_render(GString *out, const Ruling *ruling, const char *format, const Style *style);

/* Workflow commands that GitHub Actions shows beside the code. */
void ruling_render_annotations(GString *out, const Ruling *ruling);

/* As text it is a shell script, which with `with_files` first writes what the commands load. */
void filters_render(GString *out, const Filters *filters, gboolean with_files, const char *format);

/* For the formats. */
typedef struct {
    const char *key; /* in JSON */
    const char *heading;
    const char *advice; /* or NULL */
} RemarkWords;

extern const RemarkWords remark_words[REMARK_KIND_COUNT];

/* Of tests, however often each ran. */
typedef struct {
    guint tests, passed, failed, skipped;
} GateTotals;

GateTotals ruling_totals(const Ruling *ruling);
void ruling_render_json(GString *out, const Ruling *ruling);
void ruling_render_junit(GString *out, const Ruling *ruling);
