#include "browser/chromium.h"

#include "system/error.h"
#include "system/files.h"
#include "system/process.h"
#include "system/text.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#define START_PATIENCE_US (60 * G_USEC_PER_SEC)
#define LOG_TAIL_BYTES 1000

struct Chromium {
    char *folder;
    Process *process;
    DevTools *devtools;
};

/* The shells come first: a fresh context costs them a quarter of the CPU time. */
static const char *const shells[] = {"chromium-headless-shell", "chrome-headless-shell",
                                     "headless_shell", NULL};
static const char *const browsers[] = {"chromium",
                                       "chromium-browser",
                                       "google-chrome-stable",
                                       "google-chrome",
                                       "chrome",
                                       "microsoft-edge",
                                       NULL};

static const char *const flags[] = {
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--password-store=basic",
    "--mute-audio",
    "--window-size=1280,800",
    /* No traffic but the pages' own. */
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-field-trial-config",
    "--no-pings",
    ("--disable-features=AutofillServerCommunication,MediaRouter,NetworkTimeServiceQuerying,"
     "OptimizationHints,Translate,PaintHolding,BackForwardCache,HttpsUpgrades,RenderDocument"),
    /* A page behaves the same whether or not its window is in front. */
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    /* Input is never dropped or spread over time. */
    "--allow-pre-commit-input",
    "--disable-smooth-scrolling",
    "--disable-popup-blocking",
    /* Containers give /dev/shm too little room. */
    "--disable-dev-shm-usage",
};

static char *first_on_path(const char *const *names)
{
    char *path = NULL;
    for (; *names && !path; names++)
        path = g_find_program_in_path(*names);
    return path;
}

static char *find_program(const char *program, gboolean headless, GError **error)
{
    char *path = program    ? g_find_program_in_path(program)
                 : headless ? first_on_path(shells)
                            : NULL;
    if (!path && !program)
        path = first_on_path(browsers);
    if (!path && program)
        fail_usage(error, "--browser: '%s' is not a program that can be run", program);
    else if (!path)
        fail_unusable(error,
                      "found no Chromium or Chrome%s on PATH; install one, as with `apt-get "
                      "install %s`, or name one with --browser",
                      headless ? "" : " that has a window",
                      headless ? "chromium-headless-shell" : "chromium");
    return path;
}

static Launch *plan_launch(char *program, gboolean headless, const char *folder)
{
    Launch *launch = launch_new((char *[]){program, NULL}, NULL, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(flags); i++)
        launch_add_arg(launch, flags[i]);
    g_autofree char *profile = g_strconcat("--user-data-dir=", folder, "/profile", NULL);
    launch_add_arg(launch, profile);
    if (headless) {
        launch_add_arg(launch, "--headless");
        launch_add_arg(launch, "--disable-gpu");
        /* Without a display, Chromium says that it has no mouse, and hover styles are off. */
        launch_add_arg(launch, "--blink-settings=primaryHoverType=2,availableHoverTypes=2,"
                               "primaryPointerType=4,availablePointerTypes=4");
    }
    /* Chromium refuses to use its sandbox as root. */
    if (geteuid() == 0)
        launch_add_arg(launch, "--no-sandbox");
    launch_setenv(launch, "TMPDIR", folder);
    return launch;
}

static gboolean greet(Chromium *chromium)
{
    g_autoptr(Inbox) inbox = inbox_new(chromium->devtools);
    inbox_send(inbox, NULL, "Target.setAutoAttach",
               json_pack("{sb sb sb s[{ss}]}", "autoAttach", TRUE, "waitForDebuggerOnStart", TRUE,
                         "flatten", TRUE, "filter", "type", "page"));
    g_autoptr(json_t) reply = inbox_next(inbox, g_get_monotonic_time() + START_PATIENCE_US);
    return json_object_get(reply, "result") != NULL;
}

static gboolean fail_to_start(const char *program, const char *log, GError **error)
{
    g_autofree char *said = NULL;
    gsize length = 0;
    g_file_get_contents(log, &said, &length, NULL);
    g_autofree char *tail =
        text_clean(said ? said + length - MIN(length, LOG_TAIL_BYTES) : "", LOG_TAIL_BYTES);
    return fail_unusable(error,
                         "'%s' did not start as a Chromium browser; name another with "
                         "--browser%s%s",
                         program, *tail ? ". It said:\n" : "", g_strchomp(tail));
}

static gboolean spawn(Chromium *chromium, const Launch *launch, GError **error)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return fail_errno(error, "cannot start the browser");
    g_autofree char *log_path = g_build_filename(chromium->folder, "output.log", NULL);
    int log = open(log_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    int fds[] = {-1, log, log, pair[1], pair[1]};
    chromium->process = process_start(launch, fds, G_N_ELEMENTS(fds), error);
    close(log);
    close(pair[1]);
    chromium->devtools = devtools_new(pair[0]);
    return chromium->process &&
           (greet(chromium) || fail_to_start(launch->argv[0], log_path, error));
}

Chromium *chromium_start(const char *program, gboolean headless, GError **error)
{
    g_autofree char *path = find_program(program, headless, error);
    if (!path)
        return NULL;
    g_autoptr(Chromium) chromium = g_atomic_rc_box_new0(Chromium);
    chromium->folder = g_dir_make_tmp("jostle-XXXXXX", error);
    if (!chromium->folder)
        return NULL;
    g_autoptr(Launch) launch = plan_launch(path, headless, chromium->folder);
    return spawn(chromium, launch, error) ? g_steal_pointer(&chromium) : NULL;
}

Chromium *chromium_ref(Chromium *chromium)
{
    return g_atomic_rc_box_acquire(chromium);
}

static void chromium_clear(gpointer data)
{
    Chromium *chromium = data;
    g_clear_pointer(&chromium->process, process_free);
    g_clear_pointer(&chromium->devtools, devtools_free);
    if (chromium->folder)
        tree_remove(chromium->folder);
    g_free(chromium->folder);
}

void chromium_unref(Chromium *chromium)
{
    g_atomic_rc_box_release_full(chromium, chromium_clear);
}

DevTools *chromium_devtools(const Chromium *chromium)
{
    return chromium->devtools;
}
