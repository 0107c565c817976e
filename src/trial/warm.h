#pragma once

#include "system/process.h"
#include "trial/output.h"

/* A runner that has started up, and forks a trial on request.
 *
 * It listens on a SOCK_SEQPACKET socket. A request is one message on a new connection:
 * {"env": {NAME: VALUE or null}}, the changes to its environment, with descriptors for the output
 * and then for each namespace to join, in order. The fork leads a new process group and sends its
 * process id; when the tests are over it sends its exit code. Both are in decimal. */
typedef struct WarmServer WarmServer;

/* `launch` is the runner's, as prepared for a trial. Returns without waiting for it. */
WarmServer *warm_server_start(Launch *launch, GError **error);
void warm_server_free(WarmServer *server);

/* Returns FALSE if the fork gave no account of itself. A fresh process must then decide. */
gboolean warm_server_run(WarmServer *server, const Launch *launch, OutputLog *log,
                         gint64 deadline_us, ProcessEnd *end);
