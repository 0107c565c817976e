#pragma once

#include "system/json.h"

typedef enum {
    STEP_GO,
    STEP_RELOAD,
    STEP_CLICK,
    STEP_DOUBLE_CLICK,
    STEP_HOVER,
    STEP_CHECK,
    STEP_UNCHECK,
    STEP_TYPE,
    STEP_FILL,
    STEP_SELECT,
    STEP_PRESS,
    STEP_SCROLL,
    STEP_SCREENSHOT,
    STEP_SLEEP,
    STEP_AWAIT_LOAD,
    STEP_AWAIT,  /* until its claim holds */
    STEP_VERIFY, /* that its claim holds now */
} StepKind;

typedef enum {
    CLAIM_NONE,
    CLAIM_TEXT,
    CLAIM_URL,
    CLAIM_TITLE,
    CLAIM_VISIBLE,
    CLAIM_COUNT,
} Claim;

/* One line of a test. */
typedef struct {
    StepKind kind;
    guint line;
    char *instruction; /* as written */
    char *text;        /* the address, value, key, direction or expected text, or NULL */
    json_t *target;    /* see target.h, or NULL */
    double amount;     /* milliseconds, times or elements */
    Claim claim;
    gboolean negated;
    gboolean exact;    /* "is", not "contains" */
    char *claim_words; /* what follows "verify", or NULL */
} BrowserStep;

/* An unknown step is refused with the nearest valid form. */
BrowserStep *step_parse(const char *instruction, guint line, GError **error);
void step_free(BrowserStep *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BrowserStep, step_free)

/* The line that waits for what a STEP_VERIFY checks. */
char *step_wait_for(const BrowserStep *verify);
