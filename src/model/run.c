#include "model/run.h"

#define FEW_OUTCOMES 32

static void outcome_clear(gpointer data)
{
    Outcome *outcome = data;
    g_clear_pointer(&outcome->failure, failure_unref);
}

static void sighting_clear(gpointer data)
{
    Sighting *sighting = data;
    g_free(sighting->what);
}

Run *run_new(void)
{
    Run *run = g_new0(Run, 1);
    run->outcomes = g_array_new(FALSE, FALSE, sizeof(Outcome));
    g_array_set_clear_func(run->outcomes, outcome_clear);
    run->sightings = g_array_new(FALSE, FALSE, sizeof(Sighting));
    g_array_set_clear_func(run->sightings, sighting_clear);
    return run;
}

void run_free(Run *run)
{
    g_array_unref(run->outcomes);
    g_array_unref(run->sightings);
    g_clear_pointer(&run->index, g_array_unref);
    g_free(run->problem);
    g_free(run->output_tail);
    g_free(run);
}

Outcome *run_add(Run *run, TestIndex test, Status status, double duration_ms, Failure *failure)
{
    if (status == STATUS_FAILED && !failure)
        failure = failure_new(FAILURE_ERROR, NULL, NULL, NULL);
    Outcome outcome = {test, status, -1, (float)duration_ms, failure};
    g_array_append_val(run->outcomes, outcome);
    return run_outcome(run, run->outcomes->len - 1);
}

void run_add_sighting(Run *run, SightingKind kind, const char *what)
{
    for (guint i = 0; i < run->sightings->len; i++) {
        const Sighting *known = &g_array_index(run->sightings, Sighting, i);
        if (known->kind == kind && g_str_equal(known->what, what))
            return;
    }
    Sighting sighting = {kind, g_strdup(what)};
    g_array_append_val(run->sightings, sighting);
}

void run_set_problem(Run *run, const char *format, ...)
{
    if (run->problem)
        return;
    va_list arguments;
    va_start(arguments, format);
    run->problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void run_index(Run *run)
{
    if (run->outcomes->len <= FEW_OUTCOMES)
        return;
    /* For each test, the position of its outcome plus one. */
    run->index = g_array_new(FALSE, TRUE, sizeof(guint32));
    for (guint i = 0; i < run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(run, i);
        g_array_set_size(run->index, MAX(run->index->len, outcome->test + 1));
        guint32 *entry = &g_array_index(run->index, guint32, outcome->test);
        if (!*entry || outcome->status > run_outcome(run, *entry - 1)->status)
            *entry = i + 1;
    }
}

const Outcome *run_find(const Run *run, TestIndex test)
{
    if (run->index) {
        guint32 entry = test < run->index->len ? g_array_index(run->index, guint32, test) : 0;
        return entry ? run_outcome(run, entry - 1) : NULL;
    }
    const Outcome *found = NULL;
    for (guint i = 0; i < run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(run, i);
        if (outcome->test == test && (!found || outcome->status > found->status))
            found = outcome;
    }
    return found;
}

guint run_count(const Run *run, Status status)
{
    guint count = 0;
    for (guint i = 0; i < run->outcomes->len; i++)
        count += run_outcome(run, i)->status == status;
    return count;
}
