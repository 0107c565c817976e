#include "quarantine/record.h"

#include "quarantine/entry.h"
#include "verdict/replay.h"
#include "verdict/statistics.h"

#define MOST_RUNS_TO_RELEASE 1000
#define FEWEST_FAILURES 5
#define MOST_FAILURES 20
#define FAILURES_AT_AN_UNKNOWN_RATE 10

static gint64 time_of_listing(const json_t *entry)
{
    const char *since = json_text_at(entry, "since");
    g_autofree char *moment = g_strconcat(since ? since : "1970-01-01", "T00:00:00Z", NULL);
    g_autoptr(GDateTime) parsed = g_date_time_new_from_iso8601(moment, NULL);
    return g_date_time_to_unix(parsed);
}

Streaks entry_streaks(const json_t *entry, const Findings *past)
{
    Streaks streaks = {0};
    TestIndex test = past ? test_table_find(past->tests, entry_id(entry)) : NO_TEST;
    const char *variant = json_text_at(entry, "variant");
    gint64 listed = time_of_listing(entry);
    for (guint i = test == NO_TEST ? 0 : evidence_run_count(past->evidence); i-- > 0;) {
        const RunRecord *run = evidence_run(past->evidence, i);
        Cell cell = run_record_cell(run, test);
        if ((!cell.passed && !cell.failed) || (variant && g_strcmp0(variant, run->origin.variant)))
            continue;
        if (cell.failed ? streaks.clean > 0 : streaks.failing > 0 || run->origin.time < listed)
            break;
        streaks.clean += !cell.failed;
        streaks.failing += cell.failed > 0;
    }
    return streaks;
}

guint runs_to_release(Tally rate)
{
    return MIN(trials_to_prove_fix(rate), MOST_RUNS_TO_RELEASE);
}

guint failures_to_call_broken(Tally rate)
{
    if (rate.failed == 0 || rate.passed == 0)
        return FAILURES_AT_AN_UNKNOWN_RATE;
    double interval[2];
    wilson_interval(rate, interval);
    guint failures = trials_to_see(1 - interval[1], 0.01);
    return CLAMP(failures, FEWEST_FAILURES, MOST_FAILURES);
}

guint list_window(const List *list)
{
    g_autoptr(GPtrArray) entries = list_entries(list);
    guint needed = 0;
    for (guint i = 0; i < entries->len; i++)
        needed = MAX(needed, runs_to_release(entry_rate(entries->pdata[i])));
    /* Not every run has every test. */
    return MAX(2 * needed, 100);
}

gboolean entry_review(Ruling *ruling, json_t *entry, guint clean_runs)
{
    const char *expires = json_text_at(entry, "expires");
    guint needed = runs_to_release(entry_rate(entry));
    if (clean_runs >= needed)
        ruling_add(ruling, REMARK_RELEASABLE, entry_id(entry), entry,
                   "passed %u runs in a row; its rate asks for %u", clean_runs, needed);
    if (!entry_is_live(entry))
        ruling_add(ruling, REMARK_EXPIRED, entry_id(entry), entry, "%s%s",
                   expires ? "expired after " : "has no \"expires\" day", expires ? expires : "");
    return clean_runs >= needed || !entry_is_live(entry);
}
