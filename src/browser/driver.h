#pragma once

#include "browser/play.h"

/* Plays tests in one browser, started again if it crashes, and a fresh context for each
 * play. Threads may share it. */
typedef struct Driver Driver;

/* `program` may be NULL, and must outlive the driver. */
Driver *driver_new(const char *program, gboolean headless, GError **error);
void driver_free(Driver *driver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Driver, driver_free)

/* Fails only if no browser can be had. */
Play *driver_play(Driver *driver, const BrowserTest *test, const PlayPlan *plan, GError **error);
