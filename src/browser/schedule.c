#include "browser/schedule.h"

#include "system/interrupt.h"
#include "system/text.h"

#define WATCH_MS 3000
/* Once watching a test's failure has shown nothing, later ones get less time. */
#define SHORT_WATCH_MS 1000
#define NAP_US 50000

typedef struct {
    const BrowserTest *test;
    GPtrArray *plays; /* a place for each run started; NULL until it ends */
    guint ended;
    guint passed;
    gint64 ready_at;
    gboolean watched_in_vain;
} Entry;

typedef struct {
    Driver *driver;
    const CheckOptions *options;
    const char *label;
    GMutex lock;
    GCond changed;
    GQueue turns; /* of Entry, the one that is ready soonest first */
    guint unstarted;
    char *stopped;
} Schedule;

/* With the lock held. NULL when there is no more to start. */
static Entry *await_turn(Schedule *schedule)
{
    while (schedule->unstarted && !schedule->stopped && !interrupt_signal()) {
        Entry *next = g_queue_peek_head(&schedule->turns);
        gint64 now = g_get_monotonic_time();
        if (next && next->ready_at <= now)
            return g_queue_pop_head(&schedule->turns);
        g_cond_wait_until(&schedule->changed, &schedule->lock,
                          next ? MIN(next->ready_at, now + NAP_US) : now + NAP_US);
    }
    return NULL;
}

static void queue_again(Schedule *schedule, Entry *entry)
{
    entry->ready_at = time_after(schedule->options->delay_ms);
    if (entry->plays->len < schedule->options->runs)
        g_queue_push_tail(&schedule->turns, entry);
    g_cond_broadcast(&schedule->changed);
}

static void record(Schedule *schedule, Entry *entry, guint run, Play *play)
{
    const CheckOptions *options = schedule->options;
    entry->plays->pdata[run] = play;
    entry->passed += play->fault == FAULT_NONE;
    if (play->fault == FAULT_UNTRUE)
        entry->watched_in_vain = !play->came_true;
    if (++entry->ended == options->runs)
        check_say(options, "%s: passed %u of %u run%s", entry->test->name, entry->passed,
                  options->runs, plural(options->runs));
}

/* Lets go of the lock while it plays. */
static void take_turn(Schedule *schedule, Entry *entry)
{
    const CheckOptions *options = schedule->options;
    guint run = entry->plays->len;
    g_ptr_array_add(entry->plays, NULL);
    schedule->unstarted--;
    /* With no delay to keep, runs of one test may overlap. */
    if (options->delay_ms == 0)
        queue_again(schedule, entry);
    g_autofree char *prefix =
        g_strdup_printf("%s/%s%u", options->pictures, schedule->label, run + 1);
    g_autoptr(Condition) condition = options->condition ? condition_copy(options->condition) : NULL;
    if (condition)
        condition->seed = seed_derive(options->seed, run);
    PlayPlan plan = check_play_plan(options);
    plan.watch_ms = MIN(entry->watched_in_vain ? SHORT_WATCH_MS : WATCH_MS, plan.step_timeout_ms);
    plan.picture_prefix = options->pictures ? prefix : NULL;
    plan.condition = condition;
    g_autoptr(GError) error = NULL;
    g_mutex_unlock(&schedule->lock);
    g_autoptr(Play) play = driver_play(schedule->driver, entry->test, &plan, &error);
    g_mutex_lock(&schedule->lock);

    if (interrupt_signal())
        return;
    if (play)
        record(schedule, entry, run, g_steal_pointer(&play));
    else if (!schedule->stopped)
        schedule->stopped = g_strdup(error->message);
    if (options->delay_ms > 0)
        queue_again(schedule, entry);
}

static gpointer work(gpointer data)
{
    Schedule *schedule = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&schedule->lock);
    for (Entry *entry; (entry = await_turn(schedule));)
        take_turn(schedule, entry);
    return NULL;
}

static TestResult *conclude(Entry *entry, guint threshold)
{
    while (g_ptr_array_remove(entry->plays, NULL))
        continue;
    g_ptr_array_set_free_func(entry->plays, (GDestroyNotify)play_free);
    return test_result_new(entry->test, entry->plays, threshold);
}

GPtrArray *schedule_run(Driver *driver, const GPtrArray *tests, const CheckOptions *options,
                        const char *label, char **stopped)
{
    Schedule schedule = {driver, options, label, .unstarted = tests->len * options->runs};
    g_mutex_init(&schedule.lock);
    g_cond_init(&schedule.changed);
    g_autofree Entry *entries = g_new(Entry, tests->len);
    for (guint i = 0; i < tests->len; i++) {
        entries[i] = (Entry){tests->pdata[i], g_ptr_array_new()};
        g_queue_push_tail(&schedule.turns, &entries[i]);
    }
    guint jobs = MIN(options->jobs, schedule.unstarted);
    g_autofree GThread **workers = g_new(GThread *, jobs);
    for (guint i = 0; i < jobs; i++)
        workers[i] = g_thread_new("player", work, &schedule);
    for (guint i = 0; i < jobs; i++)
        g_thread_join(workers[i]);
    g_queue_clear(&schedule.turns);
    g_mutex_clear(&schedule.lock);
    g_cond_clear(&schedule.changed);

    *stopped = !schedule.stopped && interrupt_signal() ? g_strdup("interrupted") : schedule.stopped;
    GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)test_result_free);
    for (guint i = 0; i < tests->len; i++)
        g_ptr_array_add(results, conclude(&entries[i], options->threshold));
    return results;
}
