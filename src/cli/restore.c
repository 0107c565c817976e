#include "cli/command.h"
#include "cli/output.h"
#include "inject/journal.h"
#include "inject/traces.h"
#include "system/error.h"
#include "system/interrupt.h"
#include "system/text.h"

#include <limits.h>
#include <stdio.h>

static const Flag flags[] = {
    {"dir", 0, FLAG_TEXT, "FOLDER", "The project or copy to restore (default: this folder)"},
    {"recover", 0, FLAG_SWITCH, NULL, "Search the source for delays, FlakeMonster's too"},
    {"yes", 'y', FLAG_SWITCH, NULL, "Remove what the search finds, without asking"},
    {0},
};

static gboolean confirm(const char *question)
{
    fflush(stdout);
    fprintf(stderr, "%s [y/N] ", question);
    char answer[16] = "";
    if (!fgets(answer, sizeof answer, stdin))
        fputc('\n', stderr);
    g_strstrip(answer);
    return g_ascii_strcasecmp(answer, "y") == 0 || g_ascii_strcasecmp(answer, "yes") == 0;
}

static int recover(const char *project, const Args *args, gboolean restored_some, GError **error)
{
    g_autoptr(GArray) traces = traces_find(project, error);
    if (!traces)
        return EXIT_ERROR;
    if (traces->len == 0) {
        puts(restored_some ? "No other delays are left." : "Nothing to restore: found no delays.");
        return EXIT_CLEAN;
    }
    if (!restored_some && !args_switch(args, "recover"))
        say("there is no journal, but the source has delays in it");
    for (guint i = 0; i < traces->len; i++) {
        const Trace *trace = &g_array_index(traces, Trace, i);
        g_autofree char *path = text_clean(trace->path, PATH_MAX);
        if (trace->line)
            printf("%s:%u: %s\n", path, trace->line, trace->text);
        else
            printf("%s: %s\n", path, trace->text);
    }
    if (!args_switch(args, "yes") && !confirm("Remove these delays, and keep all else?")) {
        say("left them in; 'jostle restore --recover --yes' removes them");
        return EXIT_FOUND;
    }
    interrupt_catch();
    if (!traces_remove(project, traces, error))
        return EXIT_ERROR;
    printf("Removed %u trace%s.\n", traces->len, plural(traces->len));
    return EXIT_CLEAN;
}

static void list_paths(const char *what, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = text_clean(paths->pdata[i], PATH_MAX);
        printf("%s: %s\n", path, what);
    }
}

static int run(const Args *args, GError **error)
{
    if (*args->operands || args->command) {
        fail_usage(error, "restore takes no arguments; name a folder with --dir");
        return EXIT_ERROR;
    }
    const char *project = args_text(args, "dir") ?: ".";
    if (!journal_exists(project))
        return recover(project, args, FALSE, error);

    g_autoptr(GPtrArray) edited = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    Restored restored = {0, edited, missing};
    if (!journal_restore(project, &restored, error))
        return EXIT_ERROR;
    list_paths("kept your edits", edited);
    list_paths("moved or deleted meanwhile", missing);
    printf("Restored %u file%s.\n", restored.files, plural(restored.files));
    gboolean may_be_more = args_switch(args, "recover") || missing->len > 0;
    return may_be_more ? recover(project, args, TRUE, error) : EXIT_CLEAN;
}

const Command restore_command = {
    .name = "restore",
    .usage = "[flags]",
    .summary = "Take injected delays out again",
    .description =
        "Puts each file back byte for byte, and keeps the edits that you made meanwhile.\n"
        "Without a journal, or with --recover, it searches the source for delays, lists\n"
        "them by file and line, and asks before it removes them.",
    .examples = "jostle restore\n"
                "jostle restore --recover --yes\n",
    .flags = {flags},
    .run = run,
};
