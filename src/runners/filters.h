#pragma once

#include "system/json.h"

/* Two shell lines that split a suite, for CI that has no jostle. */
typedef struct {
    char *gating;  /* runs all but the given tests */
    char *nightly; /* runs only them */
    json_t *files; /* path in the project -> text: what the two lines load */
} Filters;

Filters *filters_new(const char *framework, const GPtrArray *ids, GError **error);
void filters_free(Filters *filters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filters, filters_free)

/* Each fills in the two lines for at least one id. */
void filters_for_go(Filters *filters, const GPtrArray *ids);
void filters_for_dotnet(Filters *filters, const GPtrArray *ids);
