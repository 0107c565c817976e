#pragma once

#include "browser/page.h"
#include "browser/suite.h"
#include "model/run.h"

/* How to play a test. */
typedef struct {
    const char *base_url;       /* or NULL */
    double step_timeout_ms;     /* for each wait */
    double timeout_ms;          /* for the whole run, or 0 */
    double watch_ms;            /* how long to keep looking after a failed verification */
    const char *picture_prefix; /* of screenshots' paths, or NULL to take none */
    const Condition *condition; /* or NULL */
} PlayPlan;

/* What one run of one test gave. */
typedef struct {
    double duration_ms;
    guint steps_passed; /* so also the position of the failed step, if there is one */
    Fault fault;
    PageLog log;
    GPtrArray *pictures; /* the paths from `take screenshot` */

    /* Of a failure: */
    char *message;
    char *screenshot;   /* a path, or NULL */
    char *nearest_text; /* what the page had in place of what was wanted, or NULL */
    char *pending;      /* a request that was under way, or NULL */
    gboolean animating;
    gboolean came_true; /* whether a failed verification held later */
    double watched_ms;  /* until it did, or until we gave up */
} Play;

/* Plays the test on a page that has not been used. */
Play *play_test(Page *page, const BrowserTest *test, const PlayPlan *plan);
void play_free(Play *play);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Play, play_free)

static inline gboolean play_failed(const Play *play)
{
    return play->fault != FAULT_NONE && !fault_loses_run(play->fault);
}

/* Adds its outcome to a run of the shared model. A lost play makes the run incomplete. */
void play_add_to_run(const Play *play, const BrowserTest *test, TestIndex index, Run *run);
