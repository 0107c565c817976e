#include "model/failure-place.h"

/* Frames are looked for this far into each line: minified code and data make long ones. */
#define LINE_BYTES 1000

typedef struct {
    const char *name; /* the file's last part */
    int name_length;
    const char *digits;
    int digit_count;
    gboolean python;
} Place;

static gboolean is_source_extension(const char *start, gsize length)
{
    static const char known[] = " py js mjs cjs jsx ts mts cts tsx vue svelte cs fs vb go java kt "
                                "scala groovy rb rs php c cc cpp cxx h hpp swift ex exs dart t pl "
                                "pm lua sh bats ";
    char word[10] = " ";
    if (length == 0 || length > sizeof word - 3)
        return FALSE;
    memcpy(word + 1, start, length);
    word[length + 1] = ' ';
    return strstr(known, word) != NULL;
}

/* The line number after a file's name: "x.js:3", "x.cs:line 3" or "x.py", line 3". */
static const char *digits_after(const char *at)
{
    static const char *const joins[] = {":", ":line ", "\", line ", " line "};
    for (gsize i = 0; i < G_N_ELEMENTS(joins); i++) {
        gsize length = strlen(joins[i]);
        if (strncmp(at, joins[i], length) == 0 && g_ascii_isdigit(at[length]))
            return at + length;
    }
    return NULL;
}

static gboolean find_place(const char *line, const char *end, Place *place)
{
    for (const char *dot = line; (dot = memchr(dot, '.', end - dot)); dot++) {
        const char *after = dot + 1;
        while (g_ascii_islower(*after))
            after++;
        const char *digits = digits_after(after);
        if (!digits || !is_source_extension(dot + 1, after - dot - 1))
            continue;
        const char *name = dot;
        while (name > line && !strchr("/\\ \t(\"'", name[-1]))
            name--;
        *place = (Place){name, (int)(after - name), digits, (int)strspn(digits, G_CSET_DIGITS),
                         after - dot == 3 && strncmp(dot, ".py", 3) == 0};
        return TRUE;
    }
    return FALSE;
}

static gboolean is_library(const char *line, const char *end)
{
    static const char *const marks[] = {"node_modules",
                                        "node:",
                                        "(internal/",
                                        "site-packages",
                                        "dist-packages",
                                        "lib/python",
                                        "/src/runtime/",
                                        "/src/testing/",
                                        "/src/reflect/",
                                        "/pkg/mod/",
                                        "/rustc/",
                                        ".cargo/",
                                        "/gems/",
                                        "lib/ruby/",
                                        "vendor/",
                                        "at org.junit.",
                                        "at junit.",
                                        "at java.",
                                        "at jdk.",
                                        "at sun.",
                                        "at kotlin.",
                                        "org.opentest4j",
                                        "org.assertj.",
                                        "org.hamcrest.",
                                        "org.testng.",
                                        "org.mockito.",
                                        "at Xunit.",
                                        "at NUnit.",
                                        "at System.",
                                        "at Microsoft.",
                                        "at FluentAssertions."};
    for (gsize i = 0; i < G_N_ELEMENTS(marks); i++)
        if (memmem(line, end - line, marks[i], strlen(marks[i])))
            return TRUE;
    return FALSE;
}

/* A frame of a stack, rather than a message that happens to name a file. */
static gboolean is_frame(const char *line, const Place *place)
{
    line += strspn(line, " \t");
    if (g_str_has_prefix(line, "at ") || g_str_has_prefix(line, "❯ ") ||
        g_str_has_prefix(line, "File \"") || g_str_has_prefix(line, "thread '") ||
        g_str_has_prefix(line, "# "))
        return TRUE;
    const char *path = place->name;
    while (path > line && !strchr(" (", path[-1]))
        path--;
    return path == line || (path[-1] == '(' && !place->python);
}

char *failure_place_in(const char *trace)
{
    Place best = {0};
    guint best_rank = 0;
    for (const char *line = trace; line && *line;) {
        const char *next = strchrnul(line, '\n');
        const char *end = next - line > LINE_BYTES ? line + LINE_BYTES : next;
        Place place;
        /* Playwright heads a failure with where the test is declared, between such arrows. */
        if (find_place(line, end, &place) && !is_library(line, end) &&
            !memmem(line, end - line, " › ", strlen(" › "))) {
            guint rank = is_frame(line, &place) ? 2 : 1;
            /* Python prints the innermost frame last; the others print it first. */
            if (rank > best_rank || (rank == best_rank && place.python)) {
                best = place;
                best_rank = rank;
            }
            if (rank == 2 && !place.python)
                break;
        }
        line = *next ? next + 1 : next;
    }
    if (!best.name)
        return g_strdup("");
    g_autofree char *text =
        g_strdup_printf("%.*s:%.*s", best.name_length, best.name, best.digit_count, best.digits);
    return g_utf8_make_valid(text, -1);
}

const char *failure_skip_place(const char *text)
{
    Place place;
    if (!find_place(text, text + strcspn(text, " \n"), &place))
        return text;
    const char *rest = place.digits + strspn(place.digits, G_CSET_DIGITS ":");
    return g_ascii_isspace(*rest) ? rest + strspn(rest, " \n") : text;
}
