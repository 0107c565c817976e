#include "results/span.h"

Span span_trim(Span span)
{
    while (span.length && g_ascii_isspace(*span.start))
        span = (Span){span.start + 1, span.length - 1};
    while (span.length && g_ascii_isspace(span.start[span.length - 1]))
        span.length--;
    return span;
}

gboolean span_take_line(Span *rest, Span *line)
{
    if (rest->length == 0)
        return FALSE;
    const char *feed = memchr(rest->start, '\n', rest->length);
    *line = feed ? span_between(rest->start, feed) : *rest;
    *rest = span_between(feed ? feed + 1 : span_end(*rest), span_end(*rest));
    while (span_ends(*line, "\r"))
        line->length--;
    return TRUE;
}

gint64 span_take_number(Span *span)
{
    gint64 number = -1;
    for (; span->length && g_ascii_isdigit(*span->start); span->start++, span->length--)
        number = CLAMP(number, 0, G_MAXINT32) * 10 + (*span->start - '0');
    return number;
}

static double unusual_seconds(Span span)
{
    g_autoptr(GString) text = g_string_new_len(span.start, (gssize)MIN(span.length, 40));
    g_string_replace(text, ",", strchr(text->str, '.') ? "" : ".", 0);
    char *at = text->str;
    double seconds = g_ascii_strtod(at, &at);
    while (*at == ':')
        seconds = seconds * 60 + g_ascii_strtod(at + 1, &at);
    return seconds > 0 && seconds < 1e9 ? seconds : 0;
}

double span_seconds(Span span)
{
    /* Nearly all are plain decimals, and strtod() would take a fifth of the time of reading. */
    double digits = 0;
    double scale = 0;
    for (gsize i = 0; i < span.length; i++) {
        if (span.start[i] == '.' && scale == 0) {
            scale = 1;
        } else if (g_ascii_isdigit(span.start[i]) && i < 9 + 15 * (scale > 0)) {
            digits = digits * 10 + (span.start[i] - '0');
            scale *= 10;
        } else {
            return unusual_seconds(span);
        }
    }
    return scale > 0 ? digits / scale : digits;
}
