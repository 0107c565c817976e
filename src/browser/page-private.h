#pragma once

#include "browser/page.h"

/* How long a navigation or a new tab may take to start, once the page has asked for it. The page
 * can still call it off, and then nothing says so. */
#define START_GRACE_MS 3000

typedef struct {
    char *id;
    char *label; /* "GET /api/cart" */
    Frame *frame;
    gboolean is_document;
    gboolean endless; /* a stream, which nobody should wait for */
} Request;

/* A response that we keep from the page for a while. */
typedef struct {
    char *session;
    char *id;
    gint64 until;
} Held;

struct Page {
    Chromium *chromium;
    Inbox *inbox;
    char *context;
    GPtrArray *frames;   /* of Frame, oldest first */
    GPtrArray *requests; /* of Request: those under way, oldest first */
    GList *held;         /* of Held, soonest first */
    GHashTable *kept;    /* command id -> its reply, or NULL until that comes */
    PageLog log;
    const Condition *condition;
    GRand *chance;
    double patience_ms;
    double limit_ms;
    gint64 started;
    gint64 tab_expected_until;
    int last_setup; /* the last command that readies a session */
    gboolean crashed;
};

void page_handle_event(Page *page, const json_t *message);
void request_free(Request *request);

/* Puts a session under the page's condition. Returns the commands' ids as a JSON object by factor.
 */
json_t *page_emulate(Page *page, const char *session);
void page_hold_response(Page *page, const char *session, const json_t *params);
/* Lets go of the responses that are due, and returns when the next one is. */
gint64 page_release_responses(Page *page);
void held_free(Held *held);
