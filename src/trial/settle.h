#pragma once

#include "trial/local.h"

/* Finds the strongest isolation that this host allows, before anything has run. */
void settle_on_host(LocalLab *local);

/* Makes the plain run, and steps down for as long as the isolation is what breaks the suite. */
gboolean settle_on_suite(LocalLab *local, guint32 seed, const char *plain_log, GError **error);
