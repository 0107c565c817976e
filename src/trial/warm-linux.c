#include "trial/warm.h"

#include "runners/runner.h"
#include "system/interrupt.h"
#include "system/json.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct WarmServer {
    Process *process;
    GStrv env;
    struct sockaddr_un address;
};

WarmServer *warm_server_start(Launch *launch, GError **error)
{
    g_autofree char *path = launch_scratch_path(launch, "server");
    g_auto(GStrv) env = g_strdupv(launch->env);
    launch_setenv(launch, WARM_SOCKET_VARIABLE, path);
    Process *process = process_start(launch, NULL, 0, error);
    if (!process)
        return NULL;
    WarmServer *server = g_new(WarmServer, 1);
    *server = (WarmServer){process, g_steal_pointer(&env), {.sun_family = AF_UNIX}};
    g_strlcpy(server->address.sun_path, path, sizeof server->address.sun_path);
    return server;
}

void warm_server_free(WarmServer *server)
{
    process_free(server->process);
    g_strfreev(server->env);
    g_free(server);
}

static int connect_when_ready(const WarmServer *server, gint64 deadline_us)
{
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    while (connect(fd, (const struct sockaddr *)&server->address, sizeof server->address) != 0) {
        if (process_ends_within(server->process, 2) || interrupt_signal() ||
            g_get_monotonic_time() > deadline_us) {
            close(fd);
            return -1;
        }
    }
    return fd;
}

/* Only the changes, since a wrapper such as tox has had its say on the rest. */
static GString *request_for(const WarmServer *server, const Launch *launch)
{
    json_t *changes = json_object();
    for (int added = 0; added < 2; added++) {
        GStrv other = added ? server->env : launch->env;
        for (char **entry = added ? launch->env : server->env; *entry; entry++) {
            if (g_strv_contains((const char *const *)other, *entry))
                continue;
            g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
            json_object_set_new(changes, name, json_text(g_environ_getenv(launch->env, name)));
        }
    }
    g_autoptr(json_t) request = json_pack("{so}", "env", changes);
    GString *text = g_string_new(NULL);
    json_append(text, request, FALSE);
    return text;
}

static gboolean send_request(int connection, const GString *request, const Launch *launch,
                             int output)
{
    int fds[1 + NAMESPACE_COUNT] = {output};
    gsize count = 1;
    for (int i = 0; i < NAMESPACE_COUNT; i++)
        if (launch->namespaces[i] >= 0)
            fds[count++] = launch->namespaces[i];

    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fds)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){request->str, request->len},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = CMSG_SPACE(count * sizeof(int))};
    struct cmsghdr *header = (struct cmsghdr *)control;
    header->cmsg_len = CMSG_LEN(count * sizeof(int));
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), fds, count * sizeof(int));
    return sendmsg(connection, &message, MSG_NOSIGNAL) > 0;
}

/* -1 if the other side hung up, or time ran out. */
static int await_number(int connection, OutputLog *log, gint64 deadline_us)
{
    char text[32] = "";
    if (!output_log_pump(log, connection, deadline_us) ||
        recv(connection, text, sizeof text - 1, 0) <= 0)
        return -1;
    return (int)g_ascii_strtoll(text, NULL, 10);
}

gboolean warm_server_run(WarmServer *server, const Launch *launch, OutputLog *log,
                         gint64 deadline_us, ProcessEnd *end)
{
    int connection = connect_when_ready(server, deadline_us);
    if (connection < 0)
        return FALSE;
    gint64 started_us = g_get_monotonic_time();
    g_autoptr(GString) request = request_for(server, launch);
    pid_t fork = send_request(connection, request, launch, output_log_fd(log))
                     ? await_number(connection, log, deadline_us)
                     : -1;
    int code = fork > 1 ? await_number(connection, log, deadline_us) : -1;
    /* What escapes the group ends with the server, whose keeper adopts it. */
    if (fork > 1)
        kill(-fork, SIGKILL);
    close(connection);
    *end = (ProcessEnd){code, .duration_ms = (double)(g_get_monotonic_time() - started_us) / 1000};
    return code >= 0;
}
