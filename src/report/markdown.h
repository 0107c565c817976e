#pragma once

#include <glib.h>

/* Appends text on one line, so that it is neither markup nor a mention nor a table's border. */
void markdown_append_text(GString *out, const char *text);
