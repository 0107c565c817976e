#pragma once

#include "quarantine/list.h"
#include "quarantine/sources.h"
#include "verdict/findings.h"
#include "verdict/ruling.h"

/* The gate's decision. It is shown the run, asks for reruns until it is sure, and then rules. */
typedef struct Judge Judge;

#define RERUNS_BY_RATE G_MAXUINT

typedef struct {
    const List *list;
    const Findings *past; /* or NULL */
    Sources *sources;
    guint reruns;  /* of a quarantined test, or RERUNS_BY_RATE */
    guint retries; /* of any other */
    gboolean fail_on_flaky;
} Rules;

/* Fills in `ruling`, whose table the runs must use. */
Judge *judge_new(const Rules *rules, Ruling *ruling);
void judge_free(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_free)

/* A run of the user's command. `doubt` is why its exit code may hide more than the failed tests, or
 * NULL. */
void judge_see_whole(Judge *judge, const Run *run, const char *doubt);
/* A rerun of the tests that were asked for. What counts of it is added to `retried`. */
void judge_see_part(Judge *judge, const Run *run, Run *retried);

typedef enum {
    WANTS_NOTHING,
    WANTS_PART,
    WANTS_WHOLE,
} Wish;

/* Fills `tests`, of TestIndex, with those still in question. */
Wish judge_wish(const Judge *judge, GArray *tests);
/* Why the wish is for the whole command. */
const char *judge_doubt(const Judge *judge);

void judge_conclude(Judge *judge);
