#pragma once

#include <glib.h>

typedef enum {
    SEVERITY_NONE,
    SEVERITY_INFO,    /* worth knowing, but the code around it shows no way to fail */
    SEVERITY_WARNING, /* the test's result depends on it */
    SEVERITY_ERROR,
} Severity;

const char *severity_name(Severity severity);
/* SEVERITY_NONE for any other word, such as "never". */
Severity severity_from_name(const char *name);

/* The languages as rules see them: TypeScript is JavaScript. */
typedef enum {
    PYTHON,
    JAVASCRIPT,
    CSHARP,
    GO,
    JAVA,
    RUBY,
    RUST,
    DIALECT_COUNT,
} Dialect;

typedef struct {
    Severity severity;
    const char *message;
    guint offset; /* where to point, if not at the name */
} Smell;

#define NO_SMELL ((Smell){SEVERITY_NONE})

typedef struct Site Site;

typedef struct {
    const char *id;
    const char *name;
    Severity severity; /* the highest that it gives */
    const char *summary;
    const char *why;
    const char *fix;
    /* The dotted names to look at, with imports resolved and spaces between them. They may hold
     * {a,b}, and `*` before the last word. "?." starts a name that follows an expression, and
     * OWN_ASYNC is any async function of the same file. */
    const char *names[DIALECT_COUNT];
    /* If set, the text that must follow the start of the name's line. It saves parsing files for
     * the sake of a common word. */
    const char *line;
    gboolean in_strings; /* the names count in string literals too */
    Smell (*judge)(const Site *site);
} Rule;

#define OWN_ASYNC "own.async"

/* Every rule in the order of its id, ending with NULL. */
const Rule *const *rules_all(void);

/* By id or name, in any case. NULL if there is none. */
const Rule *rule_find(const char *id);

/* A test that the rule warns of, or the same test put right. */
char *rule_example(const Rule *rule, gboolean good);
