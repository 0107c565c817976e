#pragma once

#include "trial/lab.h"
#include "verdict/findings.h"

/* The strategies. Each picks conditions, has the lab run them, and fills in the findings. They do
 * no I/O of their own. */

#define DEFAULT_HUNT_RUNS 20
#define DEFAULT_MAX_RUNS 200

typedef struct {
    Lab *lab;
    const Run *plain; /* the plain run, already made; it is run 0 */
    Findings *findings;
    guint runs;
    guint max_runs; /* the most trials spent on confirming one cause */
    gboolean
        seed_first; /* the first varied run has the base seed itself, so that --seed replays it */
    GArray *only; /* the tests that the plain run was limited to, as the search then is; or NULL */
    /* Optional. Where to keep the output of run `index`. */
    char *(*log_path)(guint index, gpointer data);
    /* Optional. Sees each run as it joins the evidence. */
    void (*on_run)(const Run *run, guint index, gpointer data);
    gpointer data;
    /* Optional. Keeps a run for verdicts over time, in which only natural runs count. */
    void (*remember)(const Run *run, gboolean provoked, gpointer memory);
    gpointer memory;
} Search;

/* `runs` plain runs, counting the first. */
void search_repeat(const Search *search);

/* `runs` further runs that each vary every factor, then a diagnosis of every test that failed. */
void search_hunt(const Search *search);

/* Diagnoses one test. `seen` is a run from elsewhere in which it failed, or NULL. */
void search_investigate(const Search *search, TestIndex test, const Run *seen);

/* For the strategies. */
void search_add_evidence(const Search *search, const Run *run);
void search_remember(const Search *search, const Run *run, gboolean provoked);
