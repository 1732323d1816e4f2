#include "web/http/listener.h"

#include "util/clock.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#define BACKLOG 128

static in_port_t *
port_of(struct sockaddr *address)
{
	return address->sa_family == AF_INET ? &((struct sockaddr_in *)address)->sin_port
					     : &((struct sockaddr_in6 *)address)->sin6_port;
}

static void
classify(struct gputop_listener *listener, const struct sockaddr *address)
{
	if (address->sa_family == AF_INET) {
		in_addr_t host = ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr);

		listener->loopback &= host >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
		listener->wildcard |= host == INADDR_ANY;
	} else {
		const struct in6_addr *host = &((const struct sockaddr_in6 *)address)->sin6_addr;

		listener->loopback &= IN6_IS_ADDR_LOOPBACK(host);
		listener->wildcard |= IN6_IS_ADDR_UNSPECIFIED(host);
	}
}

static int
listen_on(struct gputop_listener *listener, struct addrinfo *info)
{
	const int on = 1;
	int fd = socket(info->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	*port_of(info->ai_addr) = htons(listener->port);
	if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) < 0 ||
	    bind(fd, info->ai_addr, info->ai_addrlen) < 0 || listen(fd, BACKLOG) < 0 ||
	    getsockname(fd, info->ai_addr, &info->ai_addrlen) < 0) {
		int result = -errno;

		close(fd);
		return result;
	}
	listener->port = ntohs(*port_of(info->ai_addr));
	listener->fds[listener->count++] = fd;
	classify(listener, info->ai_addr);
	return 0;
}

/* A name can list an address twice, as /etc/hosts often does. */
static bool
is_repeat(const struct addrinfo *list, struct addrinfo *info, uint16_t port)
{
	*port_of(info->ai_addr) = htons(port);
	for (; list != info; list = list->ai_next) {
		if (list->ai_addrlen == info->ai_addrlen &&
		    memcmp(list->ai_addr, info->ai_addr, info->ai_addrlen) == 0)
			return true;
	}
	return false;
}

static int
listen_on_each(struct gputop_listener *listener, struct addrinfo *list)
{
	int result = -EADDRNOTAVAIL;

	for (struct addrinfo *info = list; info && listener->count < GPUTOP_COUNT(listener->fds);
	     info = info->ai_next) {
		if (is_repeat(list, info, listener->port))
			continue;
		result = listen_on(listener, info);
		/* These two mean that the machine lacks that version of IP. */
		if (result < 0 && result != -EAFNOSUPPORT && result != -EADDRNOTAVAIL)
			return result;
	}
	return listener->count ? 0 : result;
}

int
gputop_listener_open(struct gputop_listener *listener, const char *address, uint16_t port,
		     struct gputop_error *error)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	const char *name = address ? address : "localhost";
	struct addrinfo *list;
	int result = getaddrinfo(address, "0", &hints, &list);

	*listener = (struct gputop_listener){ .port = port, .loopback = true };
	if (result != 0)
		return gputop_fail(error, -EINVAL, "cannot listen on '%s': %s", name,
				   gai_strerror(result));
	result = listen_on_each(listener, list);
	freeaddrinfo(list);
	if (result == 0)
		return 0;
	gputop_listener_close(listener);
	if (result == -EADDRINUSE)
		return gputop_fail(error, result,
				   "port %u is already in use on %s; choose another with --port",
				   listener->port, name);
	return gputop_fail(error, result, "cannot listen on '%s', port %u: %s", name, port,
			   strerror(-result));
}

void
gputop_listener_close(struct gputop_listener *listener)
{
	while (listener->count)
		close(listener->fds[--listener->count]);
}
