#pragma once

#include "browser/devtools.h"

/* A running browser with a profile of its own. Reference-counted: it ends with its last user. */
typedef struct Chromium Chromium;

/* `program` is a name or a path, or NULL for the best one on PATH. */
Chromium *chromium_start(const char *program, gboolean headless, GError **error);
Chromium *chromium_ref(Chromium *chromium);
void chromium_unref(Chromium *chromium);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chromium, chromium_unref)

DevTools *chromium_devtools(const Chromium *chromium);
