/* Notes the hosts that tests try to reach and the ports that they find taken. Offline, it refuses
 * every host but this machine before any packet leaves. */

#include "hook.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <nss.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

/* Fails unless it is an Internet address. Java and .NET write IPv4 addresses in IPv6 form. */
static bool read_address(const struct sockaddr *given, socklen_t length, Address *address)
{
    *address = (Address){.v6 = {0}};
    if (!given || length < sizeof address->v4)
        return false;
    memcpy(address, given, length < sizeof *address ? length : sizeof *address);
    if (address->any.sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address->v6.sin6_addr)) {
        address->v4.sin_addr.s_addr = address->v6.sin6_addr.s6_addr32[3];
        address->v4.sin_family = AF_INET;
    }
    return address->any.sa_family == AF_INET || address->any.sa_family == AF_INET6;
}

HOOK(int, bind, int fd, __CONST_SOCKADDR_ARG given, socklen_t length)
{
    int result = REAL(bind)(fd, given, length);
    Address address;
    if (result < 0 && errno == EADDRINUSE && read_address(given.__sockaddr__, length, &address)) {
        char port[8];
        snprintf(port, sizeof port, "%u", ntohs(address.v4.sin_port));
        log_event(EVENT_PORT, getpid(), port);
    }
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

static bool is_refused(const struct sockaddr *given, socklen_t length);

HOOK(int, connect, int fd, __CONST_SOCKADDR_ARG given, socklen_t length)
{
    return is_refused(given.__sockaddr__, length) ? -1 : REAL(connect)(fd, given, length);
}

/* The route to one of this machine's addresses starts at that same address. Connecting a datagram
 * socket looks the route up and sends nothing. */
static bool is_own(const Address *address)
{
    Address source = {.v6 = {0}};
    socklen_t length = sizeof source;
    int probe = socket(address->any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    bool routed = REAL(connect)(probe, &address->any, sizeof *address) == 0 &&
                  getsockname(probe, &source.any, &length) == 0;
    close(probe);
    if (address->any.sa_family == AF_INET6)
        return routed && IN6_ARE_ADDR_EQUAL(&source.v6.sin6_addr, &address->v6.sin6_addr);
    return routed && source.v4.sin_addr.s_addr == address->v4.sin_addr.s_addr;
}

/* A loop that retries or streams adds one line to the log. */
static void log_host(const char *host, const char *port)
{
    static _Atomic uint64_t last;
    char text[300];
    bool bracket = port && strchr(host, ':');
    snprintf(text, sizeof text, "%s%.255s%s%s%.16s", bracket ? "[" : "", host, bracket ? "]" : "",
             port ? ":" : "", port ? port : "");
    uint64_t hash = hash_text(getpid(), text);
    if (atomic_exchange(&last, hash) != hash)
        log_event(EVENT_ADDRESS, getpid(), text);
}

static bool note_if_remote(const struct sockaddr *given, socklen_t length)
{
    KEEP_ERRNO;
    Address address;
    if (!read_address(given, length, &address) || is_loopback(&address) || is_own(&address))
        return false;
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    if (getnameinfo(&address.any, sizeof address, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) == 0)
        log_host(host, port);
    return true;
}

static bool is_refused(const struct sockaddr *given, socklen_t length)
{
    if (!note_if_remote(given, length) || !settings()->offline)
        return false;
    errno = ENETUNREACH;
    return true;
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
        log_host(host, NULL);
    return failure;
}
