/* Notes what tests serve, call and find taken. Offline, it refuses every host but this machine
 * before any packet leaves. */

#include "hook.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <nss.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define NAME_SIZE 128

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
} Address;

/* Java and .NET write IPv4 addresses in IPv6 form. */
static Address read_address(const struct sockaddr *given, socklen_t length)
{
    Address address = {.local = {0}};
    if (given)
        memcpy(&address, given, length < sizeof address ? length : sizeof address);
    if (address.any.sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address.v6.sin6_addr)) {
        address.v4.sin_addr.s_addr = address.v6.sin6_addr.s6_addr32[3];
        address.v4.sin_family = AF_INET;
    }
    return address;
}

static bool is_internet(const Address *address)
{
    return address->any.sa_family == AF_INET || address->any.sa_family == AF_INET6;
}

static bool is_remote(const Address *address);

/* A loop that retries or streams adds one line to the log. */
static void log_once(PreloadEvent event, const char *text)
{
    static _Atomic uint64_t last[2];
    uint64_t hash = hash_text((uint64_t)getpid() << 8 | event, text);
    if (atomic_exchange(&last[event == EVENT_ADDRESS], hash) != hash)
        log_event(event, getpid(), text);
}

/* On this machine, a port's number or a socket's path is name enough. */
static void log_address(PreloadEvent event, const Address *address)
{
    KEEP_ERRNO;
    char name[NAME_SIZE];
    char host[INET6_ADDRSTRLEN];
    unsigned port = ntohs(address->v4.sin_port);
    const char *path = address->local.sun_path;
    if (address->any.sa_family == AF_UNIX) /* an abstract name starts with a zero */
        snprintf(name, sizeof name, "%.107s", path + !*path);
    else if (!is_internet(address))
        return;
    else if (!is_remote(address))
        snprintf(name, sizeof name, "%u", port);
    else if (address->any.sa_family == AF_INET)
        snprintf(name, sizeof name, "%s:%u",
                 inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host), port);
    else
        snprintf(name, sizeof name, "[%s]:%u",
                 inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host), port);
    log_once(event, name);
}

/* One end of a socket, or an empty address. */
static Address end_of(int fd, __typeof__(getsockname) *get_name)
{
    KEEP_ERRNO;
    Address address;
    socklen_t length = sizeof address;
    bool known = get_name(fd, &address.any, &length) == 0;
    return read_address(known ? &address.any : NULL, length);
}

HOOK(int, bind, int fd, __CONST_SOCKADDR_ARG given, socklen_t length)
{
    int result = REAL(bind)(fd, given, length);
    Address address =
        read_address(result < 0 && errno == EADDRINUSE ? given.__sockaddr__ : NULL, length);
    if (is_internet(&address))
        log_address(EVENT_PORT, &address);
    return result;
}

HOOK(int, listen, int fd, int backlog)
{
    int result = REAL(listen)(fd, backlog);
    Address address = end_of(fd, getsockname);
    if (result == 0)
        log_address(EVENT_LISTENING, &address);
    return result;
}

static bool is_refused(const struct sockaddr *given, socklen_t length)
{
    Address address = read_address(given, length);
    if (!is_remote(&address))
        return false;
    log_address(EVENT_ADDRESS, &address);
    if (settings()->offline)
        errno = ENETUNREACH;
    return settings()->offline;
}

/* A call within this machine is answered or refused at once, even if the socket does not block. */
static void log_call(int fd, const Address *called)
{
    KEEP_ERRNO;
    int type = 0;
    getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    Address peer = is_remote(called) ? *called : end_of(fd, getpeername);
    if (type == SOCK_STREAM)
        log_address(EVENT_CONNECTED, &peer);
}

HOOK(int, connect, int fd, __CONST_SOCKADDR_ARG given, socklen_t length)
{
    if (is_refused(given.__sockaddr__, length))
        return -1;
    int result = REAL(connect)(fd, given, length);
    Address called = read_address(given.__sockaddr__, length);
    if (result == 0 || errno == EINPROGRESS)
        log_call(fd, &called);
    return result;
}

static bool is_loopback(const Address *address)
{
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr) ||
               IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
    in_addr_t host = ntohl(address->v4.sin_addr.s_addr);
    return host >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET || host == INADDR_ANY;
}

/* The route to one of this machine's addresses starts at that same address. Connecting a datagram
 * socket looks the route up and sends nothing. */
static bool is_own(const Address *address)
{
    KEEP_ERRNO;
    int probe = socket(address->any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    bool routed = REAL(connect)(probe, &address->any, sizeof *address) == 0;
    Address source = end_of(probe, getsockname);
    close(probe);
    if (address->any.sa_family == AF_INET6)
        return routed && IN6_ARE_ADDR_EQUAL(&source.v6.sin6_addr, &address->v6.sin6_addr);
    return routed && source.v4.sin_addr.s_addr == address->v4.sin_addr.s_addr;
}

static bool is_remote(const Address *address)
{
    return is_internet(address) && !is_loopback(address) && !is_own(address);
}

static bool is_message_refused(const struct msghdr *message)
{
    return message && is_refused(message->msg_name, message->msg_namelen);
}

HOOK(ssize_t, sendto, int fd, const void *data, size_t size, int flags, __CONST_SOCKADDR_ARG given,
     socklen_t length)
{
    if (is_refused(given.__sockaddr__, length))
        return -1;
    return REAL(sendto)(fd, data, size, flags, given, length);
}

HOOK(ssize_t, sendmsg, int fd, const struct msghdr *message, int flags)
{
    return is_message_refused(message) ? -1 : REAL(sendmsg)(fd, message, flags);
}

HOOK(int, sendmmsg, int fd, struct mmsghdr *messages, unsigned count, int flags)
{
    unsigned allowed = 0;
    while (messages && allowed < count && !is_message_refused(&messages[allowed].msg_hdr))
        allowed++;
    if (messages && count > 0 && allowed == 0)
        return -1;
    return REAL(sendmmsg)(fd, messages, messages ? allowed : count, flags);
}

/* libc's resolver has sockets that no hook sees, so it is told to ask no name server. */
__attribute__((constructor)) static void resolve_names_locally(void)
{
    if (settings()->offline)
        __nss_configure_lookup("hosts", "files myhostname");
}

HOOK(int, getaddrinfo, const char *host, const char *service, const struct addrinfo *hints,
     struct addrinfo **found)
{
    int failure = REAL(getaddrinfo)(host, service, hints, found);
    bool looked_up = host && *host && !(hints && hints->ai_flags & AI_NUMERICHOST);
    if (looked_up && (failure == EAI_NONAME || failure == EAI_AGAIN))
        log_once(EVENT_ADDRESS, host);
    return failure;
}
