#pragma once

#include "cli/args.h"

enum {
    EXIT_CLEAN = 0,
    EXIT_FOUND = 1,
    EXIT_USAGE = 2,
    EXIT_UNUSABLE = 3,
    EXIT_ERROR = -1, /* `error` is set; main() prints it and chooses between the last two */
};

typedef struct {
    const char *name;
    const char *usage;       /* what follows the name: "TEST [flags] [-- COMMAND]" */
    const char *summary;     /* one short line */
    const char *description; /* a paragraph or two, wrapped by hand at 80 columns */
    const char *examples;    /* lines of shell, each ending with a line feed */
    /* Its own flags, then up to three shared groups. Each list ends with {0}. */
    const Flag *flags[4];
    int (*run)(const Args *args, GError **error);
} Command;

/* Every command, in the order of the help, ending with NULL. */
const Command *const *commands_all(void);
const Command *command_find(const char *name);

/* Every flag of the command, as an array of const Flag. */
GPtrArray *command_flags(const Command *command);

/* Reads the words after the command's name, and jostle.json. */
gboolean command_parse(const Command *command, char **words, Args *args, GError **error);
