#pragma once

#include <glib.h>

#define INIT_FRAMEWORKS "pytest|jest|vitest|playwright"
#define INIT_SERVICES "github|gitlab"

typedef struct {
    const char *project;   /* absolute */
    const char *command;   /* a shell line; NULL for the usual one */
    const char *framework; /* one of INIT_FRAMEWORKS; NULL to go by the command */
    const char *service;   /* one of INIT_SERVICES; NULL for no workflow */
} InitOptions;

typedef struct {
    const char *name; /* within the project */
    char *text;
    gboolean exists; /* then it is left as it is */
} InitFile;

typedef struct {
    const char *project;
    char *command;
    const char *framework; /* NULL if there is no set-up file for the runner */
    GArray *files;         /* of InitFile */
    GPtrArray *steps;      /* what the user must do, since no file of theirs is edited */
} InitPlan;

/* Only reads the project. */
InitPlan *init_plan_new(const InitOptions *options, GError **error);
gboolean init_plan_write(const InitPlan *plan, GError **error);
void init_plan_free(InitPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InitPlan, init_plan_free)
