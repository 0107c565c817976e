#include "browser/recommend.h"

#include "system/text.h"

#include <math.h>

/* The failures of one step that went the same way. */
typedef struct {
    const TestResult *result;
    const StepResult *step;
    GPtrArray *plays;
    const Play *first;
} Case;

static gboolean has_text(GPtrArray *texts, const char *text)
{
    return g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL);
}

static GPtrArray *requests_of(const Play *play)
{
    return play->log.failed_requests;
}

static GPtrArray *console_of(const Play *play)
{
    return play->log.console_errors;
}

/* An entry that is in the log of all these failures, and of no run that got past the step. */
static const char *telling_entry(const Case *found, GPtrArray *(*log_of)(const Play *))
{
    const GPtrArray *all = found->result->plays;
    for (guint i = 0; i < log_of(found->first)->len; i++) {
        const char *entry = log_of(found->first)->pdata[i];
        gboolean tells = TRUE;
        for (guint j = 0; j < found->plays->len; j++)
            tells &= has_text(log_of(found->plays->pdata[j]), entry);
        for (guint j = 0; j < all->len; j++)
            if (((Play *)all->pdata[j])->steps_passed > found->first->steps_passed)
                tells &= !has_text(log_of(all->pdata[j]), entry);
        if (tells)
            return entry;
    }
    return NULL;
}

/* The least and the most time for which the failures were watched. */
static void watched_range(const Case *found, double range[2])
{
    range[0] = range[1] = found->first->watched_ms;
    for (guint i = 1; i < found->plays->len; i++) {
        range[0] = MIN(range[0], ((Play *)found->plays->pdata[i])->watched_ms);
        range[1] = MAX(range[1], ((Play *)found->plays->pdata[i])->watched_ms);
    }
}

static const char *explain_late(const Case *found, GString *out)
{
    double range[2];
    watched_range(found, range);
    if (lround(range[0]) == lround(range[1]))
        g_string_append_printf(out, "True %.0f ms later: wait for it first.", range[1]);
    else
        g_string_append_printf(out, "True %.0f to %.0f ms later: wait for it first.", range[0],
                               range[1]);
    gboolean same_request = found->first->pending != NULL, animating = TRUE;
    for (guint i = 0; i < found->plays->len; i++) {
        const Play *play = found->plays->pdata[i];
        same_request &= g_strcmp0(play->pending, found->first->pending) == 0;
        animating &= play->animating;
    }
    if (same_request)
        g_string_append_printf(out, " %s was still under way.", found->first->pending);
    else if (animating)
        g_string_append(out, " An animation was still running.");
    if (found->first->steps_passed > 0 && found->step[-1].step->kind == STEP_SLEEP)
        g_string_append(out, " The fixed wait before it is too short.");
    return "late";
}

static void append_nearest_texts(const Case *found, GString *out)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < found->plays->len && shown->len < 3; i++) {
        char *text = ((Play *)found->plays->pdata[i])->nearest_text;
        if (!text || has_text(shown, text))
            continue;
        g_string_append_printf(out, "%s\"%s\"", shown->len ? ", " : " The nearest text was ", text);
        g_ptr_array_add(shown, text);
    }
    if (shown->len)
        g_string_append_c(out, '.');
}

/* Whether the test passed at first, and then failed here ever after. */
static gboolean has_run_dry(const Case *found)
{
    const GPtrArray *all = found->result->plays;
    return found->plays->len >= 3 &&
           found->result->score.tally.passed == all->len - found->plays->len &&
           all->pdata[all->len - found->plays->len] == found->first;
}

