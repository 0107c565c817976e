/* Hunts a project and prints each cause. Ctrl-C cancels, and prints what is known.
 * Usage: hunt PROJECT FACTORS [TEST COMMAND...] */
#include <jostle.h>
#include <signal.h>
#include <stdio.h>

static jostle_hunt *hunt;

static void cancel(int number)
{
    (void)number;
    jostle_hunt_cancel(hunt);
}

static void show_progress(const char *what, unsigned done, unsigned total, void *data)
{
    fprintf(data, "%s: %u of %u\n", what, done, total);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    hunt = jostle_hunt_new(argv[1], (const char *const *)argv + 3);
    jostle_hunt_set_factors(hunt, argv[2]);
    jostle_hunt_set_runs(hunt, 4);
    jostle_hunt_set_progress(hunt, show_progress, stderr);
    signal(SIGINT, cancel);

    char *error = NULL;
    jostle_report *report = jostle_hunt_run(hunt, &error);
    signal(SIGINT, SIG_DFL);
    jostle_hunt_free(hunt);
    if (!report) {
        fprintf(stderr, "%s\n", error);
        jostle_free(error);
        return 3;
    }
    for (size_t i = 0; i < jostle_report_count(report); i++) {
        jostle_finding found = jostle_report_finding(report, i);
        printf("%s: %s\n", found.id, found.verdict ? found.verdict : found.standing);
        if (found.repro)
            printf("  %s\n  %s\n", found.cause, found.repro);
    }
    if (!jostle_report_is_complete(report))
        puts("incomplete");
    jostle_report_free(report);
    return 0;
}
