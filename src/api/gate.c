#include "api/gate.h"

#include "api/gate-stand.h"
#include "api/quarantine.h"
#include "quarantine/changes.h"
#include "quarantine/entry.h"
#include "quarantine/judge.h"
#include "runners/generic.h"
#include "system/interrupt.h"
#include "system/text.h"
#include "verdict/analysis.h"

#define NEW_TESTS_BUDGET_MS 120000

typedef struct {
    const SessionRequest *request;
    Ruling *ruling;
    List *list;
    Sources *sources;
    Suite *suite;
    Stand *stand;
    Recording *recording;
    Findings *past;
    GError *history_error;
} Gate;

static void gate_clear(Gate *gate)
{
    g_autofree char *trouble = gate->recording ? recording_finish(gate->recording) : NULL;
    if (trouble || gate->history_error)
        ruling_note(gate->ruling, "The history could not be used: %s.",
                    trouble ? trouble : gate->history_error->message);
    g_clear_pointer(&gate->suite, suite_free);
    g_clear_pointer(&gate->stand, stand_free);
    g_clear_pointer(&gate->past, findings_free);
    g_clear_pointer(&gate->sources, sources_free);
    g_clear_pointer(&gate->list, list_free);
    g_clear_error(&gate->history_error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gate, gate_clear)

G_GNUC_PRINTF(2, 3) static void notify(const Gate *gate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Observer *observer = &gate->request->observer;
    if (observer->notice)
        observer->notice(observer->data, line);
}

/* On a thread of its own while the suite runs. */
static gpointer load_past(gpointer data)
{
    Gate *gate = data;
    gate->past = quarantine_past(gate->request->project, gate->list, &gate->history_error);
    return NULL;
}

static Rules rules_of(const Gate *gate)
{
    const json_t *options = gate->request->options;
    const json_t *reruns = json_object_get(options, "reruns");
    const char *fail_on = json_text_at(options, "fail-on");
    return (Rules){gate->list,
                   gate->past,
                   gate->sources,
                   reruns ? json_integer_value(reruns) : RERUNS_BY_RATE,
                   json_integer_value(json_object_get(options, "retries")),
                   g_strcmp0(fail_on, "flaky") == 0 || g_strcmp0(fail_on, "any") == 0};
}

/* Each whole run is recorded with the reruns of single tests that followed it, as its retries. The
 * ruling gets all of them as one run. */
static void keep_run(const Gate *gate, const Run *run)
{
    recording_add(gate->recording, run, FALSE);
    Run *all = gate->ruling->run;
    g_autofree gboolean *listed = g_new0(gboolean, test_table_size(gate->ruling->tests) + 1);
    g_autofree gboolean *failed = g_new0(gboolean, test_table_size(gate->ruling->tests) + 1);
    for (guint i = 0; i < all->outcomes->len; i++) {
        listed[run_outcome(all, i)->test] = TRUE;
        failed[run_outcome(all, i)->test] |= run_outcome(all, i)->failure != NULL;
    }
    for (guint i = 0; i < run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(run, i);
        if (!listed[outcome->test] || failed[outcome->test] || outcome->failure)
            run_add(all, outcome->test, outcome->status, outcome->duration_ms,
                    outcome->failure ? failure_ref(outcome->failure) : NULL);
    }
    all->exit_code = run->exit_code;
    all->duration_ms += run->duration_ms;
}

/* Takes `first`. */
static gboolean rerun_until_sure(const Gate *gate, Judge *judge, Run *first, GError **error)
{
    g_autoptr(Run) latest = first;
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(TestIndex));
    for (Wish wish; !interrupt_signal() && (wish = judge_wish(judge, tests));) {
        if (wish == WANTS_PART) {
            notify(gate, "rerunning %u failed test%s", tests->len, plural(tests->len));
            g_autoptr(Run) part = stand_run_part(gate->stand, tests);
            gate->ruling->reruns += part->parsed;
            judge_see_part(judge, part, latest);
            continue;
        }
        notify(gate, "running the command again: %s", judge_doubt(judge));
        keep_run(gate, latest);
        run_free(latest);
        const char *doubt = NULL;
        if (!(latest = stand_run_whole(gate->stand, &doubt, error)))
            return FALSE;
        gate->ruling->reruns++;
        judge_see_whole(judge, latest, doubt);
    }
    keep_run(gate, latest);
    return TRUE;
}

static gboolean run_suite(Gate *gate, GError **error)
{
    GThread *loader = g_thread_new("history", load_past, gate);
    const char *doubt = NULL;
    Run *first = stand_run_whole(gate->stand, &doubt, error);
    g_thread_join(loader);
    if (!first)
        return FALSE;
    if (test_table_find(gate->ruling->tests, WHOLE_COMMAND_ID) != NO_TEST ||
        (!first->parsed && gate->suite->runner->pattern && first->exit_code == 0))
        ruling_note(gate->ruling, "No single test was seen, so none can be quarantined. If the "
                                  "command writes result files, name them with --results.");
    list_complete_ids(gate->list, gate->ruling->tests);
    Rules rules = rules_of(gate);
    g_autoptr(Judge) judge = judge_new(&rules, gate->ruling);
    judge_see_whole(judge, first, doubt);
    if (!rerun_until_sure(gate, judge, first, error))
        return FALSE;
    if (interrupt_signal() && !gate->ruling->problem)
        gate->ruling->problem = g_strdup("interrupted");
    judge_conclude(judge);
    return TRUE;
}

