#include "scan/rule.h"

#include "system/embedded.h"

#define RULES(X)                                                                                   \
    X(fixed_sleep)                                                                                 \
    X(wall_clock)                                                                                  \
    X(unseeded_random)                                                                             \
    X(real_network)                                                                                \
    X(unordered_iteration)                                                                         \
    X(fixed_port)                                                                                  \
    X(focused_or_skipped)                                                                          \
    X(unsynchronised)                                                                              \
    X(cypress_wait)                                                                                \
    X(wait_for_timeout)                                                                            \
    X(missing_await)                                                                               \
    X(leaked_state)                                                                                \
    X(fixed_temp_path)                                                                             \
    X(directory_order)                                                                             \
    X(elapsed_time)

#define DECLARE(name) extern const Rule name##_rule;
#define ROW(name) &name##_rule,
RULES(DECLARE)

static const char *const severity_names[] = {"none", "info", "warning", "error"};

const char *severity_name(Severity severity)
{
    return severity_names[severity];
}

Severity severity_from_name(const char *name)
{
    Severity severity = SEVERITY_ERROR;
    while (severity != SEVERITY_NONE && !g_str_equal(severity_names[severity], name))
        severity--;
    return severity;
}

const Rule *const *rules_all(void)
{
    static const Rule *const rows[] = {RULES(ROW) NULL};
    return rows;
}

const Rule *rule_find(const char *id)
{
    const Rule *const *rule = rules_all();
    while (*rule && g_ascii_strcasecmp((*rule)->id, id) != 0 &&
           g_ascii_strcasecmp((*rule)->name, id) != 0)
        rule++;
    return *rule;
}

char *rule_example(const Rule *rule, gboolean good)
{
    g_autofree char *name = g_strdup_printf("scan/examples/%s.txt", rule->id);
    g_auto(GStrv) halves = g_strsplit(embedded_get(name, NULL), "---\n", 2);
    return g_strdup(halves[good ? 1 : 0]);
}
