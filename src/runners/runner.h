#pragma once

#include "model/ability.h"
#include "model/condition.h"
#include "model/run.h"
#include "system/process.h"

typedef struct Runner Runner;
typedef struct Suite Suite;

/* The user's tests, and how to run them. */
struct Suite {
    const Runner *runner;
    GStrv argv;      /* the test command; `sh -c LINE` if it needs a shell */
    char *line;      /* the same, as a shell line */
    GStrv words;     /* the line's words if it is one simple command, or else NULL */
    char *revealed;  /* the line, then the scripts and recipes that it leads to */
    char *project;   /* the folder that it runs in, absolute */
    char *folder;    /* ours for this command: writable, and the same inside every trial */
    json_t *options; /* the command's flags, by name */
    TestTable *tests;
    /* Whether the command sets a variable that loads our plugins. See launch_keep_env(). */
    gboolean overwrites_environment;

    Ability abilities; /* the runner's; `open`, or `collect` on the plain run, may change them */
    gpointer state;    /* the adapter's */

    /* Runs a step before any trial, such as a build, and returns its standard output. What it
     * writes is there for every trial and, unless trials run in place, never reaches the user's
     * tree. It has the host's network. For use in `open`. */
    char *(*build)(Suite *suite, Launch *launch, GError **error);
    gpointer builder;

    GMutex lock;       /* guards the three tables, and whatever the adapter wants it to */
    GHashTable *facts; /* name -> value, as plugins first reported them */
    GHashTable *id_of_key, *key_of_id; /* for ids that change between runs */
};

/* One trial, as an adapter sees it. */
typedef struct {
    const Condition *condition;
    /* Starts as the user's command. Its directory is the project, or a copy at another path. */
    Launch *launch;
    /* Change nothing but the reporting: keep retries, fail-fast and the output. For `gate`, and to
     * watch a repro. `launch` may then hold another command than the suite's. */
    gboolean watch_only;
    /* Put this before an absolute path to read that file as the trial sees it, before and after.
     * Empty outside a private view. The scratch folder needs none. */
    const char *root;
    ProcessEnd end; /* for `collect` */
    /* The adapter's, from `prepare` to `collect`. */
    gpointer state;
    GDestroyNotify free_state;
} Attempt;

/* How to drive one test runner. Every call but `open` and `close` may come on several threads. */
struct Runner {
    const char *name;
    /* A regular expression that finds this runner in Suite.revealed. The earliest match wins. */
    const char *pattern;
    /* Optional. Whether a command that no pattern matches is one for this runner. */
    gboolean (*recognises)(const Suite *suite);
    /* Optional. The usual command, if `project` looks like one for this runner. */
    char *(*propose)(const char *project);
    Ability abilities;
    /* Folders that the plain run fills and later trials may reuse, as the ends of paths within the
     * project, home and temporary folders. Globs; ends with NULL. Never where tests keep state. */
    const char *const *caches;
    /* Optional, in the same form: what the runner itself leaves, which is no test's doing. */
    const char *const *litter;

    gboolean (*open)(Suite *suite, GError **error); /* optional */
    void (*close)(Suite *suite);                    /* optional; called if `state` is set */

    /* Makes the launch obey the condition, as far as `abilities` say, and report its results. */
    gboolean (*prepare)(Suite *suite, Attempt *attempt, GError **error);
    /* Adds the outcomes, in the order run, and sets `parsed`. The caller checks them against the
     * exit code and the tests asked for. The command's output is in the scratch's output.log. */
    void (*collect)(Suite *suite, Attempt *attempt, Run *run);

    /* Optional. The runner's own command for the condition's tests, order, shuffle and workers, or
     * NULL if it has none. It is run, under `watch_only`, before it is printed. */
    char *(*repro)(Suite *suite, const Condition *condition);
};

/* With CAN_WARM, a launch that has this variable starts the runner, listens at the Unix socket that
 * it names, and forks a trial for each connection. trial/warm.h gives the protocol. */
#define WARM_SOCKET_VARIABLE "JOSTLE_SERVER"

/* Every runner, ending with NULL. The last takes any command. */
const Runner *const *runners_all(void);
const Runner *runner_find(const char *name);
const Runner *runner_detect(const char *revealed);

/* The project's usual test command, or NULL. */
char *runner_propose(const char *project);
