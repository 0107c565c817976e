#pragma once

#include "model/failure.h"
#include "model/tests.h"

typedef enum {
    STATUS_ABSENT,
    STATUS_SKIPPED,
    STATUS_PASSED,
    STATUS_FAILED,
} Status;

/* One execution of one test. */
typedef struct {
    TestIndex test;
    Status status;
    float start_ms; /* since the run's first test; negative if unknown */
    float duration_ms;
    Failure *failure; /* set exactly when it failed */
} Outcome;

/* Something that a trial was seen to do, which a diagnosis may name. */
typedef enum {
    SIGHTING_ADDRESS,   /* tried to reach this host beyond the machine */
    SIGHTING_PORT,      /* found this port taken */
    SIGHTING_LEFT_FILE, /* left this file for the next pass on the same disk */
    SIGHTING_SERVICE,   /* talked to this service, which runs outside the trial */
} SightingKind;

typedef struct {
    SightingKind kind;
    char *what;
} Sighting;

/* What one trial, or one set of result files, gave. */
typedef struct {
    GArray *outcomes;  /* of Outcome, in the order run; a retry is one more entry */
    GArray *sightings; /* of Sighting */
    gboolean parsed;   /* whether there were results to read */
    char *problem;     /* why the run is incomplete, or NULL if it is complete */
    char *output_tail; /* the end of what the command printed, kept when there is a problem */
    gboolean parallel; /* whether the runner ran tests side by side */
    gboolean shuffled; /* whether the user's own set-up shuffled them */
    guint32 seed;
    int exit_code;
    double duration_ms;
    GArray *index; /* see run_index() */
} Run;

Run *run_new(void);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Takes `failure`. The result is valid until the next call. */
Outcome *run_add(Run *run, TestIndex test, Status status, double duration_ms, Failure *failure);
void run_add_sighting(Run *run, SightingKind kind, const char *what);

/* Marks the run incomplete. The first reason given is kept. */
void run_set_problem(Run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline Outcome *run_outcome(const Run *run, guint position)
{
    return &g_array_index(run->outcomes, Outcome, position);
}

/* Makes run_find() take constant time. The outcomes must not change afterwards. */
void run_index(Run *run);

/* The test's first failure, or else its first pass or skip, or NULL if it is absent. */
const Outcome *run_find(const Run *run, TestIndex test);
guint run_count(const Run *run, Status status);
