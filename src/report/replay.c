#include "report/replay.h"

#include "report/diagnosis.h"
#include "system/json.h"
#include "system/text.h"
#include "verdict/replay.h"
#include "verdict/statistics.h"

static const char *result_of(const Replay *replay, gboolean fixing)
{
    if (replay->tally.failed > 0)
        return fixing ? "Not fixed" : "Reproduced";
    if (replay->problem)
        return "Unknown";
    if (!fixing)
        return "Not reproduced";
    return replay_proves_fix(replay) ? "Fixed" : "Not proven";
}

static char *account_of(const Replay *replay)
{
    guint total = tally_total(replay->tally);
    double interval[2];
    wilson_interval(replay->tally, interval);
    GString *text = g_string_new(NULL);
    g_string_append_printf(text,
                           "It failed in %u of %u trial%s %s (95%% interval: %.0f%% to %.0f%%).",
                           replay->tally.failed, total, plural(total), replay->condition,
                           interval[0] * 100, interval[1] * 100);
    if (replay->before.failed > 0)
        g_string_append_printf(text, " Before, it failed in %u of %u.", replay->before.failed,
                               tally_total(replay->before));
    if (replay->other_failure)
        g_string_append(text, " This failure is not the one that was diagnosed.");
    if (replay->problem)
        g_string_append_printf(text, " %u of the %u trials gave no answer: %s.",
                               replay->planned - total, replay->planned, replay->problem);
    return g_string_free(text, FALSE);
}

static json_t *replay_to_json(const Replay *replay, gboolean fixing)
{
    double interval[2];
    wilson_interval(replay->tally, interval);
    g_autofree char *result =
        g_strdelimit(g_ascii_strdown(result_of(replay, fixing), -1), " ", '-');
    return json_pack("{so ss so si si s[ff] so so}", "id", json_text(replay->id), "result", result,
                     "condition", json_text(replay->condition), "passed", replay->tally.passed,
                     "failed", replay->tally.failed, "interval", interval[0], interval[1],
                     "message", json_text(replay->message), "problem", json_text(replay->problem));
}

static void append_text(GString *out, const Replay *replay, gboolean fixing, const Style *style)
{
    g_autofree char *account = account_of(replay);
    const char *message = replay->message ? replay->message : "";
    g_autofree char *body =
        g_strdup_printf("%s\n  %s%s%.*s", replay->id, account, *message ? "\n  " : "",
                        (int)strcspn(message, "\n"), message);
    g_autofree char *clean = text_clean(body, G_MAXSIZE);
    const char *colour = replay->tally.failed ? style->red
                         : replay->problem    ? style->yellow
                                              : style->green;
    g_string_append_printf(out, "%s%s%s%s  %s\n", style->bold, colour, result_of(replay, fixing),
                           style->reset, clean);
}

static void append_markdown(GString *out, const Replay *replay, gboolean fixing)
{
    g_autofree char *account = account_of(replay);
    g_string_append_printf(out, "### %s: ", result_of(replay, fixing));
    markdown_append_text(out, replay->id);
    g_string_append(out, "\n\n");
    markdown_append_text(out, account);
    g_string_append(out, "\n\n");
}

void replays_render(GString *out, const GPtrArray *replays, gboolean fixing, const char *format,
                    const Style *style)
{
    g_autoptr(json_t) list = json_array();
    for (guint i = 0; i < replays->len; i++) {
        if (g_str_equal(format, "json"))
            json_array_append_new(list, replay_to_json(replays->pdata[i], fixing));
        else if (g_str_equal(format, "markdown"))
            append_markdown(out, replays->pdata[i], fixing);
        else
            append_text(out, replays->pdata[i], fixing, style);
    }
    if (g_str_equal(format, "json")) {
        g_autoptr(json_t) document = json_pack("{si sO}", "version", 1, "replays", list);
        json_append(out, document, TRUE);
        g_string_append_c(out, '\n');
    }
}
