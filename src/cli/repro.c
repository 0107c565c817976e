#include "api/replay.h"
#include "api/saved.h"
#include "cli/job.h"
#include "report/replay.h"
#include "runners/generic.h"
#include "system/error.h"
#include "system/interrupt.h"
#include "system/text.h"

static gboolean add_replay(const Job *job, const SessionRequest *request, ReplayRequest asked,
                           GPtrArray *replays, GError **error)
{
    asked.fixing = args_switch(job->args, "fixed");
    /* The "runs" of jostle.json is meant for hunts, and must not weaken a proof. */
    asked.runs = (guint)json_integer_value(
        json_object_get(asked.fixing ? job->args->typed : job->args->values, "runs"));
    Replay *replay = replay_condition(request, &asked, error);
    if (replay)
        g_ptr_array_add(replays, replay);
    return replay != NULL;
}

static gboolean replay_saved(const Job *job, const Saved *saved, GPtrArray *replays, GError **error)
{
    const Diagnosis *diagnosis = saved->diagnosis;
    g_autoptr(json_t) options = json_copy(job->args->values);
    json_object_update(options, saved->test_command);
    json_object_update(options, job->args->typed);
    SessionRequest request = job->request;
    request.options = options;
    return add_replay(job, &request,
                      (ReplayRequest){diagnosis->id, diagnosis->condition, diagnosis->signature,
                                      diagnosis->repro_tally},
                      replays, error);
}

static gboolean replay_all(const Job *job, const GPtrArray *all, const char *what,
                           GPtrArray *replays, GError **error)
{
    for (guint i = 0; i < all->len && !interrupt_signal(); i++) {
        const Saved *saved = all->pdata[i];
        if (saved->diagnosis->condition && !replay_saved(job, saved, replays, error))
            return FALSE;
    }
    return replays->len > 0 ||
           fail_usage(error,
                      "no condition is known under which '%s' fails; try 'jostle investigate'",
                      what);
}

/* The condition that the flags spell out. `id` is NULL for a shell command. */
static json_t *condition_from_flags(const Args *args, const char *id, GError **error)
{
    g_autoptr(json_t) factors = json_object();
    g_auto(GStrv) settings = args_texts(args, "with");
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) halves = g_strsplit(*setting, "=", 2);
        if (g_strv_length(halves) < 2) {
            fail_usage(error, "--with takes FACTOR=VALUE, such as timezone=UTC, not '%s'",
                       *setting);
            return NULL;
        }
        json_object_set_new(factors, halves[0], json_text(halves[1]));
    }
    g_auto(GStrv) order = args_texts(args, "order");
    json_t *tests = !id || args_switch(args, "whole-suite")
                        ? json_null()
                        : json_texts(order, g_strv_length(order));
    if (json_is_array(tests) && !g_strv_contains((const char *const *)order, id))
        json_array_append_new(tests, json_text(id));
    return json_pack("{so sO}", "tests", tests, "factors", factors);
}

static gboolean replay_test(const Job *job, const char *id, GPtrArray *replays, GError **error)
{
    g_autoptr(json_t) condition = condition_from_flags(job->args, id, error);
    return condition &&
           add_replay(job, &job->request, (ReplayRequest){id, condition}, replays, error);
}

/* `line` is NULL for the command after `--`. */
static gboolean replay_command(const Job *job, const char *line, GPtrArray *replays, GError **error)
{
    g_autoptr(json_t) options = json_copy(job->args->values);
    json_object_set_new(options, "runner", json_string("generic"));
    json_object_set_new(options, EXIT_CODE_ONLY_OPTION, json_true());
    json_object_del(options, "results");
    json_object_del(options, "junit-flag");
    if (line)
        json_object_set_new(options, "cmd", json_text(line));
    SessionRequest request = job->request;
    request.options = options;
    g_autoptr(json_t) condition = condition_from_flags(job->args, NULL, error);
    return condition &&
           add_replay(job, &request, (ReplayRequest){WHOLE_COMMAND_ID, condition}, replays, error);
}

static gboolean looks_like_a_command(const char *text)
{
    g_autofree char *first = g_strndup(text, strcspn(text, " \t"));
    g_autofree char *program = g_find_program_in_path(first);
    return program || (!strstr(first, "::") && strpbrk(first, "=(")) || g_str_equal(first, "cd");
}