static void remark_on_hunt(const Gate *gate, const Findings *findings, GStrv wanted)
{
    Ruling *ruling = gate->ruling;
    for (guint i = 0; i < findings->diagnoses->len; i++) {
        const Diagnosis *diagnosis = findings->diagnoses->pdata[i];
        if (!g_strv_contains((const char *const *)wanted, diagnosis->id) ||
            diagnosis->verdict == VERDICT_NOT_REPRODUCED)
            continue;
        gboolean leans = diagnosis->verdict == VERDICT_CONSISTENTLY_FAILS;
        Remark *remark = ruling_add(
            ruling, REMARK_NEW_FLAKE, diagnosis->id, NULL, "%s",
            leans ? "passed in the suite, and failed every time that it ran apart from it"
                  : "passed in the suite, and failed in the hunt");
        g_autoptr(json_t) copy = diagnosis_to_json(diagnosis);
        remark->diagnosis = leans ? NULL : diagnosis_from_json(copy);
    }
    for (guint i = 0; i < ruling->remarks->len; i++) {
        Remark *remark = ruling->remarks->pdata[i];
        /* It has flipped already, whatever the hunt saw. */
        remark->blocks |= remark->kind == REMARK_FLAKY &&
                          g_strv_contains((const char *const *)wanted, remark->id);
    }
    guint runs = evidence_run_count(findings->evidence);
    guint count = g_strv_length(wanted);
    ruling_note(ruling, "Hunted %u new or changed test%s in %u run%s%s%s.", count, plural(count),
                runs, plural(runs), findings->stopped ? ", until " : "",
                findings->stopped ? findings->stopped : "");
    for (guint i = 0; i < findings->limits->len; i++)
        ruling_note(ruling, "%s", (const char *)findings->limits->pdata[i]);
    if (runs < 2 && ruling_passes(ruling))
        ruling->problem = g_strdup("no new test was tried twice; raise --budget");
}

static void hunt_new_tests(const Gate *gate, const Changes *changes)
{
    Ruling *ruling = gate->ruling;
    g_autoptr(GPtrArray) touched = changes_find_tests(changes, ruling->run, ruling->tests);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < touched->len; i++)
        if (!entry_is_live(list_find(gate->list, touched->pdata[i])))
            g_strv_builder_add(builder, touched->pdata[i]);
    g_auto(GStrv) wanted = g_strv_builder_end(builder);
    if (!*wanted) {
        ruling_note(ruling, "The change adds or touches no test outside the quarantine.");
        return;
    }
    g_autoptr(json_t) options = json_pack("{sf}", "budget", (double)NEW_TESTS_BUDGET_MS);
    json_object_update(options, gate->request->options);
    json_object_set_new(options, "cmd", json_text(gate->suite->line));
    SessionRequest request = *gate->request;
    request.command = "hunt";
    request.options = options;
    request.varies = TRUE;
    request.only = wanted;
    g_autoptr(GError) error = NULL;
    g_autoptr(Session) session = session_open(&request, &error);
    if (session) {
        search_hunt(&session->search);
        session_conclude(session);
        remark_on_hunt(gate, session->findings, wanted);
    }
    const GError *fault = session ? session->local->error : error;
    if (fault && !ruling->problem)
        ruling->problem = g_strconcat("the new tests could not be hunted: ", fault->message, NULL);
}

static void locate_remarks(const Gate *gate)
{
    for (guint i = 0; i < gate->ruling->remarks->len; i++) {
        Remark *remark = gate->ruling->remarks->pdata[i];
        const char *place = remark->failure ? remark->failure->place : "";
        if (remark->kind > REMARK_FORGIVEN)
            continue;
        remark->file = sources_file(gate->sources, remark->id, place);
        if (remark->file && strchr(place, ':'))
            remark->line = g_ascii_strtoull(strchr(place, ':') + 1, NULL, 10);
    }
}

static gboolean open_gate(Gate *gate, int out_fd, GError **error)
{
    const SessionRequest *request = gate->request;
    g_autoptr(json_t) options = json_copy(request->options);
    SessionRequest own = *request;
    own.options = options;
    if (!(gate->list = quarantine_load(request->project, options, TRUE, error)) ||
        !(gate->suite = session_find_suite(&own, gate->ruling->tests, error)))
        return FALSE;
    gate->sources = sources_new(request->project);
    gate->recording = recording_begin(request->project, "gate", gate->ruling->tests);
    gate->stand = stand_open(gate->suite, out_fd, error);
    return gate->stand != NULL;
}

static gboolean rule(Gate *gate, int out_fd, GError **error)
{
    const char *ref = json_text_at(gate->request->options, "new-since");
    g_autoptr(Changes) changes = ref ? changes_since(gate->request->project, ref, error) : NULL;
    if ((ref && !changes) || !open_gate(gate, out_fd, error) || !run_suite(gate, error))
        return FALSE;
    if (changes && ruling_passes(gate->ruling))
        hunt_new_tests(gate, changes);
    locate_remarks(gate);
    gate->ruling->run->problem = g_strdup(gate->ruling->problem);
    return TRUE;
}

Ruling *gate_run(const SessionRequest *request, int out_fd, GError **error)
{
    g_autoptr(Ruling) ruling = ruling_new();
    ruling->run = run_new();
    g_auto(Gate) gate = {request, ruling};
    return rule(&gate, out_fd, error) ? g_steal_pointer(&ruling) : NULL;
}
