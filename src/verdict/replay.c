#include "verdict/replay.h"

#include "verdict/statistics.h"

#define FEWEST_TRIALS 10
#define TRIALS_FOR_AN_UNKNOWN_RATE 100

void replay_free(Replay *replay)
{
    g_free(replay->id);
    g_free(replay->condition);
    g_free(replay->message);
    g_free(replay->problem);
    g_free(replay);
}

gboolean replay_proves_fix(const Replay *replay)
{
    return replay->needed > 0 && !replay->tally.failed && !replay->problem &&
           replay->tally.passed >= replay->needed;
}

guint trials_to_prove_fix(Tally before)
{
    if (before.failed == 0)
        return TRIALS_FOR_AN_UNKNOWN_RATE;
    double interval[2];
    wilson_interval(before, interval);
    return MAX(trials_to_see(interval[0], 0.01), FEWEST_TRIALS);
}
