#pragma once

#include "results/xml.h"

/* Who wrote a JUnit file decides what its names mean. */
typedef enum {
    WRITER_OTHER,
    WRITER_JOSTLE,
    WRITER_PYTEST,
    WRITER_JEST,
    WRITER_MOCHA,
    WRITER_PLAYWRIGHT,
} Writer;

typedef struct Suite {
    const struct Suite *parent; /* NULL at the top */
    Span name, file, hostname;
    Writer writer;
    guint number; /* counting from 1 within the file */
    guint family; /* the same for suites that are repeats of each other */
} Suite;

/* The part of an id that a class's cases share. */
typedef struct {
    guint suite;
    Span classname, file;
    GString *text;
    gboolean titled; /* names are titles, which several tests may share */
} Prefix;

/* Puts the id of the <testcase> last entered into the reader's `id`, and updates `prefix`. */
void junit_make_id(const Xml *xml, const Suite *suite, Prefix *prefix);
