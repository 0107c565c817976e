#include "results/xml.h"

static gboolean stop(Xml *xml, const char *at, const char *why)
{
    if (!xml->damaged && xml->reader->run)
        reader_problem(xml->reader, at, "%s; the results after it are lost", why);
    xml->damaged = TRUE;
    return FALSE;
}

static gboolean stop_at_end(Xml *xml)
{
    return stop(xml, xml->end, "the file is cut off");
}

static inline gboolean is_blank(char c)
{
    return (guchar)c <= ' ';
}

static inline const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

static inline const char *skip_name(const char *at, const char *end)
{
    while (at < end && ((guchar)*at >= 'A' || (*at >= '-' && *at <= ':' && *at != '/')))
        at++;
    return at;
}

/* Like memmem(), but a piece at a time, so that a huge section does not stay in memory. */
static const char *find(Xml *xml, const char *from, const char *text)
{
    const gsize piece = 1 << 20;
    gsize length = strlen(text);
    for (; from < xml->end; from += piece) {
        gsize room = MIN(piece + length, (gsize)(xml->end - from));
        const char *found =
            length == 1 ? memchr(from, *text, room) : memmem(from, room, text, length);
        if (found || room < piece + length)
            return found;
        reader_release(xml->reader, from);
    }
    return NULL;
}

/* Whether what follows a quote can follow an attribute. If not, the quote is part of the value. */
static gboolean ends_value(const char *at, const char *end)
{
    const char *next = skip_blanks(at, end);
    if (next == end || *next == '>' || (*next == '/' && (next + 1 == end || next[1] == '>')))
        return TRUE;
    const char *after = skip_blanks(skip_name(next, end), end);
    return next > at && (after == end || *after == '=');
}

static const char *read_attribute(Xml *xml, const char *at)
{
    const char *end = xml->end;
    Span name = span_between(at, skip_name(at, end));
    at = skip_blanks(span_end(name), end);
    if (at == end || *at != '=')
        return at == end ? end : NULL;
    at = skip_blanks(at + 1, end);
    if (at == end || (*at != '"' && *at != '\''))
        return at == end ? end : NULL;
    const char *close = at;
    while ((close = memchr(close + 1, *at, end - close - 1)) && !ends_value(close + 1, end))
        if (xml->reader->run)
            reader_problem(xml->reader, close, "a quote is not escaped, so results may be lost");
    if (close && xml->attribute_count < MAX_XML_ATTRIBUTES)
        xml->attributes[xml->attribute_count++] = (Attribute){name, span_between(at + 1, close)};
    return close ? close + 1 : end;
}

static gboolean enter(Xml *xml, const char *tag)
{
    Span name = span_between(tag + 1, skip_name(tag + 1, xml->end));
    const char *at = span_end(name);
    xml->attribute_count = 0;
    while (at && (at = skip_blanks(at, xml->end)) < xml->end && *at != '>' && *at != '/')
        at = read_attribute(xml, at);
    xml->empty = at && at < xml->end && *at == '/';
    if (at && at + xml->empty >= xml->end)
        return stop_at_end(xml);
    if (!at || !name.length || at[xml->empty] != '>')
        return stop(xml, tag, "this tag is malformed");
    if (xml->depth == MAX_XML_DEPTH)
        return stop(xml, tag, "elements nest deeper than the limit of " G_STRINGIFY(MAX_XML_DEPTH));
    xml->at = at + xml->empty + 1;
    xml->open[xml->depth++] = name;
    const char *colon = memchr(name.start, ':', name.length);
    xml->name = colon ? span_between(colon + 1, span_end(name)) : name;
    return TRUE;
}

static gboolean leave(Xml *xml, const char *tag)
{
    Span name = span_between(tag + 2, skip_name(tag + 2, xml->end));
    const char *at = skip_blanks(span_end(name), xml->end);
    if (at == xml->end)
        return stop_at_end(xml);
    if (*at != '>' || xml->depth == 0 || !span_equal(name, xml->open[xml->depth - 1]))
        return stop(xml, tag, "this end tag matches no open element");
    xml->at = at + 1;
    xml->depth--;
    return TRUE;
}

