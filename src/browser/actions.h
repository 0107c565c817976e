#pragma once

#include "browser/page.h"
#include "browser/step.h"

gboolean action_go(Page *page, const char *url, GError **error);
/* Waits for the load event, and then for a lull in requests. */
gboolean action_await_load(Page *page, GError **error);
/* Does a step that gives input to the page, and waits for any navigation that it starts. */
gboolean action_perform(Page *page, const BrowserStep *step, GError **error);
