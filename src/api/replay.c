#include "api/replay.h"

#include "report/wording.h"
#include "runners/generic.h"
#include "search/conclude.h"
#include "system/error.h"
#include "system/json.h"

typedef struct {
    Replay *replay;
    TestIndex test;
    const char *signature;
} Watch;

static void take_run(Trial *trial, G_GNUC_UNUSED guint index, gpointer data)
{
    const Watch *watch = data;
    Replay *replay = watch->replay;
    const Outcome *outcome = run_find(trial->run, watch->test);
    Status status = status_in(trial->run, watch->test, NULL);
    tally_add(&replay->tally, status);
    if (status == STATUS_ABSENT && !replay->problem)
        replay->problem = g_strdup(outcome               ? "it was skipped"
                                   : trial->run->problem ? trial->run->problem
                                                         : "it did not run");
    if (status == STATUS_FAILED && !replay->message) {
        const Failure *failure = outcome->failure;
        replay->message = wording_failure(failure);
        replay->other_failure = watch->signature && *failure->type &&
                                !g_str_has_prefix(watch->signature, failure->type);
    }
    g_clear_pointer(&trial->run, run_free);
}

static Session *open_for(const SessionRequest *base, const json_t *condition, GError **error)
{
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
    const json_t *tests = json_object_get(condition, "tests");
    for (gsize i = 0; i < json_array_size(tests); i++)
        if (json_is_string(json_array_get(tests, i)))
            g_strv_builder_add(ids, json_string_value(json_array_get(tests, i)));
    g_auto(GStrv) only = g_strv_builder_end(ids);

    json_t *names = json_array();
    json_t *factors = json_object_get(condition, "factors");
    for (void *at = json_object_iter(factors); at; at = json_object_iter_next(factors, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
    g_autoptr(json_t) options = json_copy(base->options);
    json_object_set_new(options, "factors", names);
    json_object_del(options, "skip-factors");

    SessionRequest request = *base;
    request.options = options;
    request.varies = TRUE;
    request.only = only;
    return session_open(&request, error);
}

Replay *replay_condition(const SessionRequest *request, const char *id, const json_t *condition,
                         const char *signature, guint runs, GError **error)
{
    g_autoptr(Session) session = open_for(request, condition, error);
    if (!session)
        return NULL;
    LocalLab *local = session->local;
    Lab *lab = &local->lab;
    g_autoptr(Condition) wanted = condition_from_json(condition, lab->tests);
    if (!wanted || local->unavailable->len > 0) {
        if (wanted)
            fail_unusable(error, "cannot apply %s", (char *)local->unavailable->pdata[0]);
        else
            fail_usage(error, "the saved condition of '%s' is damaged; investigate it again", id);
        return NULL;
    }
    if (!(lab->abilities & CAN_SELECT))
        g_clear_pointer(&wanted->tests, g_array_unref);
    TestIndex test = test_table_find(lab->tests, id);
    if (test == NO_TEST && (test = session_find_test(session, id, error)) == NO_TEST)
        return NULL;

    g_autoptr(GArray) trials = trials_new();
    for (guint i = 0; i < runs; i++) {
        Trial trial = {condition_copy(wanted)};
        trial.condition->seed = seed_derive(session->findings->base_seed, i);
        g_array_append_val(trials, trial);
    }
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){g_strdup(test_table_id(lab->tests, test)), .planned = runs};
    lab_phase(lab, runs, "Replaying");
    lab->run(lab, (Trial *)trials->data, runs, take_run, &(Watch){replay, test, signature});
    if (local->error) {
        g_propagate_error(error, g_error_copy(local->error));
        replay_free(replay);
        return NULL;
    }
    replay->condition = condition_describe(lab, wanted, test);
    if (!replay->problem)
        replay->problem = g_strdup(lab->stopped);
    return replay;
}
