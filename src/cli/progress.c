#include "cli/progress.h"

#include "cli/output.h"
#include "system/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define REDRAW_US 200000
/* Often enough that CI does not take a long hunt for a hang. */
#define PLAIN_LINE_US (30 * G_USEC_PER_SEC)

struct Progress {
    GMutex lock;
    GCond closing;
    GThread *ticker;
    gboolean live, closed;
    char *phase; /* NULL while paused */
    guint done, total;
    gint64 started_us;
};

static char *describe(const Progress *progress)
{
    double elapsed_ms = (double)(g_get_monotonic_time() - progress->started_us) / 1000;
    if (progress->total > progress->done && progress->done > 0) {
        g_autofree char *left =
            duration_format(elapsed_ms / progress->done * (progress->total - progress->done));
        return g_strdup_printf("[%u/%u, about %s left] %s", progress->done, progress->total, left,
                               progress->phase);
    }
    g_autofree char *elapsed = duration_format(elapsed_ms);
    return g_strdup_printf("[%u trial%s, %s] %s", progress->done, plural(progress->done), elapsed,
                           progress->phase);
}

static void erase(const Progress *progress)
{
    if (progress->live)
        fputs("\r\033[K", stderr);
}

static void draw(const Progress *progress)
{
    if (!progress->phase)
        return;
    g_autofree char *line = describe(progress);
    if (!progress->live) {
        say("%s", line);
        return;
    }
    /* A line that wraps cannot be erased. */
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    glong width = size.ws_col > 1 ? size.ws_col - 1 : 79;
    g_autofree char *fitting = g_utf8_substring(line, 0, MIN(width, g_utf8_strlen(line, -1)));
    fprintf(stderr, "\r%s\033[K", fitting);
}

static gpointer tick(gpointer data)
{
    Progress *progress = data;
    g_mutex_lock(&progress->lock);
    while (!progress->closed) {
        gint64 next = g_get_monotonic_time() + (progress->live ? REDRAW_US : PLAIN_LINE_US);
        if (!g_cond_wait_until(&progress->closing, &progress->lock, next))
            draw(progress);
    }
    g_mutex_unlock(&progress->lock);
    return NULL;
}

static void on_notice(gpointer data, const char *line)
{
    Progress *progress = data;
    g_mutex_lock(&progress->lock);
    erase(progress);
    say("%s", line);
    g_mutex_unlock(&progress->lock);
}

static void on_phase(gpointer data, const char *what, guint trials)
{
    Progress *progress = data;
    g_mutex_lock(&progress->lock);
    g_free(progress->phase);
    progress->phase = what ? g_strdelimit(text_clean(what, 300), "\n\t", ' ') : NULL;
    progress->done = 0;
    progress->total = trials;
    progress->started_us = g_get_monotonic_time();
    if (!what)
        erase(progress);
    else if (progress->live)
        draw(progress);
    else if (trials)
        say("%s (%u trial%s)", progress->phase, trials, plural(trials));
    else
        say("%s", progress->phase);
    g_mutex_unlock(&progress->lock);
}

static void on_trial_done(gpointer data)
{
    Progress *progress = data;
    g_mutex_lock(&progress->lock);
    progress->done++;
    g_mutex_unlock(&progress->lock);
}

Progress *progress_new(void)
{
    Progress *progress = g_new0(Progress, 1);
    g_mutex_init(&progress->lock);
    g_cond_init(&progress->closing);
    progress->live =
        isatty(STDERR_FILENO) && !g_getenv("CI") && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    progress->ticker = g_thread_new("progress", tick, progress);
    return progress;
}

Observer progress_observer(Progress *progress)
{
    return (Observer){on_notice, on_phase, on_trial_done, progress};
}

void progress_pause(Progress *progress)
{
    on_phase(progress, NULL, 0);
}

void progress_free(Progress *progress)
{
    progress_pause(progress);
    g_mutex_lock(&progress->lock);
    progress->closed = TRUE;
    g_cond_signal(&progress->closing);
    g_mutex_unlock(&progress->lock);
    g_thread_join(progress->ticker);
    g_cond_clear(&progress->closing);
    g_mutex_clear(&progress->lock);
    g_free(progress);
}
