#pragma once

#include <glib.h>

/* Turns SIGINT, SIGTERM and SIGHUP into a request to stop, so that a command can clean up and
 * report what it knows. A command that does not call this just dies of them. */
void interrupt_catch(void);

/* The signal that asked us to stop, or 0. */
int interrupt_signal(void);

/* Becomes readable, and stays so, at that request. -1 before interrupt_catch(). */
int interrupt_fd(void);

/* The same for one piece of work, in a program whose signals are not ours. The two questions take
 * NULL, which is never cancelled. */
typedef struct Cancel Cancel;

Cancel *cancel_new(void);
void cancel_free(Cancel *cancel);
/* Safe in a signal handler. */
void cancel_request(Cancel *cancel);
gboolean cancel_is_requested(const Cancel *cancel);
int cancel_fd(const Cancel *cancel);
