#pragma once

#include "system/json.h"

typedef enum {
    FLAG_SWITCH,
    FLAG_TEXT,
    FLAG_TEXTS,        /* may be given several times */
    FLAG_CHOICE,       /* one of the placeholder's words, as in "text|json" */
    FLAG_COUNT,        /* a whole number, at least 1 */
    FLAG_NUMBER,       /* a whole number, at least 0 */
    FLAG_DURATION,     /* needs a unit */
    FLAG_MILLISECONDS, /* a duration, or a bare number of milliseconds */
} FlagKind;

typedef struct {
    const char *name; /* "max-runs"; in jostle.json, "maxRuns" too */
    char letter;
    FlagKind kind;
    const char *placeholder;
    const char *help;
} Flag;

/* A command line, checked and merged over jostle.json. */
typedef struct {
    GStrv operands; /* the words that are not flags, up to `--` */
    GStrv command;  /* the words after `--`, or NULL */
    json_t *values; /* by flag name: booleans, strings, arrays, integers, and real milliseconds */
    json_t *typed;  /* the same, for only the flags on the command line */
} Args;

gboolean args_has(const Args *args, const char *flag);
gboolean args_switch(const Args *args, const char *flag);
/* NULL if it is not given. */
const char *args_text(const Args *args, const char *flag);
/* Empty if it is not given. The caller frees it. */
GStrv args_texts(const Args *args, const char *flag);
guint32 args_number(const Args *args, const char *flag, guint32 otherwise);
double args_milliseconds(const Args *args, const char *flag, double otherwise);

/* Checks `text` as a value of `flag` and stores it in `values`. `where` names it in errors. */
gboolean flag_store(const Flag *flag, const char *text, json_t *values, const char *where,
                    GError **error);
gboolean flag_store_json(const Flag *flag, const json_t *value, json_t *values, const char *where,
                         GError **error);

void args_clear(Args *args);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Args, args_clear)
