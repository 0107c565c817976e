#pragma once

#include "api/session.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/progress.h"

/* What the commands that run tests have in common. */

extern const Flag suite_flags[];    /* how to run the tests and read their results */
extern const Flag trial_flags[];    /* seed, jobs, time and isolation */
extern const Flag findings_flags[]; /* --format, --output and --fail-on */

#define FACTOR_FLAGS                                                                               \
    {"max-runs", 0, FLAG_COUNT, "N", "Most trials to confirm one cause (default: 200)"},           \
        {"factors", 0, FLAG_TEXTS, "A,B", "Vary only these factors"},                              \
    {                                                                                              \
        "skip-factors", 0, FLAG_TEXTS, "A,B", "Do not vary these"                                  \
    }

#define SHARD_FLAG                                                                                 \
    {                                                                                              \
        "shard", 0, FLAG_TEXT, "I/N", "Take this share of the runs; 'analyze' merges the JSON"     \
    }

typedef struct {
    const Args *args;
    Output output;
    Progress *progress;
    SessionRequest request;
    Session *session;
    char *project;
    char *program;
} Job;

/* Checks the output and fills in `request`, which the caller may then adjust. */
gboolean job_begin(Job *job, const char *command, const Args *args, const char *formats,
                   GError **error);
/* Makes the plain run. */
gboolean job_open(Job *job, GError **error);
/* Concludes the session and writes its report. Returns the exit code. */
int job_finish(Job *job, GError **error);

void job_clear(Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

/* Refuses more operands than `most`, which are usually a test command that lacks its `--`. */
gboolean check_operands(const char *command, const Args *args, guint most, GError **error);
