#pragma once

#include <glib.h>

/* Compiles a locale such as "de_DE.UTF-8" into `folder`/its name, where LOCPATH=`folder` finds it.
 * Needs no root, and no locale sources for the locales that a hunt picks. */
gboolean locale_build(const char *name, const char *folder, GError **error);
