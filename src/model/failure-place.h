#pragma once

#include <glib.h>

/* "cart.test.js:12": the innermost frame of a trace that is in the project's own code, or empty.
 * It has no folder, since runners differ on whether paths are absolute. */
char *failure_place_in(const char *trace);

/* What follows a leading "cart_test.go:12: ", or all of `text`. */
const char *failure_skip_place(const char *text);
