#pragma once

#include "scan/rule.h"
#include "scan/span.h"
#include "source/language.h"

#define OUTLINE_DEPTH_LIMIT 1000

typedef enum {
    ROLE_FILE,
    ROLE_SUITE, /* a class, a module or a `describe` */
    ROLE_TEST,
    ROLE_SET_UP,
    ROLE_TEAR_DOWN,
    ROLE_HELPER,   /* any other function that is not inside one */
    ROLE_CALLBACK, /* any other function that is */
    ROLE_LOOP,
} Role;

typedef struct {
    Span span;
    /* What comes before the body: decorators and signature, a loop's condition, or the call that a
     * nameless function is passed to. */
    Span header;
    Span name;
    guint parent;
    Role role;
} Scope;

typedef struct {
    Span span;
    Span head; /* up to the first statement that is nested in it */
    guint parent;
} Statement;

/* A file's syntax in a form that is the same for every language. The scopes and the statements are
 * in the order of the text, and start with an entry for the whole file. */
typedef struct {
    Dialect dialect;
    char *text; /* with spaces in place of comments */
    char *code; /* with spaces in place of comments and of the insides of strings */
    GArray *scopes;
    GArray *statements;
    GArray *hooks; /* the indexes of the scopes that set up or tear down */
} Outline;

Outline *outline_new(const Language *language, const char *source, gsize length, GError **error);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

Dialect dialect_of(const Language *language);

/* The innermost at that offset. */
const Scope *outline_scope_at(const Outline *outline, guint offset);
const Statement *outline_statement_at(const Outline *outline, guint offset);

/* NULL for the file's own. */
const Scope *outline_parent(const Outline *outline, const Scope *scope);

/* `scope`, or else the nearest around it, that has the role. NULL if there is none. */
const Scope *outline_enclosing(const Outline *outline, const Scope *scope, Role role);

/* The statement that it is nested in, or else the entry for the whole file. */
const Statement *outline_outer(const Outline *outline, const Statement *statement);

/* The next to start, at any depth, if it starts inside `within`. Otherwise NULL. */
const Statement *outline_next(const Outline *outline, const Statement *statement, Span within);
