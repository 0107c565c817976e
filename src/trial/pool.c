#include "trial/pool.h"

/* Finished trials wait for slower, earlier ones. This bounds how many do. */
#define LEAD_PER_JOB 4

typedef struct {
    const Pool *pool;
    Trial *trials;
    guint count;
    TrialDone done;
    gpointer done_data;

    GMutex lock;
    GCond changed;
    guint next_to_start, next_to_hand_over;
    gboolean *finished;
    gboolean handing_over;
    guint busy;    /* trials taken and not finished */
    guint running; /* those of them that hold the machine */
    guint claims;  /* ever made, to tell whether a trial had company */
    guint wanting_alone;
    gboolean held_alone;
} Batch;

struct Turn {
    Batch *batch;
    gboolean claimed;
    gboolean had_company;
    guint claim;
};

void pool_claim_machine(Turn *turn, gboolean exclusive)
{
    Batch *batch = turn->batch;
    if (turn->claimed)
        return;
    g_mutex_lock(&batch->lock);
    batch->wanting_alone += exclusive;
    while (batch->held_alone || (exclusive ? batch->running : batch->wanting_alone) > 0)
        g_cond_wait(&batch->changed, &batch->lock);
    batch->wanting_alone -= exclusive;
    batch->held_alone = exclusive;
    turn->had_company = batch->running++ > 0;
    turn->claim = ++batch->claims;
    turn->claimed = TRUE;
    g_mutex_unlock(&batch->lock);
}

static guint overflow_of(const Batch *batch)
{
    guint left_over = batch->count % batch->pool->jobs;
    return batch->pool->may_overflow && left_over <= batch->pool->jobs / 2 ? left_over : 0;
}

static gboolean may_start(const Batch *batch)
{
    guint jobs = batch->pool->jobs;
    gboolean in_overflow = batch->next_to_start >= batch->count - overflow_of(batch);
    return (batch->busy < jobs || in_overflow) &&
           batch->next_to_start < batch->next_to_hand_over + LEAD_PER_JOB * jobs;
}

static void hand_over(Batch *batch)
{
    if (batch->handing_over)
        return;
    batch->handing_over = TRUE;
    while (batch->next_to_hand_over < batch->count && batch->finished[batch->next_to_hand_over]) {
        guint index = batch->next_to_hand_over;
        g_mutex_unlock(&batch->lock);
        if (batch->done && batch->trials[index].run)
            batch->done(&batch->trials[index], index, batch->done_data);
        g_mutex_lock(&batch->lock);
        batch->next_to_hand_over++;
        g_cond_broadcast(&batch->changed);
    }
    batch->handing_over = FALSE;
}

static gpointer work(gpointer data)
{
    Batch *batch = data;
    g_mutex_lock(&batch->lock);
    while (batch->next_to_start < batch->count) {
        if (!may_start(batch)) {
            g_cond_wait(&batch->changed, &batch->lock);
            continue;
        }
        guint index = batch->next_to_start++;
        batch->busy++;
        g_cond_broadcast(&batch->changed);
        g_mutex_unlock(&batch->lock);

        Turn turn = {batch};
        batch->pool->work(&turn, &batch->trials[index], batch->pool->data);

        g_mutex_lock(&batch->lock);
        if (turn.claimed) {
            batch->trials[index].had_company = turn.had_company || batch->claims != turn.claim;
            batch->running--;
            batch->held_alone = FALSE;
        }
        batch->busy--;
        batch->finished[index] = TRUE;
        g_cond_broadcast(&batch->changed);
        hand_over(batch);
    }
    g_mutex_unlock(&batch->lock);
    return NULL;
}

void pool_run(const Pool *pool, Trial *trials, guint count, TrialDone done, gpointer done_data)
{
    g_autofree gboolean *finished = g_new0(gboolean, count);
    Batch batch = {pool, trials, count, done, done_data, .finished = finished};
    g_mutex_init(&batch.lock);
    g_cond_init(&batch.changed);

    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (guint i = 1; i < MIN(count, pool->jobs + overflow_of(&batch)); i++)
        g_ptr_array_add(threads, g_thread_new("trial", work, &batch));
    work(&batch);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_cond_clear(&batch.changed);
    g_mutex_clear(&batch.lock);
}
