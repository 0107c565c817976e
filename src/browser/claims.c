#include "browser/claims.h"

#include "browser/locate.h"

/* `as_words` asks for text that can be seen and that starts a word. */
static gboolean find_text(Page *page, const char *text, gboolean as_words, gboolean *found,
                          GError **error)
{
    g_autoptr(GPtrArray) frames = page_frames(page);
    g_autoptr(json_t) answers = frames_ask(
        page, frames, "hasText", json_pack("{ss sb}", "text", text, "words", as_words), error);
    for (gsize i = 0; i < json_array_size(answers); i++)
        *found |= json_is_true(json_array_get(answers, i));
    return answers != NULL;
}

static gboolean check_text(Page *page, const BrowserStep *step, GError **error)
{
    gboolean found = FALSE;
    return find_text(page, step->text, FALSE, &found, error) &&
           (found != step->negated ||
            fail_step(error, FAULT_UNTRUE, "the page %s \"%s\"",
                      found ? "contains" : "does not contain", step->text));
}

static gboolean check_visible(Page *page, const BrowserStep *step, GError **error)
{
    const json_t *target = step->target;
    const char *name = json_text_at(target, "name");
    gboolean is_text =
        name && !json_object_get(target, "roles") && !json_object_get(target, "position");
    gboolean found = FALSE;
    g_auto(Matches) matches = {0};
    if ((is_text && !find_text(page, name, TRUE, &found, error)) ||
        (!found && !locate(page, step->target, "see", &matches, error)))
        return FALSE;
    found |= matches.count > 0;
    return found != step->negated ||
           fail_step(error, FAULT_UNTRUE, "%s is %s", json_text_at(target, "words"),
                     found ? "visible" : "not visible");
}

static gboolean check_count(Page *page, const BrowserStep *step, GError **error)
{
    g_auto(Matches) matches = {0};
    return locate(page, step->target, "see", &matches, error) &&
           (matches.count == (guint)step->amount ||
            fail_step(error, FAULT_UNTRUE, "found %u, not %.0f, of: %s", matches.count,
                      step->amount, json_text_at(step->target, "words")));
}

static gboolean check_property(Page *page, const BrowserStep *step, const char *base,
                               GError **error)
{
    g_autoptr(json_t) answer =
        tab_ask(page, "compare",
                json_pack("{sb ss sb ss}", "url", step->claim == CLAIM_URL, "text", step->text,
                          "exact", step->exact, "base", base ? base : ""),
                error);
    return answer &&
           (json_is_true(json_object_get(answer, "holds")) != step->negated ||
            fail_step(error, FAULT_UNTRUE, "the %s is \"%s\"",
                      step->claim == CLAIM_URL ? "url" : "title", json_text_at(answer, "actual")));
}

gboolean claim_check(Page *page, const BrowserStep *step, const char *base, GError **error)
{
    switch (step->claim) {
    case CLAIM_TEXT:
        return check_text(page, step, error);
    case CLAIM_VISIBLE:
        return check_visible(page, step, error);
    case CLAIM_COUNT:
        return check_count(page, step, error);
    default:
        return check_property(page, step, base, error);
    }
}

gboolean claim_await(Page *page, const BrowserStep *step, const char *base, double milliseconds,
                     GError **error)
{
    gint64 start = g_get_monotonic_time();
    for (;;) {
        gint64 look = g_get_monotonic_time();
        gboolean is_last = ms_since(start) >= milliseconds;
        g_autoptr(GError) why = NULL;
        if (claim_check(page, step, base, &why))
            return TRUE;
        if (is_last || why->code != FAULT_UNTRUE) {
            g_propagate_error(error, g_steal_pointer(&why));
            return FALSE;
        }
        if (!pause_between_looks(page, start, look, error))
            return FALSE;
    }
}

char *claim_nearest_text(Page *page, const BrowserStep *step)
{
    const char *words = step->claim == CLAIM_TEXT ? step->text : json_text_at(step->target, "name");
    if (!words || step->negated || step->claim == CLAIM_COUNT)
        return NULL;
    g_autoptr(json_t) line = tab_ask(page, "nearest", json_string(words), NULL);
    return json_string_length(line) ? g_strdup(json_string_value(line)) : NULL;
}
