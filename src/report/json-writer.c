#include "report/json-writer.h"

#include <math.h>

static void put_comma(GString *out)
{
    if (out->len > 0 && !strchr("{[ \n", out->str[out->len - 1]))
        g_string_append(out, ", ");
}

static void put_key(GString *out, const char *key)
{
    put_comma(out);
    if (!key)
        return;
    g_string_append_c(out, '"');
    g_string_append(out, key);
    g_string_append(out, "\": ");
}

void json_put_open(GString *out, const char *key, char bracket)
{
    put_key(out, key);
    g_string_append_c(out, bracket);
}

void json_put_close(GString *out, char bracket)
{
    g_string_append_c(out, bracket);
}

void json_put_line(GString *out, guint depth)
{
    put_comma(out);
    if (out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_len(out, "\n        ", 1 + 2 * depth);
}

void json_put_text(GString *out, const char *key, const char *text)
{
    const char *end = text;
    while (end && g_ascii_isprint(*end) && *end != '"' && *end != '\\')
        end++;
    if (!end || *end) {
        g_autoptr(json_t) escaped = json_text(text);
        json_put_value(out, key, escaped);
        return;
    }
    json_put_open(out, key, '"');
    g_string_append_len(out, text, end - text);
    json_put_close(out, '"');
}

static void put_digits(GString *out, guint64 number, guint least)
{
    char digits[24];
    char *start = digits + sizeof digits;
    for (guint count = 0; number || count < least; count++, number /= 10)
        *--start = (char)('0' + number % 10);
    g_string_append_len(out, start, digits + sizeof digits - start);
}

void json_put_whole(GString *out, const char *key, gint64 number)
{
    put_key(out, key);
    if (number < 0)
        g_string_append_c(out, '-');
    put_digits(out, ABS(number), 1);
}

void json_put_real(GString *out, const char *key, double number, guint decimals)
{
    gint64 scale = 1;
    for (guint i = 0; i < decimals; i++)
        scale *= 10;
    gint64 scaled = number > 0 ? llround(MIN(number, 1e13) * (double)scale) : 0;
    json_put_whole(out, key, scaled / scale);
    gint64 fraction = scaled % scale;
    if (!fraction)
        return;
    for (; fraction % 10 == 0; fraction /= 10)
        decimals--;
    g_string_append_c(out, '.');
    put_digits(out, fraction, decimals);
}

void json_put_bool(GString *out, const char *key, gboolean value)
{
    put_key(out, key);
    g_string_append(out, value ? "true" : "false");
}

void json_put_value(GString *out, const char *key, const json_t *value)
{
    put_key(out, key);
    json_append(out, value ? value : json_null(), FALSE);
}
