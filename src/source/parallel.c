#include "source/parallel.h"

typedef struct {
    gint next;
    guint count;
    void (*work)(guint index, gpointer data);
    gpointer data;
} Queue;

static gpointer drain(gpointer data)
{
    Queue *queue = data;
    for (guint index; (index = g_atomic_int_add(&queue->next, 1)) < queue->count;)
        queue->work(index, queue->data);
    return NULL;
}

void parallel_for(guint count, guint jobs, void (*work)(guint index, gpointer data), gpointer data)
{
    Queue queue = {0, count, work, data};
    guint threads = MIN(count, jobs ? jobs : g_get_num_processors());
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 1; i < threads; i++)
        g_ptr_array_add(others, g_thread_try_new("files", drain, &queue, NULL));
    drain(&queue);
    for (guint i = 0; i < others->len; i++)
        if (others->pdata[i])
            g_thread_join(others->pdata[i]);
}
