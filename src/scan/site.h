#pragma once

#include "scan/candidates.h"
#include "scan/outline.h"

/* What the sites of one file share. */
typedef struct {
    const Outline *outline;
    const char *path;
    const char *source;   /* with its comments */
    GHashTable *evidence; /* by pattern, the spans that its matches have an effect on */
    GString *shared;      /* the set-up files that apply to this one, once they are read */
} Surroundings;

/* A candidate that is real code, with what is around it. No span in it is longer than a few
 * thousand bytes, so judging takes no longer in a huge function. */
struct Site {
    Surroundings *file;
    const Outline *outline;
    Dialect dialect;
    const char *name; /* the entry of the rule's names that it matched */
    Span span;
    gboolean is_call;
    Span arguments;
    const Statement *statement;
    Span whole, before, after; /* the statement, and its parts on each side of the name or call */
    const Scope *function;     /* the innermost that is not a loop */
    const Scope *test;         /* or NULL */
    Span earlier, later;       /* the test or function, on each side of the name */
};

Surroundings surroundings_new(const Outline *outline, const char *path, const char *source);
void surroundings_clear(Surroundings *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Surroundings, surroundings_clear)

/* FALSE if the candidate is in a comment, a string or an import, or is being defined. */
gboolean site_locate(Site *site, Surroundings *file, const Candidate *candidate);

/* Each takes a constant pattern. The first does not see into strings; the second does. */
gboolean code_has(const Site *site, Span span, const char *pattern);
gboolean text_has(const Site *site, Span span, const char *pattern);

/* Whether the pattern, such as a call that freezes the clock, matches in the site's own test, in
 * set-up code that applies to it, or in a set-up file such as conftest.py. */
gboolean site_has_evidence(const Site *site, const char *pattern);

/* Whether the call's result is thrown away. */
gboolean site_is_discarded(const Site *site);

/* Whether it is in a loop that waits for a condition, or in a function that is retried. */
gboolean site_is_polling(const Site *site);

/* The pattern's match in the text of `span`, or else in the value that was last assigned to a
 * variable that `span` mentions. */
Span site_find_value(const Site *site, Span span, const char *pattern);

/* Whether it asserts something, as does an `if` whose body fails the test. */
gboolean site_is_assertion(const Site *site, const Statement *statement);

/* The first assertion after the site's statement in `within`, or NULL. */
const Statement *site_next_assertion(const Site *site, Span within);
