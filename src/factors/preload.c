#include "factors/preload.h"

#include "preload-interface.h"
#include "system/embedded.h"
#include "system/error.h"
#include "system/text.h"

#include <stdio.h>
#include <stdlib.h>

#define LIBRARY "libjostle-preload.so"
#define LOG "preload.log"
#define MAX_SIGHTINGS 32

gboolean preload_install(const char *folder, GError **error)
{
    if (strpbrk(folder, " :"))
        return fail_unusable(error,
                             "LD_PRELOAD cannot name a file in '%s'; set TMPDIR to a folder with "
                             "no space or colon in its path",
                             folder);
    return embedded_extract(LIBRARY, folder, error);
}

void preload_attach(const char *folder, Launch *launch)
{
    g_autofree char *library = g_build_filename(folder, LIBRARY, NULL);
    g_autofree char *log = launch_scratch_path(launch, LOG);
    /* Last, because a sanitizer's runtime or a fake clock that the user loads must come first. */
    launch_append_env(launch, "LD_PRELOAD", library, ":");
    launch_prepend_env(launch, "ASAN_OPTIONS", "verify_asan_link_order=0", ":");
    launch_setenv(launch, PRELOAD_LOG, log);
    launch_setenv(launch, PRELOAD_INSIDE, "0");
}

/* What the log has shown so far. The sets hold process ids. */
typedef struct {
    const char *command;
    gboolean command_loaded;
    gboolean runner_loaded;
    gboolean bypassed;
    GHashTable *loaded;
    GHashTable *awaited; /* started a program that has not yet loaded the library */
} Reach;

static void follow_reach(Reach *reach, PreloadEvent event, gpointer pid, const char *program)
{
    switch (event) {
    case EVENT_LOADED:
        if (g_hash_table_size(reach->loaded) == 0)
            reach->command_loaded = g_str_equal(program, program_name(reach->command)) ||
                                    program_is_launcher(reach->command);
        g_hash_table_add(reach->loaded, pid);
        g_hash_table_remove(reach->awaited, pid);
        break;
    case EVENT_SPAWNED: /* the child may have been quicker to the log than its parent */
        if (!g_hash_table_contains(reach->loaded, pid))
            g_hash_table_add(reach->awaited, pid);
        break;
    case EVENT_EXEC:
        g_hash_table_add(reach->awaited, pid);
        break;
    case EVENT_EXEC_FAILED:
        g_hash_table_remove(reach->awaited, pid);
        break;
    default:
        reach->runner_loaded |= event == EVENT_RUNNER;
        reach->bypassed |= event == EVENT_BYPASSED;
    }
}

static void add_sighting(Run *run, SightingKind kind, const char *text)
{
    g_autofree char *what = text_clean(text, 300);
    if (run->sightings->len < MAX_SIGHTINGS)
        run_add_sighting(run, kind, what);
}

/* `own` holds what the trial's processes served, and `called` all that they called. */
static void add_services(Run *run, GHashTable *own, const GPtrArray *called)
{
    for (guint i = 0; i < called->len; i++)
        if (!g_hash_table_contains(own, called->pdata[i]))
            add_sighting(run, SIGHTING_SERVICE, called->pdata[i]);
}

gboolean preload_collect(const Launch *launch, Run *run)
{
    g_autofree char *path = launch_scratch_path(launch, LOG);
    FILE *log = fopen(path, "re");
    if (!log)
        return FALSE;

    g_autoptr(GHashTable) loaded = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) awaited = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) served = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) called = g_ptr_array_new_with_free_func(g_free);
    Reach reach = {.command = launch->argv[0], .loaded = loaded, .awaited = awaited};
    for (char line[512]; fgets(line, sizeof line, log);) {
        char *text = NULL;
        long pid = strtol(line + 1, &text, 10);
        g_strstrip(text);
        if (line[0] == EVENT_ADDRESS || line[0] == EVENT_PORT)
            add_sighting(run, line[0] == EVENT_PORT ? SIGHTING_PORT : SIGHTING_ADDRESS, text);
        else if (line[0] == EVENT_LISTENING)
            g_hash_table_add(served, g_strdup(text));
        else if (line[0] == EVENT_CONNECTED)
            g_ptr_array_add(called, g_strdup(text));
        else
            follow_reach(&reach, line[0], GINT_TO_POINTER(pid), text);
    }
    fclose(log);
    add_services(run, served, called);
    return reach.runner_loaded ||
           (reach.command_loaded && !reach.bypassed && g_hash_table_size(awaited) == 0);
}

gboolean preload_check_services(const FactorContext *context, const char *harm, GError **error)
{
    const GArray *sightings = context->plain->sightings;
    for (guint i = 0; !json_object_get(context->options, "factors") && i < sightings->len; i++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, i);
        if (sighting->kind == SIGHTING_SERVICE)
            return fail_unusable(
                error, "the service at %s%s %s; name it in --factors to try anyway",
                g_ascii_isdigit(*sighting->what) && !strchr(sighting->what, ':') ? "port " : "",
                sighting->what, harm);
    }
    return TRUE;
}
