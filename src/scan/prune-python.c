#include "scan/prune-python.h"

#include "scan/candidates.h"
#include "scan/suppress.h"

#define LONG_STATEMENT_BYTES 400

/* The start of a logical line. */
typedef struct {
    guint start, indent;
} Line;

typedef struct {
    const char *text;
    const Line *lines;
    Candidate *next, *end; /* the candidates that are not yet passed */
    GString *out;
} Pruner;

static const char *skip_string(const char *at)
{
    char quote = *at;
    gboolean triple = at[1] == quote && at[2] == quote;
    const char stops[] = {quote, '\\', triple ? '\0' : '\n', '\0'};
    for (at += triple ? 3 : 1; *(at += strcspn(at, stops)) && *at != '\n'; at++) {
        if (*at == '\\')
            at += at[1] == '\r' && at[2] == '\n' ? 2 : at[1] != '\0';
        else if (!triple || (at[1] == quote && at[2] == quote))
            return at + (triple ? 3 : 1);
    }
    return at;
}

static const char *skip_logical_line(const char *at)
{
    for (int depth = 0; *(at += strcspn(at, "\n#'\"\\()[]{}"));) {
        if (*at == '#') {
            at = strchrnul(at, '\n');
        } else if (*at == '\'' || *at == '"') {
            at = skip_string(at);
        } else if (*at == '\\') {
            at += 1 + strspn(at + 1, "\r");
            at += *at == '\n';
        } else if (*at == '\n' && depth <= 0) {
            return at + 1;
        } else {
            depth +=
                (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
            at++;
        }
    }
    return at;
}

/* Comments and blank lines belong to the line before them. The last entry marks the end. */
static GArray *find_lines(const char *text, gsize length)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    for (const char *at = text; *at; at = skip_logical_line(at)) {
        Line line = {at - text, strspn(at, " \t\f")};
        at += line.indent;
        if (!strchr("#\r\n", *at))
            g_array_append_val(lines, line);
    }
    Line end = {length, 0};
    return g_array_append_val(lines, end);
}

static gboolean starts_with(const Pruner *pruner, guint line, const char *word)
{
    const char *first = pruner->text + pruner->lines[line].start + pruner->lines[line].indent;
    return strncmp(first, word, strlen(word)) == 0;
}

static void copy(Pruner *pruner, Span span)
{
    guint shift = span.start - pruner->out->len;
    for (; pruner->next < pruner->end && pruner->next->span.end <= span.end; pruner->next++) {
        Span *name = &pruner->next->span;
        *name = (Span){MAX(name->start, span.start) - shift, name->end - shift};
    }
    g_string_append_len(pruner->out, pruner->text + span.start, span.end - span.start);
}

/* Keeps suppressions, which may be about whatever comes next. */
static void blank(Pruner *pruner, Span span)
{
    const char *end = pruner->text + span.end;
    for (const char *at = pruner->text + span.start, *next; at < end; at = next) {
        next = MIN(strchrnul(at, '\n') + 1, end);
        if (at[strspn(at, " \t")] == '#' && memmem(at, next - at, SUPPRESSION, strlen(SUPPRESSION)))
            g_string_append_len(pruner->out, at, next - at);
        else
            g_string_append_c(pruner->out, '\n');
    }
}

static gboolean is_set_up(const Pruner *pruner, guint first, guint header)
{
    return span_matches(pruner->text,
                        (Span){pruner->lines[first].start, pruner->lines[header + 1].start},
                        "(?i)@[\\w.]*fixture|def (?:async)?(?:set_?up|tear_?down)");
}

static void prune(Pruner *pruner, guint first, guint limit, gboolean in_class)
{
    const Line *lines = pruner->lines;
    for (guint after; first < limit; first = after) {
        guint header = first;
        while (header + 1 < limit && starts_with(pruner, header, "@"))
            header++;
        for (after = header + 1; after < limit && lines[after].indent > lines[header].indent;)
            after++;
        Span span = {lines[first].start, lines[after].start};
        gboolean keep = pruner->next < pruner->end && pruner->next->span.end <= span.end;

        gboolean is_class = starts_with(pruner, header, "class ");
        if (starts_with(pruner, header, "def ") || starts_with(pruner, header, "async def "))
            keep = keep || is_set_up(pruner, first, header);
        else if (!is_class)
            keep = keep || span.end - span.start < LONG_STATEMENT_BYTES || after > header + 1;

        gboolean enter = keep && is_class && !in_class;
        if (enter)
            span.end = lines[header + 1].start;
        if (keep)
            copy(pruner, span);
        else
            blank(pruner, span);
        if (enter)
            prune(pruner, header + 1, after, TRUE);
    }
}

GString *prune_python(const char *text, gsize length, GArray *candidates)
{
    g_autoptr(GArray) lines = find_lines(text, length);
    Candidate *first = (Candidate *)candidates->data;
    Pruner pruner = {text, (const Line *)lines->data, first, first + candidates->len};
    pruner.out = g_string_new(NULL);
    copy(&pruner, (Span){0, pruner.lines[0].start});
    prune(&pruner, 0, lines->len - 1, FALSE);
    return pruner.out;
}
