#pragma once

#include <glib.h>

typedef enum {
    FAILURE_ERROR,   /* an assertion or exception */
    FAILURE_CRASH,   /* the process died in the test; the message names the signal or exit code */
    FAILURE_TIMEOUT, /* the trial's time ran out in the test */
} FailureKind;

/* Why a test failed. Immutable and reference-counted. No field is NULL. */
typedef struct {
    FailureKind kind;
    char *type;      /* "KeyError", or empty */
    char *message;   /* as reported but for the type, cleaned and cut to a few lines */
    char *place;     /* "test_cart.py:12", or empty */
    char *signature; /* the type, the message's first line without its changing parts, the place */
} Failure;

/* Any text may be NULL. A type that leads the message is taken from there, and the place is found
 * in the trace, so that a live failure and its copy in a result file have one signature. */
Failure *failure_new(FailureKind kind, const char *type, const char *message, const char *trace);
/* The message of a failed attempt that the runner retried and kept nothing of. */
#define FAILURE_NOT_KEPT "failed and was retried; the runner kept no message"

/* A failure that was stored, from its fields. */
Failure *failure_restore(FailureKind kind, const char *type, const char *message,
                         const char *place);
Failure *failure_ref(const Failure *failure);
void failure_unref(Failure *failure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Failure, failure_unref)

/* Whether both are the same failure, though with other data: the signatures agree but for what
 * stands in quotes and brackets. */
gboolean failure_is_alike(const Failure *a, const Failure *b);
