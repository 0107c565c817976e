#pragma once

#include <glib.h>

/* Parsing is nearly all of a scan's time, and indentation shows what need not be parsed. Returns
 * the text with blank lines in place of the functions, classes and long statements that hold none
 * of the candidates. Fixtures and set-up methods stay, every line keeps its number, and the
 * candidates are moved to their new places. */
GString *prune_python(const char *text, gsize length, GArray *candidates);
