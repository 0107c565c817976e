#pragma once

#include "quarantine/list.h"
#include "runners/filters.h"
#include "verdict/findings.h"
#include "verdict/ruling.h"

/* The list that the option "file" names, or else the usual one. With `to_read`, a file that is
 * named must exist. */
List *quarantine_load(const char *project, const json_t *options, gboolean to_read, GError **error);

/* As much of this branch's history as it takes to judge the list's entries. */
Findings *quarantine_past(const char *project, const List *list, GError **error);

/* Each of these changes only the list in memory. They read the options "owner", "ticket",
 * "expires" and "signature". */
typedef struct {
    const char *project;
    List *list;
    const Findings *findings;
    const json_t *options;
} QuarantineRequest;

Ruling *quarantine_propose(const QuarantineRequest *request, GError **error);
/* A test is given by its id, or by a part that fits only one. */
Ruling *quarantine_add(const QuarantineRequest *request, char *const *tests, GError **error);
Ruling *quarantine_remove(const QuarantineRequest *request, char *const *tests, GError **error);
/* Removes the entries that have had enough clean runs. */
Ruling *quarantine_release(const QuarantineRequest *request);
Ruling *quarantine_list(const QuarantineRequest *request);

/* The commands that split a suite at the list's live entries. */
Filters *quarantine_filters(const List *list, const char *framework, GError **error);
gboolean quarantine_save_filters(const char *project, const Filters *filters, GError **error);
