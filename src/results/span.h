#pragma once

#include <glib.h>

/* A stretch of a file's text. It does not end with a zero byte. */
typedef struct {
    const char *start; /* NULL if there is no such text */
    gsize length;
} Span;

static inline Span span_between(const char *start, const char *end)
{
    return (Span){start, end - start};
}

static inline const char *span_end(Span span)
{
    return span.length ? span.start + span.length : span.start;
}

static inline gboolean span_equal(Span a, Span b)
{
    return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

static inline gboolean span_starts(Span span, const char *prefix)
{
    return span.length >= strlen(prefix) && memcmp(span.start, prefix, strlen(prefix)) == 0;
}

static inline gboolean span_is(Span span, const char *text)
{
    return span.length == strlen(text) && span_starts(span, text);
}

static inline gboolean span_ends(Span span, const char *suffix)
{
    gsize length = strlen(suffix);
    return span.length >= length && memcmp(span_end(span) - length, suffix, length) == 0;
}

/* If the span starts with `prefix`, moves past it. */
static inline gboolean span_take(Span *span, const char *prefix)
{
    if (!span_starts(*span, prefix))
        return FALSE;
    *span = (Span){span->start + strlen(prefix), span->length - strlen(prefix)};
    return TRUE;
}

static inline const char *span_find(Span span, const char *text)
{
    return span.length ? memmem(span.start, span.length, text, strlen(text)) : NULL;
}

/* What stands before the first `text`, or all of it. */
static inline Span span_before(Span span, const char *text)
{
    const char *found = span_find(span, text);
    return found ? span_between(span.start, found) : span;
}

static inline char *span_copy(Span span)
{
    return g_strndup(span.length ? span.start : "", span.length);
}

static inline void span_append(GString *out, Span span)
{
    g_string_append_len(out, span.length ? span.start : "", (gssize)span.length);
}

Span span_trim(Span span);

/* Takes the next line from `rest`, without its line ending. FALSE if there is none. */
gboolean span_take_line(Span *rest, Span *line);

/* Takes leading digits. -1 if there are none. */
gint64 span_take_number(Span *span);

/* Reads "1.5", "1,200.058", "1,5", "1.7e-05" or "0:00:01.5". What is no time gives 0. */
double span_seconds(Span span);
