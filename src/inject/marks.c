#include "inject/marks.h"

/* Arguments as a user may have edited them, with one level of brackets. */
#define ARGUMENTS "\\((?:[^()]++|\\([^()]*+\\))*+\\)"
#define CALL "(?:__jostle(?:__)?|\\(__jostle__\\)|__Jostle[0-9a-f]{8}\\s*\\.At)" ARGUMENTS
#define PAUSE_ARGUMENTS "\\([^\"'()]*+[\"']pause[\"']\\)"
#define LOADER                                                                                     \
    "__jostle__ = \\(\\s*lambda jostle: exec\\(\\s*\"[^\"]*+\",\\s*jostle,?\\s*\\)\\s*"            \
    "or jostle\\[\"at\"\\]\\s*\\)\\(\\s*\\{\\}\\s*\\)"

enum {
    GROUP_FOOTER = 1,
    GROUP_WHOLE,
    GROUP_OPEN,
    GROUP_CLOSE,
};

static const char marks_pattern[] =
    "(\\r?\\n(?:" MARK_BEGIN "(?:[^\\n]*+\\n(?![ \\t]*// jostle:))*+[^\\n]*+\\n[ \\t]*" MARK_END
    "|" LOADER ")(?:\\r?\\n)?)"
    "|(\\Q" MARK_LINT_OFF "\\E|\\Q" MARK_LINT_RULE "\\E|; " LOADER
    "|await (?:__jostle(?:__)?" PAUSE_ARGUMENTS "(?:\\(0\\))?"
    "|__Jostle[0-9a-f]{8}\\.At" ARGUMENTS "\\.Pause\\(\\));? ?)"
    "|((?:/\\*jostle:\\*/ ?)?" CALL "(?:\\s*\\.Stretch)?)\\(\\s*"
    "|( ?/\\*jostle\\*/,?\\s*|,\\s*jostle=True,?\\s*)\\)";

/* FlakeMonster repeats whatever stood on the line before the statement, taking it for indent. */
#define MONSTER_STAMP "/\\*\\s*@flake-monster\\[jt92-se2j!\\][^*\\n]*\\*/"
#define MONSTER_CALL "await\\s+__FlakeMonster__\\s*\\(\\s*[\\d.]+\\s*,?\\s*\\);?"
static const char monster_pattern[] =
    "^(?=[^\\n]*?@flake-monster)([^\\n]*?)\\K" MONSTER_STAMP "\\r?\\n\\1" MONSTER_CALL "\\r?\\n\\1"
    "|^[ \\t]*(?:" MONSTER_STAMP "|" MONSTER_CALL ")[ \\t]*\\r?\\n"
    "|(?:^|(?<=;))import\\s*\\{\\s*__FlakeMonster__,?\\s*\\}\\s*from\\s*"
    "[\"'][^\"'\\n]*flake-monster\\.runtime\\.js[\"'];?(?:\\r?\\n)?";

typedef struct {
    gsize start;
    gsize end;
} Span;

static const GRegex *compiled(GRegex **regex, const char *pattern)
{
    GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_OPTIMIZE | G_REGEX_MULTILINE;
    if (g_once_init_enter(regex))
        g_once_init_leave(regex, g_regex_new(pattern, flags | G_REGEX_NEWLINE_LF, 0, NULL));
    return *regex;
}

static gboolean group_span(const GMatchInfo *match, int group, Span *span)
{
    int start = -1;
    int end = -1;
    g_match_info_fetch_pos(match, group, &start, &end);
    *span = (Span){start, end};
    return start >= 0;
}

gboolean marks_are_present(const char *text, gsize length)
{
    static const char footer[] = "\n" MARK_BEGIN " ";
    static const char loader[] = "lambda jostle: exec(";
    return memmem(text, length, MARK_LINT_OFF, strlen(MARK_LINT_OFF)) ||
           memmem(text, length, footer, sizeof footer - 1) ||
           memmem(text, length, loader, sizeof loader - 1);
}

static GString *without(const char *text, gsize length, const GArray *spans)
{
    GString *out = g_string_sized_new(length);
    gsize copied = 0;
    for (guint i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        g_string_append_len(out, text + copied, (gssize)(span.start - copied));
        copied = span.end;
    }
    return g_string_append_len(out, text + copied, (gssize)(length - copied));
}

/* An opening mark whose partner a user deleted leaves its bracket, and so does a closing one. */
typedef struct {
    guint index; /* among the spans */
    gsize end;   /* with the bracket */
} Opening;

GString *marks_remove(const char *text, gsize length, GArray *offsets)
{
    static GRegex *regex;
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Opening));
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(compiled(&regex, marks_pattern), text, (gssize)length, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        Span whole;
        Span span;
        group_span(match, 0, &whole);
        gsize place = whole.start;
        if (group_span(match, GROUP_FOOTER, &span)) {
            gsize newline = text[span.start] == '\r' ? 2 : 1;
            place += newline;
            /* Text after the footer must not join a last line that had no end. */
            if (span.end < length && span.start > 0 && text[span.start - 1] != '\n')
                span.start += newline;
        } else if (group_span(match, GROUP_OPEN, &span)) {
            Opening opening = {spans->len, whole.end};
            g_array_append_val(open, opening);
        } else if (group_span(match, GROUP_CLOSE, &span) && open->len > 0) {
            Opening opening = g_array_index(open, Opening, open->len - 1);
            g_array_set_size(open, open->len - 1);
            g_array_index(spans, Span, opening.index).end = opening.end;
            span = whole;
        } else if (!group_span(match, GROUP_CLOSE, &span)) {
            span = whole;
        }
        g_array_append_val(spans, span);
        if (offsets)
            g_array_append_val(offsets, place);
    }
    return without(text, length, spans);
}

GString *marks_remove_flakemonster(const char *text, gsize length, GArray *offsets)
{
    static GRegex *regex;
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(compiled(&regex, monster_pattern), text, (gssize)length, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        Span span;
        group_span(match, 0, &span);
        g_array_append_val(spans, span);
        if (offsets)
            g_array_append_val(offsets, span.start);
    }
    return without(text, length, spans);
}
