#include "browser/devtools.h"

#include "system/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

struct DevTools {
    int socket;
    GThread *reader;
    GMutex writing;
    GMutex lock; /* guards what follows, and every inbox's messages */
    int last_id;
    gboolean closed;
    GHashTable *by_id;   /* of a command -> Inbox */
    GHashTable *by_name; /* of a context or session -> Inbox */
    GPtrArray *inboxes;
};

struct Inbox {
    DevTools *devtools;
    GQueue messages;
    GCond changed;
};

/* Pages can put half of a surrogate pair into any string, which jansson refuses. */
static json_t *parse_message(const char *text)
{
    json_t *message = json_loads(text, JSON_ALLOW_NUL, NULL);
    if (message)
        return message;
    g_autoptr(GRegex) half = g_regex_new("\\\\ud[89a-f][0-9a-f]{2}", G_REGEX_CASELESS, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *mended = g_regex_replace_literal(half, valid, -1, 0, "\\ufffd", 0, NULL);
    return json_loads(mended, JSON_ALLOW_NUL, NULL);
}

static Inbox *find_inbox(DevTools *devtools, const json_t *message)
{
    gpointer id = GINT_TO_POINTER(json_integer_value(json_object_get(message, "id")));
    gpointer inbox = NULL;
    if (g_hash_table_steal_extended(devtools->by_id, id, NULL, &inbox))
        return inbox;

    const json_t *params = json_object_get(message, "params");
    const char *child = json_text_at(params, "sessionId");
    const char *names[] = {json_text_at(message, "sessionId"), child,
                           json_text_at(json_object_get(params, "targetInfo"), "browserContextId")};
    for (gsize i = 0; i < G_N_ELEMENTS(names) && !inbox; i++)
        inbox = names[i] ? g_hash_table_lookup(devtools->by_name, names[i]) : NULL;
    if (inbox && child)
        g_hash_table_insert(devtools->by_name, g_strdup(child), inbox);
    return inbox;
}

static void deliver(DevTools *devtools, const char *text)
{
    g_autoptr(json_t) message = parse_message(text);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&devtools->lock);
    Inbox *inbox = find_inbox(devtools, message);
    if (!inbox)
        return;
    g_queue_push_tail(&inbox->messages, g_steal_pointer(&message));
    g_cond_signal(&inbox->changed);
}

static gpointer read_messages(gpointer data)
{
    DevTools *devtools = data;
    g_autoptr(GString) text = g_string_new(NULL);
    struct pollfd watched[] = {{devtools->socket, POLLIN}, {interrupt_fd(), POLLIN}};
    char chunk[65536];
    while (TEMP_FAILURE_RETRY(poll(watched, 2, -1)) > 0 && !watched[1].revents) {
        gssize length = TEMP_FAILURE_RETRY(read(devtools->socket, chunk, sizeof chunk));
        if (length <= 0)
            break;
        const char *at = chunk;
        for (const char *end; (end = memchr(at, 0, chunk + length - at)); at = end + 1) {
            deliver(devtools, g_string_append(text, at)->str);
            g_string_truncate(text, 0);
        }
        g_string_append_len(text, at, chunk + length - at);
    }
    /* Also frees any thread that is blocked in sending. */
    shutdown(devtools->socket, SHUT_RDWR);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&devtools->lock);
    devtools->closed = TRUE;
    for (guint i = 0; i < devtools->inboxes->len; i++)
        g_cond_signal(&((Inbox *)devtools->inboxes->pdata[i])->changed);
    return NULL;
}

DevTools *devtools_new(int socket)
{
    DevTools *devtools = g_new0(DevTools, 1);
    devtools->socket = socket;
    g_mutex_init(&devtools->writing);
    g_mutex_init(&devtools->lock);
    devtools->by_id = g_hash_table_new(NULL, NULL);
    devtools->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    devtools->inboxes = g_ptr_array_new();
    devtools->reader = g_thread_new("devtools", read_messages, devtools);
    return devtools;
}

void devtools_free(DevTools *devtools)
{
    shutdown(devtools->socket, SHUT_RDWR);
    g_thread_join(devtools->reader);
    close(devtools->socket);
    g_mutex_clear(&devtools->writing);
    g_mutex_clear(&devtools->lock);
    g_hash_table_unref(devtools->by_id);
    g_hash_table_unref(devtools->by_name);
    g_ptr_array_unref(devtools->inboxes);
    g_free(devtools);
}

Inbox *inbox_new(DevTools *devtools)
{
    Inbox *inbox = g_new0(Inbox, 1);
    inbox->devtools = devtools;
    g_cond_init(&inbox->changed);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&devtools->lock);
    g_ptr_array_add(devtools->inboxes, inbox);
    return inbox;
}

static gboolean leads_to(G_GNUC_UNUSED gpointer key, gpointer value, gpointer inbox)
{
    return value == inbox;
}

void inbox_free(Inbox *inbox)
{
    DevTools *devtools = inbox->devtools;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&devtools->lock);
    g_hash_table_foreach_remove(devtools->by_id, leads_to, inbox);
    g_hash_table_foreach_remove(devtools->by_name, leads_to, inbox);
    g_ptr_array_remove_fast(devtools->inboxes, inbox);
    g_queue_clear_full(&inbox->messages, (GDestroyNotify)json_decref);
    g_cond_clear(&inbox->changed);
    g_free(inbox);
}

void inbox_claim_context(Inbox *inbox, const char *context)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&inbox->devtools->lock);
    g_hash_table_insert(inbox->devtools->by_name, g_strdup(context), inbox);
}

int inbox_send(Inbox *inbox, const char *session, const char *method, json_t *params)
{
    DevTools *devtools = inbox->devtools;
    g_mutex_lock(&devtools->lock);
    int id = ++devtools->last_id;
    g_hash_table_insert(devtools->by_id, GINT_TO_POINTER(id), inbox);
    g_mutex_unlock(&devtools->lock);

    g_autoptr(json_t) command = json_pack("{si ss ss* so*}", "id", id, "method", method,
                                          "sessionId", session, "params", params);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, command, FALSE);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) writing = g_mutex_locker_new(&devtools->writing);
    /* A failure means that the browser has gone, which the reader finds too. */
    for (gssize sent = 0, step = 0; step >= 0 && sent <= (gssize)text->len; sent += step)
        step = TEMP_FAILURE_RETRY(
            send(devtools->socket, text->str + sent, text->len + 1 - sent, MSG_NOSIGNAL));
    return id;
}

json_t *inbox_next(Inbox *inbox, gint64 deadline)
{
    DevTools *devtools = inbox->devtools;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&devtools->lock);
    while (g_queue_is_empty(&inbox->messages) && !devtools->closed)
        if (!g_cond_wait_until(&inbox->changed, &devtools->lock, deadline))
            break;
    return g_queue_pop_head(&inbox->messages);
}

gboolean inbox_is_closed(const Inbox *inbox)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&inbox->devtools->lock);
    return inbox->devtools->closed;
}
