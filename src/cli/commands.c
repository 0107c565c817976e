#include "cli/command.h"

#define COMMANDS(X)                                                                                \
    X(hunt)                                                                                        \
    X(investigate)                                                                                 \
    X(repro)                                                                                       \
    X(explain)                                                                                     \
    X(run)                                                                                         \
    X(test)                                                                                        \
    X(inject)                                                                                      \
    X(restore)                                                                                     \
    X(analyze)                                                                                     \
    X(history)                                                                                     \
    X(report)                                                                                      \
    X(quarantine)                                                                                  \
    X(gate)                                                                                        \
    X(scan)                                                                                        \
    X(init)                                                                                        \
    X(flaky_check)                                                                                 \
    X(doctor)                                                                                      \
    X(completion)                                                                                  \
    X(manual)

#define DECLARE(name) extern const Command name##_command;
#define ROW(name) &name##_command,
COMMANDS(DECLARE)

const Command *const *commands_all(void)
{
    static const Command *const rows[] = {COMMANDS(ROW) NULL};
    return rows;
}

const Command *command_find(const char *name)
{
    const Command *const *command = commands_all();
    while (*command && !g_str_equal((*command)->name, name))
        command++;
    return *command;
}

GPtrArray *command_flags(const Command *command)
{
    GPtrArray *flags = g_ptr_array_new();
    for (gsize group = 0; group < G_N_ELEMENTS(command->flags); group++)
        for (const Flag *flag = command->flags[group]; flag && flag->name; flag++)
            g_ptr_array_add(flags, (gpointer)flag);
    return flags;
}