static gboolean gather(const Job *job, GPtrArray *replays, GError **error)
{
    const Args *args = job->args;
    const char *what = args->operands[0];
    gboolean has_command = args->command || json_object_get(args->typed, "cmd");
    if (!what)
        return has_command ? replay_command(job, NULL, replays, error)
                           : fail_usage(error, "name a test, a JSON report or a shell command");
    if (g_str_has_suffix(what, ".json") && g_file_test(what, G_FILE_TEST_EXISTS)) {
        g_autoptr(GPtrArray) reported = saved_load_report(what, error);
        return reported && replay_all(job, reported, what, replays, error);
    }
    gboolean scoped =
        args_has(args, "order") || args_switch(args, "alone") || args_switch(args, "whole-suite");
    if (scoped || (args_has(args, "with") && (has_command || !looks_like_a_command(what))))
        return replay_test(job, what, replays, error);

    g_autoptr(GPtrArray) all = saved_load(job->project, error);
    g_autoptr(GPtrArray) saved =
        all && !args_has(args, "with") ? saved_find(all, what, error) : NULL;
    if (saved || *error)
        return saved && replay_all(job, saved, what, replays, error);
    if (has_command)
        return replay_test(job, what, replays, error);
    if (looks_like_a_command(what))
        return replay_command(job, what, replays, error);
    return fail_usage(error,
                      "'%s' is no diagnosed test, report or command; 'jostle investigate' "
                      "diagnoses a test",
                      what);
}

static int repro(const Args *args, GError **error)
{
    g_auto(Job) job = {0};
    g_autoptr(GPtrArray) replays = g_ptr_array_new_with_free_func((GDestroyNotify)replay_free);
    if (!check_operands("repro", args, 1, error) ||
        !job_begin(&job, "repro", args, REPLAY_FORMATS, error) || !gather(&job, replays, error))
        return EXIT_ERROR;
    progress_pause(job.progress);
    g_autoptr(GString) text = g_string_new(NULL);
    replays_render(text, replays, args_switch(args, "fixed"), job.output.format, job.output.style);
    if (!output_write(&job.output, text, error))
        return EXIT_ERROR;

    int code = EXIT_CLEAN;
    for (guint i = 0; i < replays->len; i++) {
        const Replay *replay = replays->pdata[i];
        if (replay->tally.failed > 0)
            return EXIT_FOUND;
        code = replay->problem || (replay->needed > 0 && !replay_proves_fix(replay)) ? EXIT_UNUSABLE
                                                                                     : code;
    }
    for (guint i = 0; code == EXIT_CLEAN && i < replays->len; i++) {
        const Replay *replay = replays->pdata[i];
        if (replay_proves_fix(replay) && replay->before.failed > 0)
            saved_mark_fixed(job.project, replay->id, NULL);
    }
    return code;
}

static const Flag flags[] = {
    {"fixed", 0, FLAG_SWITCH, NULL, "Run as many trials as it takes to prove a fix"},
    {"runs", 'r', FLAG_COUNT, "N", "How many trials (default: 10, or more for a rare failure)"},
    {"with", 0, FLAG_TEXTS, "FACTOR=VALUE", "Spell a condition out: set this factor"},
    {"order", 0, FLAG_TEXTS, "ID", "... and run these tests, in the order given"},
    {"alone", 0, FLAG_SWITCH, NULL, "... or only TEST, which must then be a whole id"},
    {"whole-suite", 0, FLAG_SWITCH, NULL, "... or the whole suite"},
    {"exclude", 'e', FLAG_TEXTS, "GLOB", "Source files to keep free of delays"},
    OUTPUT_FLAGS(REPLAY_FORMATS),
    {0},
};

const Command repro_command = {
    .name = "repro",
    .usage = "TEST | REPORT.json | \"SHELL COMMAND\" [flags]",
    .summary = "Replay a diagnosis, or prove a fix",
    .description =
        "Runs the condition that made a test fail, from its last diagnosis or from a JSON\n"
        "report, and says how often it fails now. Given a shell command, measures how\n"
        "often that fails. Exits with 1 if the failure shows.",
    .examples = "jostle repro test_checkout\n"
                "jostle repro --fixed test_checkout\n"
                "jostle repro flakes.json\n"
                "jostle repro --runs 100 'npm test -- cart'\n"
                "jostle repro tests/test_day.py::test_today --with timezone=Asia/Kolkata\n",
    .flags = {flags, suite_flags, trial_flags},
    .run = repro,
};
