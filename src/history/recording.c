#include "history/recording.h"

#include "history/history.h"
#include "history/origin.h"

struct Recording {
    char *project;
    History *history; /* opened with the first run */
    TestTable *tests;
    Origin origin;
    GError *error;
};

Recording *recording_begin(const char *project, const char *command, TestTable *tests)
{
    Recording *recording = g_new0(Recording, 1);
    recording->project = g_strdup(project);
    recording->tests = tests;
    recording->origin.source = g_strconcat("jostle ", command, NULL);
    origin_detect(project, &recording->origin);
    /* Whatever the tree holds, all the runs of one command test the same. */
    if (!recording->origin.code)
        recording->origin.code = g_uuid_string_random();
    return recording;
}

void recording_add(Recording *recording, const Run *run, gboolean provoked)
{
    if (!recording->history && !recording->error)
        recording->history = history_open(recording->project, &recording->error);
    if (!recording->error)
        history_add(recording->history, recording->tests, run, &recording->origin, provoked, NULL,
                    &recording->error);
}

char *recording_finish(Recording *recording)
{
    if (recording->history && !recording->error)
        history_flush(recording->history, &recording->error);
    char *trouble = recording->error ? g_strdup(recording->error->message) : NULL;
    g_clear_pointer(&recording->history, history_free);
    g_clear_error(&recording->error);
    origin_clear(&recording->origin);
    g_free(recording->project);
    g_free(recording);
    return trouble;
}
