#include "browser/stress-lab.h"

#include "browser/stress-factors.h"
#include "source/parallel.h"
#include "system/interrupt.h"
#include "system/text.h"

#define REPRO_RUNS 10

struct StressLab {
    Lab base;
    Driver *driver;
    const BrowserSuite *suite;
    const GPtrArray *tests;
    const CheckOptions *options;
    double max_delay_ms;
    gint64 deadline; /* 0 for none */
    GMutex lock;     /* guards the base's `stopped` while trials run */
    Trial *batch;
};

/* `why` may be NULL. Returns whether the work has stopped, for this reason or another. */
static gboolean stop_if(StressLab *self, const char *why)
{
    if (interrupt_signal())
        why = "interrupted";
    else if (self->deadline && g_get_monotonic_time() > self->deadline)
        why = "the --budget ran out";
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    if (!self->base.stopped)
        self->base.stopped = g_strdup(why);
    return self->base.stopped != NULL;
}

static Run *play_tests(StressLab *self, Driver *driver, const Condition *condition)
{
    PlayPlan plan = check_play_plan(self->options);
    plan.condition = condition;
    g_autoptr(Run) run = run_new();
    run->parsed = TRUE;
    run->seed = condition->seed;
    for (guint i = 0; i < (condition->tests ? condition->tests->len : self->tests->len); i++) {
        TestIndex index = condition->tests ? condition_test(condition, i) : i;
        g_autoptr(GError) error = NULL;
        g_autoptr(Play) play = driver_play(driver, self->tests->pdata[index], &plan, &error);
        const char *why = !play                              ? error->message
                          : play->fault == FAULT_SERVER_DOWN ? play->message
                                                             : NULL;
        if (stop_if(self, why))
            return NULL;
        play_add_to_run(play, self->tests->pdata[index], index, run);
    }
    return g_steal_pointer(&run);
}

static void run_trial(guint index, gpointer data)
{
    StressLab *self = data;
    Trial *trial = &self->batch[index];
    if (stop_if(self, NULL))
        return;
    /* A repro is checked as its user will run it: in a browser that has run nothing else. */
    g_autoptr(GError) error = NULL;
    g_autoptr(Driver) fresh =
        trial->watch ? driver_new(self->options->browser, self->options->headless, &error) : NULL;
    if (!stop_if(self, error ? error->message : NULL))
        trial->run = play_tests(self, fresh ? fresh : self->driver, trial->condition);
}

static void run_trials(Lab *lab, Trial *trials, guint count, TrialDone done, gpointer data)
{
    StressLab *self = (StressLab *)lab;
    guint jobs = MIN(self->options->jobs, MAX(count, 1));
    for (guint i = 0; i < count; i++)
        jobs = trials[i].alone ? 1 : jobs;
    self->batch = trials;
    parallel_for(count, jobs, run_trial, self);
    for (guint i = 0; i < count; i++) {
        trials[i].had_company = jobs > 1;
        lab->trials += trials[i].run != NULL;
        if (trials[i].run && done)
            done(&trials[i], i, data);
    }
}

static void append_flag(GString *line, const char *flag, const char *value)
{
    if (!value)
        return;
    shell_append(line, flag);
    shell_append(line, value);
}

static void append_duration(GString *line, const char *flag, double milliseconds, double usual)
{
    g_autofree char *value = g_strdup_printf("%.0fms", milliseconds);
    append_flag(line, flag, milliseconds == usual ? NULL : value);
}

static char *replay_line(Lab *lab, const Condition *condition, G_GNUC_UNUSED TestIndex test,
                         guint runs)
{
    const StressLab *self = (StressLab *)lab;
    const CheckOptions *options = self->options;
    GString *line = g_string_new("jostle flaky-check");
    shell_append(line, self->suite->path);
    for (guint i = 0; condition->tests && i < condition->tests->len; i++)
        append_flag(line, "--test",
                    ((BrowserTest *)self->tests->pdata[condition_test(condition, i)])->name);
    for (guint i = 0; i < condition->setting_count; i++) {
        g_autofree char *setting =
            g_strconcat(condition->settings[i].factor, "=", condition->settings[i].value, NULL);
        append_flag(line, "--with", setting);
    }
    append_flag(line, "--base-url", options->base_url);
    append_flag(line, "--browser", options->browser);
    append_duration(line, "--step-timeout", options->step_timeout_ms, DEFAULT_STEP_TIMEOUT_MS);
    append_duration(line, "--timeout", options->timeout_ms, 0);
    g_string_append_printf(line, " --runs %u --threshold 0 --delay 0", runs);
    return g_string_free(line, FALSE);
}

/* Offering a line of our own makes the search check it, before it knows how often it fails. */
static char *repro_line(Lab *lab, const Condition *condition)
{
    return replay_line(lab, condition, NO_TEST, REPRO_RUNS);
}

static void tell_phase(gpointer data, const char *what, G_GNUC_UNUSED guint trials)
{
    check_say(((StressLab *)data)->options, "%s", what);
}

StressLab *stress_lab_new(Driver *driver, const BrowserSuite *suite, const GPtrArray *tests,
                          TestTable *table, const CheckOptions *options)
{
    StressLab *self = g_new(StressLab, 1);
    *self = (StressLab){
        .base = {.tests = table,
                 .abilities = CAN_SELECT,
                 .factors = stress_factors_new(&self->max_delay_ms),
                 .not_tested = g_ptr_array_new(),
                 .observer = {.phase = tell_phase, .data = self},
                 .run = run_trials,
                 .native_repro = repro_line,
                 .replay_repro = replay_line},
        .driver = driver,
        .suite = suite,
        .tests = tests,
        .options = options,
        .max_delay_ms = MAX(options->max_delay_ms, 1),
        .deadline = options->budget_ms > 0 ? time_after(options->budget_ms) : 0,
    };
    g_mutex_init(&self->lock);
    return self;
}

Lab *stress_lab_base(StressLab *self)
{
    return &self->base;
}

void stress_lab_free(StressLab *self)
{
    g_array_unref(self->base.factors);
    g_ptr_array_unref(self->base.not_tested);
    g_free(self->base.stopped);
    g_mutex_clear(&self->lock);
    g_free(self);
}
