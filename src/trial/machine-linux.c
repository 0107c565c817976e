#include "trial/machine.h"

#include <math.h>
#include <sched.h>

/* The `index`th number after `label` in a file, or `otherwise`. */
static double number_in(const char *path, const char *label, guint index, double otherwise)
{
    g_autofree char *text = NULL;
    char *at = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    if (!at)
        return otherwise;
    at += strlen(label);
    for (;;) {
        const char *start = at;
        double number = g_ascii_strtod(start, &at);
        if (at == start || index-- == 0)
            return at == start ? otherwise : number;
    }
}

guint machine_cores(void)
{
    cpu_set_t allowed;
    double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    double quota = number_in("/sys/fs/cgroup/cpu.max", "", 0, INFINITY) /
                   number_in("/sys/fs/cgroup/cpu.max", "", 1, 1);
    return (guint)MAX(ceil(MIN(cores, quota)), 1);
}

double machine_free_megabytes(void)
{
    double available = number_in("/proc/meminfo", "MemAvailable:", 0, INFINITY) / 1024;
    double limit = number_in("/sys/fs/cgroup/memory.max", "", 0, INFINITY) / (1 << 20);
    return MIN(available, limit);
}

double machine_idle_ms(void)
{
    return number_in("/proc/uptime", "", 1, 0) * 1000;
}
