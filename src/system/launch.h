#pragma once

#include <glib.h>

enum {
    NAMESPACE_USER,
    NAMESPACE_MOUNT,
    NAMESPACE_NETWORK,
    NAMESPACE_COUNT,
};

/* How to start one trial. The adapter fills it in, then each factor adjusts it. */
typedef struct {
    GStrv argv;
    GStrv env;
    char *directory;
    /* A folder for this trial alone. It is the same inside and outside the private view, so plans
     * go in and results come out through it. The trial's output is kept there, as "output.log". */
    char *scratch;
    /* Project files that this trial sees with other contents: absolute path -> GBytes. */
    GHashTable *replacements;
    /* How many times the command runs on the same disk. The last pass gives the results. */
    guint passes;
    /* Whether no other trial may run meanwhile, as when this one loads the machine. */
    gboolean exclusive;
    /* Descriptors of the user, mount and network namespaces to join, or -1. Not owned. */
    int namespaces[NAMESPACE_COUNT];
} Launch;

/* Starts from jostle's own environment. `scratch` may be NULL outside trials. */
Launch *launch_new(char *const *argv, const char *directory, const char *scratch);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

void launch_set_argv(Launch *launch, char *const *argv);
void launch_add_arg(Launch *launch, const char *argument);

/* A NULL value unsets the variable. */
void launch_setenv(Launch *launch, const char *name, const char *value);
/* Add to a list such as PYTHONPATH or NODE_OPTIONS, and keep what the user has in it. */
void launch_prepend_env(Launch *launch, const char *name, const char *value, const char *separator);
void launch_append_env(Launch *launch, const char *name, const char *value, const char *separator);
/* Appends, and has the preload library do so again if a script overwrites the variable. */
void launch_keep_env(Launch *launch, const char *name, const char *value, char separator);

char *launch_scratch_path(const Launch *launch, const char *name);
