#pragma once

#include "system/json.h"

/* Writes JSON straight into text, for documents too large to build as a tree. The commas look
 * after themselves. `key` is NULL for an item of an array. */

void json_put_open(GString *out, const char *key, char bracket);
void json_put_close(GString *out, char bracket);
/* Starts the next item on a line of its own. */
void json_put_line(GString *out, guint depth);

/* NULL gives null. */
void json_put_text(GString *out, const char *key, const char *text);
void json_put_whole(GString *out, const char *key, gint64 number);
void json_put_real(GString *out, const char *key, double number, guint decimals);
void json_put_bool(GString *out, const char *key, gboolean value);
void json_put_value(GString *out, const char *key, const json_t *value);
