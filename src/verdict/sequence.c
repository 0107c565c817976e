#include "verdict/sequence.h"

#include "verdict/statistics.h"

#include <math.h>

/* Failures in a row that are taken for a break, however short the history. */
#define BREAK_RUNS 3

const char *standing_name(Standing standing)
{
    static const char *const names[STANDING_COUNT] = {
        [STANDING_UNSEEN] = "unseen",
        [STANDING_SKIPPED] = "skipped",
        [STANDING_NEW] = "new",
        [STANDING_STABLE] = "stable-pass",
        [STANDING_FIXED] = "fixed",
        [STANDING_SUSPECT] = "suspect",
        [STANDING_FLAKY] = "flaky",
        [STANDING_FAILING] = "stable-fail",
        [STANDING_REGRESSION] = "regression",
    };
    return names[standing];
}

static Tally tally_of(const Step *steps, guint count)
{
    Tally tally = {0};
    for (guint i = 0; i < count; i++) {
        tally.failed += steps[i].failed;
        tally.passed += !steps[i].failed;
    }
    return tally;
}

static gboolean flips_on_same_code(const Step *steps, guint count)
{
    g_autoptr(GHashTable) outcome_on = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++) {
        if (steps[i].passed && steps[i].failed)
            return TRUE;
        if (!steps[i].code)
            continue;
        gpointer outcome = GUINT_TO_POINTER(1 + steps[i].failed);
        gpointer earlier = g_hash_table_lookup(outcome_on, GUINT_TO_POINTER(steps[i].code));
        if (earlier && earlier != outcome)
            return TRUE;
        g_hash_table_insert(outcome_on, GUINT_TO_POINTER(steps[i].code), outcome);
    }
    return FALSE;
}

/* The unbroken stretches of failures. */
typedef struct {
    Tally tally;
    guint count;
    guint shortest;
    guint last_start, last_end;
} Stretches;

static Stretches stretches_of(const Step *steps, guint count)
{
    Stretches found = {.tally = tally_of(steps, count), .shortest = count};
    for (guint i = 0; i < count; i++) {
        if (!steps[i].failed)
            continue;
        found.last_start = i;
        while (i < count && steps[i].failed)
            i++;
        found.last_end = i;
        found.shortest = MIN(found.shortest, i - found.last_start);
        found.count++;
    }
    return found;
}

/* The chance that failures which fall at random make so few stretches. The count of stretches is
 * hypergeometric, so this is Fisher's test on what follows a failure and what follows a pass. */
static double chance_of_so_few(const Stretches *stretches)
{
    guint count = stretches->count;
    Tally after_failure = {count - 1, stretches->tally.failed - count};
    Tally after_pass = {stretches->tally.passed + 1 - count, count};
    return fisher_p_value(after_failure, after_pass);
}

/* Whether the failures were breaks that got mended. One more failure after them asks for more. */
static gboolean are_breaks(const Stretches *stretches, gboolean failed_again)
{
    if (stretches->count > 1)
        return stretches->shortest >= BREAK_RUNS && chance_of_so_few(stretches) <= 0.01;
    if (stretches->shortest >= BREAK_RUNS && !failed_again)
        return TRUE;
    return chance_of_so_few(stretches) <= 0.05;
}

/* Whether a flake that failed at this rate would hardly ever fail so many times in a row. */
static gboolean too_long_for_flake(Tally before, guint streak)
{
    double rate = (before.failed + 1.0) / (tally_total(before) + 2);
    return streak >= BREAK_RUNS && pow(rate, streak) <= 0.01;
}

static Trend trend_of(const Step *steps, guint count)
{
    Tally older = tally_of(steps, count / 2);
    Tally newer = tally_of(steps + count / 2, count - count / 2);
    if (fisher_p_value(newer, older) <= 0.025)
        return TREND_RISING;
    return fisher_p_value(older, newer) <= 0.025 ? TREND_FALLING : TREND_STEADY;
}

Reading sequence_read(const Step *steps, guint count)
{
    guint before = count;
    while (before > 0 && !steps[before - 1].passed)
        before--;
    if (before == 0)
        return (Reading){STANDING_FAILING, .since = steps[0].run};

    guint streak = count - before;
    Stretches earlier = stretches_of(steps, before);
    Reading reading = {.proven = flips_on_same_code(steps, count),
                       .since = streak ? steps[before].run : 0,
                       .trend = trend_of(steps, count)};
    if (reading.proven || (earlier.count && !are_breaks(&earlier, streak > 0))) {
        gboolean broke = too_long_for_flake(earlier.tally, streak);
        reading.standing = broke ? STANDING_REGRESSION : STANDING_FLAKY;
    } else if (streak) {
        reading.standing = streak > 1 ? STANDING_REGRESSION : STANDING_SUSPECT;
    } else if (earlier.count) {
        reading.standing = STANDING_FIXED;
        reading.since = steps[earlier.last_start].run;
        reading.until = steps[earlier.last_end].run;
    } else {
        reading.standing = STANDING_STABLE;
    }
    return reading;
}
