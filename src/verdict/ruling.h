#pragma once

#include "model/diagnosis.h"
#include "model/run.h"

/* What `gate` or `quarantine` has to say of one test. Reports keep this order. */
typedef enum {
    REMARK_FAILED,
    REMARK_NEW_FAILURE,
    REMARK_BROKEN,
    REMARK_NEW_FLAKE,
    REMARK_FLAKY,
    REMARK_FORGIVEN,
    REMARK_NOT_RUN,
    /* Both commands: */
    REMARK_EXPIRED,
    REMARK_RELEASABLE,
    /* Only `quarantine`: */
    REMARK_ADDED,
    REMARK_UPDATED,
    REMARK_LISTED,
    REMARK_REMOVED,
    REMARK_REFUSED,
    REMARK_KIND_COUNT,
} RemarkKind;

typedef struct {
    RemarkKind kind;
    gboolean blocks; /* it fails the build */
    char *id;
    char *reason;
    /* Each of these may be NULL. */
    Failure *failure;
    json_t *entry; /* as in the list */
    Diagnosis *diagnosis;
    char *file; /* from the repository's root */
    guint line;
} Remark;

/* All that either command concluded. Its reports are views of this. */
typedef struct {
    GPtrArray *remarks;
    GPtrArray *notes; /* sentences */
    char *problem;    /* why the gate's run does not count as complete, or NULL */
    TestTable *tests;
    Run *run; /* the gate's run, followed by its reruns; NULL for `quarantine` */
    guint reruns;
} Ruling;

Ruling *ruling_new(void);
void ruling_free(Ruling *ruling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ruling, ruling_free)

/* `entry` may be NULL. */
Remark *ruling_add(Ruling *ruling, RemarkKind kind, const char *id, json_t *entry,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);
void ruling_note(Ruling *ruling, const char *format, ...) G_GNUC_PRINTF(2, 3);

guint ruling_count(const Ruling *ruling, RemarkKind kind);
guint ruling_count_blocking(const Ruling *ruling);

static inline gboolean ruling_passes(const Ruling *ruling)
{
    return !ruling->problem && ruling_count_blocking(ruling) == 0;
}