/* The step failed although it had time. */
static const char *explain_absent(const Case *found, GString *out)
{
    const char *request = telling_entry(found, requests_of);
    const char *console = telling_entry(found, console_of);
    gboolean ever_passed = found->step->score.tally.passed > 0;
    gboolean always = !ever_passed && found->plays->len == found->step->score.tally.failed;
    double range[2];
    watched_range(found, range);
    g_autofree char *watched = duration_format(range[0]);
    g_string_append(out,
                    always ? "It failed in every run that reached it" : "It fails in some runs");
    if (found->first->fault == FAULT_UNTRUE && range[0] > 0)
        g_string_append_printf(out, ", and was still false %s later", watched);
    g_string_append_c(out, '.');
    append_nearest_texts(found, out);
    /* With no passing run to compare, any entry of the log may be mere noise. */
    if (ever_passed && (request || console))
        g_string_append_printf(
            out, " Only the runs that failed had this %s, so look there first: %s",
            request ? "failed request" : "console error", request ? request : console);
    else if (found->first->pending)
        g_string_append_printf(out, " %s had not ended: speed it up, or raise --step-timeout.",
                               found->first->pending);
    else if (always)
        g_string_append_printf(out, " Fix the step or the page%s.",
                               console   ? ", which logs errors"
                               : request ? ", which has failed requests"
                                         : "");
    else if (ever_passed && has_run_dry(found))
        g_string_append(out, " It passed at first and never again, as when runs change the "
                             "server's data: reset that data for each run.");
    else
        g_string_append(out, " The page differs from run to run: check something that stays the "
                             "same, or pin the data that it shows.");
    if (!ever_passed)
        return always ? "broken" : "varies";
    return request ? "request" : console ? "console" : "varies";
}

static const char *explain(const Case *found, GString *out)
{
    static const char *const advice[] = {
        [FAULT_BLOCKED] = "The element was there, but could not be used. Add the step that shows, "
                          "enables or uncovers it.",
        [FAULT_AMBIGUOUS] = "Say which one is meant: give its full name, a position as in 'the "
                            "first', or a CSS selector.",
        [FAULT_LOAD] = "The page itself did not load. Look in the server's log.",
        [FAULT_HUNG] = "The page stopped responding. Look for an endless loop in its scripts, or "
                       "raise --step-timeout.",
        [FAULT_PAGE_CRASH] = "The page's process died, most often for want of memory.",
        [FAULT_OTHER] = "The step could not be carried out; its error says why.",
        [FAULT_SERVER_DOWN] = "Start the server, or correct the address or --base-url.",
        [FAULT_BROWSER_GONE] = "See whether the machine ran out of memory, or try fewer --jobs.",
    };
    Fault fault = found->first->fault;
    if (!advice[fault])
        return found->first->came_true ? explain_late(found, out) : explain_absent(found, out);
    if (fault_loses_run(fault))
        g_string_append_printf(
            out, "Lost %u run%s, which count%s neither for the test nor against it. ",
            found->plays->len, plural(found->plays->len), found->plays->len == 1 ? "s" : "");
    g_string_append(out, advice[fault]);
    return fault_name(fault);
}

/* Moves the plays that failed as the first one did out of `left`. */
static GPtrArray *take_alike(GQueue *left)
{
    GPtrArray *alike = g_ptr_array_new();
    const Play *first = g_queue_peek_head(left);
    for (guint count = left->length; count > 0; count--) {
        Play *play = g_queue_pop_head(left);
        if (play->fault == first->fault && play->came_true == first->came_true)
            g_ptr_array_add(alike, play);
        else
            g_queue_push_tail(left, play);
    }
    return alike;
}

void recommend(const TestResult *result, GPtrArray *recommendations)
{
    for (guint i = 0; i < result->test->steps->len; i++) {
        const StepResult *step = &result->steps[i];
        GQueue left = G_QUEUE_INIT;
        for (guint j = 0; j < step->failures->len; j++)
            g_queue_push_tail(&left, step->failures->pdata[j]);
        while (left.length) {
            g_autoptr(GPtrArray) plays = take_alike(&left);
            Case found = {result, step, plays, plays->pdata[0]};
            GString *message = g_string_new(NULL);
            const char *kind = explain(&found, message);
            Recommendation *recommendation = g_new(Recommendation, 1);
            *recommendation =
                (Recommendation){result, step->step, kind, g_string_free(message, FALSE),
                                 found.first->came_true ? step_wait_for(step->step) : NULL};
            g_ptr_array_add(recommendations, recommendation);
        }
    }
}
