#include "api/inject.h"
#include "cli/command.h"
#include "cli/delay-flags.h"
#include "cli/output.h"
#include "system/error.h"
#include "system/interrupt.h"
#include "system/text.h"

#include <stdio.h>

extern const Command inject_command;

static const Flag flags[] = {
    {"seed", 's', FLAG_NUMBER, "N", "Fixes every delay (default: a new one)"},
    {"workspace", 0, FLAG_SWITCH, NULL, "Inject into a copy of the project, and print its path"},
    {"in-place", 0, FLAG_SWITCH, NULL, "Inject into the project itself (the default)"},
    DELAY_FLAGS,
    {0},
};

static int run(const Args *args, GError **error)
{
    g_autoptr(GPtrArray) known = command_flags(&inject_command);
    if (!delay_flags_settle(args, known, error))
        return EXIT_ERROR;
    if (args->command) {
        fail_usage(error, "inject runs no command; did you mean 'jostle test'?");
        return EXIT_ERROR;
    }
    if (json_object_get(args->typed, "in-place") && json_object_get(args->typed, "workspace")) {
        fail_usage(error, "give --workspace or --in-place, not both");
        return EXIT_ERROR;
    }
    if (json_object_get(args->typed, "in-place"))
        json_object_del(args->values, "workspace");
    interrupt_catch();
    guint32 seed = args_number(args, "seed", g_random_int());
    g_auto(Injection) injection = {0};
    if (!inject_project(".", args->values, seed, &injection, error))
        return EXIT_ERROR;
    say_skipped(injection.skipped);
    g_autofree char *summary =
        g_strdup_printf("%u delay%s into %u file%s, with seed %u", injection.delays,
                        plural(injection.delays), injection.files, plural(injection.files), seed);
    if (injection.copy) {
        say("injected %s, in this copy:", summary);
        puts(injection.copy);
    } else {
        printf("Injected %s. 'jostle restore' takes them out.\n", summary);
    }
    return EXIT_CLEAN;
}

const Command inject_command = {
    .name = "inject",
    .usage = "[GLOBS] [flags]",
    .summary = "Put seeded delays at awaits, and leave them in",
    .description = "For debugging a race, or for tests that go through a bundler and a browser.\n"
                   "Each delay is a call such as __jostle(37, ...) whose first number, the\n"
                   "milliseconds, you can edit. Without GLOBS it takes the project's own source,\n"
                   "without tests, dependencies or build output. No line moves.",
    .examples = "jostle inject --seed 3221704130\n"
                "jostle inject 'src/**/*.ts' --mode light --max-delay 200\n"
                "cd \"$(jostle inject --workspace)\"\n",
    .flags = {flags},
    .run = run,
};
