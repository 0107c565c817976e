#pragma once

#include "system/json.h"

/* Chromium's DevTools protocol: JSON messages that each end with a zero byte. A thread reads them
 * and sorts them into inboxes, one for each browser context, so that contexts can be driven side by
 * side with plain blocking code. */
typedef struct DevTools DevTools;
typedef struct Inbox Inbox;

/* Takes the socket. */
DevTools *devtools_new(int socket);
/* Every inbox must have been freed. */
void devtools_free(DevTools *devtools);

Inbox *inbox_new(DevTools *devtools);
void inbox_free(Inbox *inbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inbox, inbox_free)

/* From now on, the events of this context's pages and frames come here. */
void inbox_claim_context(Inbox *inbox, const char *context);

/* Takes `params`, which may be NULL. A NULL session is the browser's own. Returns the id that the
 * reply will have. */
int inbox_send(Inbox *inbox, const char *session, const char *method, json_t *params);

/* The next reply or event. NULL at the deadline, in monotonic time, or when no more can come. */
json_t *inbox_next(Inbox *inbox, gint64 deadline);
/* TRUE once the browser has gone, and after Ctrl-C. */
gboolean inbox_is_closed(const Inbox *inbox);
