#include "runners/node.h"

static char *repro(Suite *suite, const Condition *condition)
{
    GString *line = node_repro_by_file(suite, condition, "--grep", TITLES_LOOSE);
    if (!line)
        return NULL;
    g_string_append_printf(line, " --retries=0 --workers=%u", condition_workers(condition));
    return g_string_free(line, FALSE);
}

const Runner playwright_runner = {
    .name = "playwright",
    .pattern = NODE_PROGRAM("playwright") "(?= +test\\b)|@playwright/test/cli",
    .abilities = NODE_ABILITIES,
    .caches = node_caches,
    .litter = node_litter,
    .open = node_open,
    .prepare = node_prepare,
    .collect = node_collect,
    .repro = repro,
};