static void append_raw(GString *out, Span text)
{
    text.length = MIN(text.length, MAX_TEXT_BYTES - MIN(out->len, MAX_TEXT_BYTES));
    for (const char *zero; text.length && (zero = memchr(text.start, 0, text.length));) {
        span_append(out, span_between(text.start, zero));
        text = span_between(zero + 1, span_end(text));
    }
    span_append(out, text);
}

/* The declarations inside a DOCTYPE's brackets are then passed one by one. */
static gboolean pass_declaration(Xml *xml, const char *at)
{
    for (; at && at < xml->end; at = at ? at + 1 : NULL) {
        if (*at == '>' || *at == '[') {
            xml->at = at + 1;
            return TRUE;
        }
        if (*at == '"' || *at == '\'')
            at = memchr(at + 1, *at, xml->end - at - 1);
    }
    return stop_at_end(xml);
}

/* A comment, CDATA section, declaration or processing instruction. */
static gboolean pass_special(Xml *xml, const char *tag, GString *text)
{
    Span rest = span_between(tag, xml->end);
    const char *closer = ">";
    gboolean is_data = span_take(&rest, "<![CDATA[");
    if (is_data)
        closer = "]]>";
    else if (span_take(&rest, "<!--"))
        closer = "-->";
    else if (tag[1] == '!')
        return pass_declaration(xml, tag);
    const char *close = find(xml, rest.start, closer);
    if (!close)
        return stop_at_end(xml);
    if (is_data && text)
        append_raw(text, span_between(rest.start, close));
    xml->at = close + strlen(closer);
    return TRUE;
}

typedef enum {
    TOKEN_NONE,
    TOKEN_START,
    TOKEN_OTHER
} Token;

static Token advance(Xml *xml, GString *text)
{
    if (xml->damaged)
        return TOKEN_NONE;
    if (xml->empty) {
        xml->empty = FALSE;
        xml->depth--;
        return TOKEN_OTHER;
    }
    const char *tag = skip_blanks(xml->at, xml->end);
    if (tag == xml->end || *tag != '<')
        tag = find(xml, tag, "<");
    if (!tag || tag + 1 == xml->end) {
        if (xml->depth > 0)
            stop_at_end(xml);
        return TOKEN_NONE;
    }
    if (text)
        xml_append(text, span_between(xml->at, tag));
    if (tag[1] == '/')
        return leave(xml, tag) ? TOKEN_OTHER : TOKEN_NONE;
    if (tag[1] == '!' || tag[1] == '?')
        return pass_special(xml, tag, text) ? TOKEN_OTHER : TOKEN_NONE;
    return enter(xml, tag) ? TOKEN_START : TOKEN_NONE;
}

gboolean xml_child(Xml *xml, guint depth)
{
    if (xml->reader->kept_from)
        reader_release(xml->reader, xml->at);
    while (xml->depth >= depth) {
        Token token = advance(xml, NULL);
        if (token == TOKEN_NONE)
            return FALSE;
        if (token == TOKEN_START && xml->depth == depth + 1)
            return TRUE;
    }
    return FALSE;
}

char *xml_text(Xml *xml)
{
    GString *text = g_string_new(NULL);
    for (guint depth = xml->depth; xml->depth >= depth && advance(xml, text) != TOKEN_NONE;)
        continue;
    return g_string_free(text, FALSE);
}

