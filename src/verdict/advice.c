#include "verdict/advice.h"

static const struct {
    const char *meaning;
    const char *fix;
} advice[VERDICT_COUNT] = {
    [VERDICT_ORDER] =
        {"The result depends on which tests ran earlier. Either a polluter leaves state behind, or "
         "the test needs state that another test happens to set up.",
         "Have the polluter undo its change in a teardown, or have the test set up what it needs. "
         "Look at globals, caches, mocks, the environment, the working directory and files."},
    [VERDICT_PARALLELISM] =
        {"The test fails when certain other tests run at the same time, and passes when the same "
         "tests run one after another.",
         "Give each test its own copy of what they share, or put them in one serial group."},
    [VERDICT_RESOURCE] =
        {"Tests compete for one port, file or database, side by side or one after another.",
         "Let the system choose: bind port 0, use a temporary folder per test and a database per "
         "worker. Release each in a teardown."},
    [VERDICT_TIMING] =
        {"The test assumes that something finishes in time or in order, and fails when the machine "
         "is busy or an operation is slow.",
         "Wait for the event itself (await it, join it, poll for it) instead of for a fixed time. "
         "Use a fake clock for code that measures time."},
    [VERDICT_CULTURE] =
        {"The result depends on the locale: number formats, letter case, messages or the default "
         "text encoding.",
         "Name the locale or the encoding wherever text is formatted, parsed, compared or read, or "
         "pin it in the test."},
    [VERDICT_TIME_ZONE] = {"The result depends on the machine's time zone.",
                           "Do not mix local time with UTC. Give each time its zone, or pin the "
                           "zone in the test."},
    [VERDICT_CLOCK] = {"The result depends on the date or the time of day.",
                       "Freeze or inject the clock and read it once. Check date arithmetic at the "
                       "ends of days, months and years."},
    [VERDICT_RANDOMNESS] =
        {"The result depends on random values, or on the order of a hashed set or map.",
         "Sort before comparing, or compare as sets. Seed the generator, and check whether the "
         "failing values show a real bug."},
    [VERDICT_FILE_ORDER] =
        {"The result depends on the order in which a folder is listed, which differs between "
         "machines and checkouts.",
         "Sort the listing before using it."},
    [VERDICT_NETWORK] = {"The test needs a host beyond this machine, and fails when that host "
                         "cannot be reached.",
                         "Use a server on loopback or a recorded response, or move the test out of "
                         "the run that gates merges."},
    [VERDICT_NOT_IDEMPOTENT] =
        {"The test passes once and fails when it runs again, so a retry or a reused workspace "
         "breaks it.",
         "Create the test's state in its set-up, not at import, and remove what it leaves behind."},
    [VERDICT_HOST_CRASH] = {"The process that runs the tests dies in this test.",
                            "Run the repro under a debugger. Look at native code, deep recursion "
                            "and calls that exit the process."},
    [VERDICT_CONSISTENTLY_FAILS] = {"The test failed under every condition tried. It is broken "
                                    "here, not flaky.",
                                    "Fix the test, the code or the set-up. Do not quarantine it."},
    [VERDICT_NOT_REPRODUCED] =
        {"The test never failed here. A rare failure can still hide in that many trials.",
         "Try more --runs, or run jostle on the machine where the test fails."},
    [VERDICT_INCONCLUSIVE] =
        {"The test both passed and failed, but no condition tried explains the difference.",
         "Read the failure beside what was ruled out. A higher --max-runs can confirm a weak "
         "cause."},
};

const char *advice_meaning(Verdict verdict)
{
    return advice[verdict].meaning;
}

const char *advice_fix(Verdict verdict)
{
    return advice[verdict].fix;
}
