#pragma once

#include <glib.h>

/* Terminal colours. Every field is empty when colour is off. */
typedef struct {
    const char *bold, *dim, *red, *green, *yellow, *cyan, *reset;
} Style;

/* Colour if `fd` is a terminal and NO_COLOR is not set. Pass -1 for a file. */
const Style *style_for(int fd);
