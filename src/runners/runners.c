#include "runners/runner.h"

#include "runners/reveal.h"

#define RUNNERS(X)                                                                                 \
    X(pytest)                                                                                      \
    X(jest)                                                                                        \
    X(vitest)                                                                                      \
    X(mocha)                                                                                       \
    X(playwright)                                                                                  \
    X(node_test)                                                                                   \
    X(go)                                                                                          \
    X(dotnet)                                                                                      \
    X(cargo)                                                                                       \
    X(rspec)                                                                                       \
    X(ctest)                                                                                       \
    X(googletest)                                                                                  \
    X(maven)                                                                                       \
    X(gradle)                                                                                      \
    X(ava)                                                                                         \
    X(generic)

#define DECLARE(name) extern const Runner name##_runner;
#define ROW(name) &name##_runner,
RUNNERS(DECLARE)

const Runner *const *runners_all(void)
{
    static const Runner *const rows[] = {RUNNERS(ROW) NULL};
    return rows;
}

const Runner *runner_find(const char *name)
{
    const Runner *const *runner = runners_all();
    while (*runner && g_ascii_strcasecmp((*runner)->name, name) != 0)
        runner++;
    return *runner;
}

const Runner *runner_detect(const char *revealed)
{
    const Runner *best = &generic_runner;
    int earliest = G_MAXINT;
    for (const Runner *const *runner = runners_all(); *runner; runner++) {
        if (!(*runner)->pattern)
            continue;
        g_autoptr(GRegex) regex =
            g_regex_new((*runner)->pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        int start = 0;
        if (g_regex_match(regex, revealed, 0, &match) &&
            g_match_info_fetch_pos(match, 0, &start, NULL) && start < earliest) {
            earliest = start;
            best = *runner;
        }
    }
    return best;
}

char *runner_propose(const char *project)
{
    char *command = package_test_command(project);
    for (const Runner *const *runner = runners_all(); *runner && !command; runner++)
        command = (*runner)->propose ? (*runner)->propose(project) : NULL;
    return command ? command : makefile_test_command(project);
}
