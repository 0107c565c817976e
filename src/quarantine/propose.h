#pragma once

#include "quarantine/list.h"
#include "quarantine/sources.h"
#include "verdict/analysis.h"
#include "verdict/ruling.h"

#define DEFAULT_QUARANTINE_DAYS 30

/* A change to the list. Any text may be NULL. */
typedef struct {
    List *list;
    Sources *sources;
    const Findings *findings;
    Ruling *ruling;
    const char *owner, *ticket, *expires;
    /* Why the test has its standing. */
    char *(*explain)(const Findings *findings, const Judgement *judgement);
} Edit;

/* Lists each flaky test, and remarks on every other test that failed. */
void propose_all(const Edit *edit);

/* Lists one test at the user's word, or renews its entry. Without `signatures`, it takes those
 * that the findings have. */
gboolean propose_one(const Edit *edit, const char *id, const json_t *signatures, GError **error);
