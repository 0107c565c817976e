#pragma once

#include <glib.h>

/* The shell line, followed by the package scripts, make recipes, tox commands and shell scripts
 * that it leads to. It only reads files. */
char *command_reveal(const char *project, const char *line);

/* "npm test" or its like if the project has a test script, or else NULL. */
char *package_test_command(const char *project);
/* "make test" or "make check" if the project has such a target, or else NULL. */
char *makefile_test_command(const char *project);

/* A project file's text, or NULL if it has none of that name. */
char *project_file(const char *project, const char *name);
