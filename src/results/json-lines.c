#include "results/json-lines.h"

#include "results/reader.h"

Span json_line_field(Span line, const char *key)
{
    Span rest = line;
    do {
        const char *found = span_find(rest, key);
        if (!found)
            return (Span){0};
        rest = span_trim(span_between(found + strlen(key), span_end(line)));
    } while (!span_take(&rest, ":"));
    rest = span_trim(rest);
    gboolean quoted = span_take(&rest, "\"");
    gsize length = 0;
    while (length < rest.length &&
           (quoted ? rest.start[length] != '"' : !strchr(",} ", rest.start[length])))
        length += 1 + (rest.start[length] == '\\');
    return (Span){rest.start, MIN(length, rest.length)};
}

void json_line_append(GString *out, Span field)
{
    g_autoptr(json_t) text = NULL;
    if (span_find(field, "\\"))
        text = json_loadb(field.start - 1, field.length + 2, JSON_DECODE_ANY, NULL);
    if (json_is_string(text))
        g_string_append(out, json_string_value(text));
    else
        span_append(out, field);
}

gboolean json_line_is_whole(Span line)
{
    guint quotes = 0;
    for (gsize i = 0; i < line.length; i += 1 + (line.start[i] == '\\'))
        quotes += line.start[i] == '"';
    return quotes % 2 == 0 && span_ends(span_trim(line), "}");
}
