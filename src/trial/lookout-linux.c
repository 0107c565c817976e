#include "trial/lookout.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MAX_SOCKETS 200
#define WAITING_SECONDS 10

struct Lookout {
    const Stage *stage;
    GPtrArray *sockets;
    GArray *decoy_fds;
    Reach reach;
    guint64 refusals;
    gint64 refused_since_us;
    guint checks_with_refusals;
};

/* The C library and the desktop call these on their own, and they keep no state of a test's. */
static gboolean is_system_socket(const char *path)
{
    return g_regex_match_simple("/(systemd|dbus|nscd|udev|sss|avahi-daemon|samba|\\.X11-unix)/|"
                                "/(bus|log|wayland-\\d+)$",
                                path, G_REGEX_RAW, 0);
}

static GPtrArray *find_listening_sockets(void)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *table = NULL;
    if (!g_file_get_contents("/proc/self/net/unix", &table, NULL, NULL))
        return paths;
    g_auto(GStrv) lines = g_strsplit(table, "\n", -1);
    for (char **line = lines; *line && paths->len < MAX_SOCKETS; line++) {
        const char *path = strstr(*line, " /");
        gboolean listening_stream = strstr(*line, " 00010000 0001 ") != NULL;
        char *real =
            path && listening_stream && !is_system_socket(path) ? realpath(path + 1, NULL) : NULL;
        if (real)
            g_ptr_array_add(paths, real);
    }
    return paths;
}

/* A decoy never listens, so a caller is refused at once. But the call updates its access time. */
static int make_decoy(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) == 0) {
        chmod(path, 0777);
        utimensat(AT_FDCWD, path, (struct timespec[]){{0}, {0, UTIME_NOW}}, 0);
    }
    return fd;
}

Lookout *lookout_new(const Stage *stage)
{
    Lookout *lookout = g_new0(Lookout, 1);
    lookout->stage = stage;
    lookout->sockets = find_listening_sockets();
    lookout->decoy_fds = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < lookout->sockets->len; i++) {
        g_autofree char *path = stage_layer_path(stage, "decoys", i);
        int fd = make_decoy(path);
        g_array_append_val(lookout->decoy_fds, fd);
    }
    return lookout;
}

void lookout_free(Lookout *lookout)
{
    for (guint i = 0; i < lookout->decoy_fds->len; i++)
        close(g_array_index(lookout->decoy_fds, int, i));
    g_array_unref(lookout->decoy_fds);
    g_ptr_array_unref(lookout->sockets);
    g_free(lookout);
}

GPtrArray *lookout_sockets(const Lookout *lookout)
{
    return lookout->sockets;
}

static guint64 network_count(const View *view, const char *protocol, const char *counter)
{
    gboolean six = g_str_has_suffix(protocol, "6");
    char text[16384] = "";
    if (pread(view->counter_fds[six], text, sizeof text - 1, 0) <= 0)
        return 0;
    /* IPv6 has a line per counter. The others have a line of names, then one of numbers. */
    g_autofree char *label = g_strconcat(protocol, six ? counter : ": ", NULL);
    const char *line = strstr(text, label);
    if (!line || six)
        return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) : 0;
    g_auto(GStrv) lines = g_strsplit(line, "\n", 3);
    g_auto(GStrv) names = g_strsplit(lines[0], " ", -1);
    g_auto(GStrv) numbers = g_strsplit(lines[1] ? lines[1] : "", " ", -1);
    for (guint i = 0; names[i] && numbers[i]; i++)
        if (g_str_equal(names[i], counter))
            return g_ascii_strtoull(numbers[i], NULL, 10);
    return 0;
}

static void check_refusals(Lookout *lookout, const View *view)
{
    guint64 refusals = network_count(view, "Tcp", "AttemptFails");
    if (refusals <= lookout->refusals)
        return;
    gint64 now = g_get_monotonic_time();
    if (!lookout->reach.refused)
        lookout->refused_since_us = now;
    lookout->refusals = refusals;
    lookout->reach.refused = TRUE;
    lookout->reach.waiting = ++lookout->checks_with_refusals >= 5 &&
                             now - lookout->refused_since_us > WAITING_SECONDS * G_USEC_PER_SEC &&
                             network_count(view, "Tcp", "PassiveOpens") == 0;
}

const Reach *lookout_check(Lookout *lookout, const View *view)
{
    for (guint i = 0; i < lookout->sockets->len; i++) {
        g_autofree char *path = stage_layer_path(lookout->stage, "decoys", i);
        struct stat status;
        if (stat(path, &status) == 0 && status.st_atime != 0)
            lookout->reach.socket = lookout->sockets->pdata[i];
    }
    /* A datagram to a closed port is how a call to the host's own name server looks. */
    lookout->reach.outside |= network_count(view, "Ip", "OutNoRoutes") ||
                              network_count(view, "Ip6", "OutNoRoutes") ||
                              network_count(view, "Udp", "NoPorts");
    check_refusals(lookout, view);
    return &lookout->reach;
}
