#pragma once

#include "system/json.h"

/* A key is the parameters of Input.dispatchKeyEvent for its going down. */

/* Reads "Enter", "page down" or "Ctrl+A". NULL if there is no such key. */
json_t *key_named(const char *name);
json_t *key_typing(gunichar character);
