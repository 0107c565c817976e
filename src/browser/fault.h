#pragma once

#include <glib.h>

/* Why a step did not pass: the codes of the error domain FAULT_ERROR. */
typedef enum {
    FAULT_NONE,
    FAULT_UNTRUE,    /* a verification was false */
    FAULT_TIMEOUT,   /* what it waited for did not come */
    FAULT_MISSING,   /* no such element */
    FAULT_BLOCKED,   /* the element stayed hidden, disabled, moving or covered */
    FAULT_AMBIGUOUS, /* several elements */
    FAULT_LOAD,      /* the server answered badly */
    FAULT_HUNG,
    FAULT_PAGE_CRASH,
    FAULT_OTHER,
    /* The rest say nothing of the test. Such a run is lost: it neither passed nor failed. */
    FAULT_SERVER_DOWN,
    FAULT_BROWSER_GONE,
} Fault;

#define FAULT_ERROR (g_quark_from_static_string("jostle-browser-fault"))

/* Sets `error` and returns FALSE. */
gboolean fail_step(GError **error, Fault fault, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For JSON: "ambiguous". */
const char *fault_name(Fault fault);

static inline gboolean fault_loses_run(Fault fault)
{
    return fault >= FAULT_SERVER_DOWN;
}