/* Takes a reference that needs no DTD, from just after its ampersand. */
static gboolean take_reference(Span *rest, gunichar *character)
{
    static const char *const names[] = {"lt;", "gt;", "amp;", "quot;", "apos;"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        *character = (guchar) "<>&\"'"[i];
        if (span_take(rest, names[i]))
            return TRUE;
    }
    char digits[16] = "";
    memcpy(digits, rest->start, MIN(rest->length, sizeof digits - 1));
    gboolean hex = digits[1] == 'x';
    char *end = NULL;
    *character = (gunichar)g_ascii_strtoull(digits + 1 + hex, &end, hex ? 16 : 10);
    if (digits[0] != '#' || *end != ';')
        return FALSE;
    *rest = span_between(rest->start + (end - digits) + 1, span_end(*rest));
    return TRUE;
}

void xml_append(GString *out, Span value)
{
    for (const char *sign; value.length && (sign = memchr(value.start, '&', value.length));) {
        append_raw(out, span_between(value.start, sign));
        if (out->len >= MAX_TEXT_BYTES)
            return;
        value = span_between(sign + 1, span_end(value));
        gunichar character = 0;
        if (!take_reference(&value, &character))
            g_string_append_c(out, '&');
        else if (character && g_unichar_validate(character))
            g_string_append_unichar(out, character);
    }
    append_raw(out, value);
}

char *xml_copy(Span value)
{
    GString *text = g_string_sized_new(MIN(value.length, MAX_TEXT_BYTES));
    xml_append(text, value);
    return g_string_free(text, FALSE);
}

Failure *xml_dotnet_failure(Xml *xml)
{
    g_autofree char *message = NULL;
    g_autofree char *trace = NULL;
    for (guint depth = xml->depth; xml_child(xml, depth);) {
        if (!message && (span_is(xml->name, "message") || span_is(xml->name, "Message")))
            message = xml_text(xml);
        else if (!trace && (span_is(xml->name, "stack-trace") || span_is(xml->name, "StackTrace")))
            trace = xml_text(xml);
    }
    return failure_new(FAILURE_ERROR, NULL, message, trace);
}

static const struct {
    const char *root;
    void (*read)(Xml *xml);
} dialects[] = {{"testsuites", read_junit},   {"testsuite", read_junit},  {"TestRun", read_trx},
                {"test-run", read_nunit},     {"test-suite", read_nunit}, {"assembly", read_xunit},
                {"test-results", read_nunit}, {"assemblies", read_xunit}};

static gsize dialect_of(Span root)
{
    gsize i = 0;
    while (i < G_N_ELEMENTS(dialects) && !span_is(root, dialects[i].root))
        i++;
    return i;
}

/* A runner that prints its report puts it after whatever else was printed. */
static const char *find_document(Span text)
{
    Span trimmed = span_trim(text);
    if (span_starts(trimmed, "<"))
        return trimmed.start;
    Span head = {trimmed.start, MIN(trimmed.length, 1 << 20)};
    const char *found = span_find(head, "\n<testsuite");
    const char *declared = span_find(head, "?><testsuite");
    if (span_starts(head, "{") || span_find(head, "TAP version "))
        return NULL;
    return found ? found : declared;
}

gboolean read_xml(Reader *reader)
{
    const char *start = find_document(reader->text);
    if (!start)
        return FALSE;
    Xml xml = {.reader = reader, .at = start, .end = span_end(reader->text)};

    /* Until the root is known, damage is no problem of the run's. */
    Reader looking = {0};
    Xml first = xml;
    first.reader = &looking;
    if (!xml_child(&first, 0) || dialect_of(first.name) == G_N_ELEMENTS(dialects)) {
        gboolean begun =
            span_find(reader->text, "<testsuite") || span_find(reader->text, "<TestRun");
        if (first.depth == 0 && (first.damaged || span_starts(reader->text, "<?xml")) &&
            (begun || reader->text.length < 100))
            reader->refusal = g_strdup("is cut off or malformed before its first result");
        return FALSE;
    }
    /* Reports that were joined with `cat` have several roots. */
    while (xml_child(&xml, 0) && dialect_of(xml.name) < G_N_ELEMENTS(dialects))
        dialects[dialect_of(xml.name)].read(&xml);
    return TRUE;
}
