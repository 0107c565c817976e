#pragma once

/* What the runners on Node share. One script, loaded through NODE_OPTIONS, attaches to whichever
 * of them starts, however many scripts and wrappers lie between. */

#include "runners/runner.h"

#define NODE_ABILITIES (CAN_SELECT | CAN_ORDER | CAN_WORKERS)

/* For Runner.pattern: the program's name as a word, or as the end of a path. */
#define NODE_PROGRAM(name) "(?<![\\w.:=-])" name "(\\.[cm]?js)?(?![\\w/.:-])"

/* These fit the fields of Runner. */
extern const char *const node_caches[];
extern const char *const node_litter[];
gboolean node_open(Suite *suite, GError **error);
gboolean node_prepare(Suite *suite, Attempt *attempt, GError **error);
void node_collect(Suite *suite, Attempt *attempt, Run *run);

/* "node_modules/.bin/PROGRAM ARGUMENTS" if the project has that program installed, or else NULL. */
char *node_propose(const char *project, const char *program, const char *arguments);

/* Whether a filter by file and name can express the condition, but for its order. */
gboolean node_repro_is_possible(const Suite *suite, const Condition *condition);
/* The user's command, ready for more of the runner's arguments; or NULL if they would
 * not reach it, or could not express the condition. */
GString *node_repro_begin(const Suite *suite, const Condition *condition);
/* Appends the files of the condition's tests, each once. */
void node_repro_add_files(GString *line, const Suite *suite, const Condition *condition);

typedef enum {
    TITLES_ALL,   /* the whole name is the titles, joined by spaces */
    TITLES_LAST,  /* it is the test's own title */
    TITLES_LOOSE, /* it ends with that, or with tags after it; a project in the id is dropped */
} TitleMatch;

/* Appends `flag` and a regular expression for the names of the condition's tests. */
void node_repro_add_names(GString *line, const Suite *suite, const Condition *condition,
                          const char *flag, TitleMatch match);

/* The usual repro: node_repro_begin(), the files, then the names. */
GString *node_repro_by_file(const Suite *suite, const Condition *condition, const char *flag,
                            TitleMatch match);
