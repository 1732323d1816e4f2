#include "protocol/socket.h"

#include "protocol/variables.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* One byte, and room for one descriptor. */
struct offer {
	struct msghdr header;
	struct iovec part;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
	char byte;
};

static void
offer_init(struct offer *offer)
{
	*offer = (struct offer){
		.header = { .msg_iov = &offer->part,
			    .msg_iovlen = 1,
			    .msg_control = offer->control,
			    .msg_controllen = CMSG_LEN(sizeof(int)) },
		.part = { &offer->byte, 1 },
	};
}

int
gputop_socket_default_path(char path[GPUTOP_SOCKET_PATH_BYTES])
{
	const char *runtime = getenv("XDG_RUNTIME_DIR");
	int length;

	if (runtime && *runtime == '/')
		length = snprintf(path, GPUTOP_SOCKET_PATH_BYTES, "%s/gputop/socket", runtime);
	else
		length = snprintf(path, GPUTOP_SOCKET_PATH_BYTES, GPUTOP_TMP_SOCKET_FORMAT,
				  geteuid());
	return length < GPUTOP_SOCKET_PATH_BYTES ? 0 : -ENAMETOOLONG;
}

int
gputop_socket_path(char path[GPUTOP_SOCKET_PATH_BYTES])
{
	const char *chosen = getenv(GPUTOP_ENV_SOCKET);

	if (!chosen || !*chosen)
		return gputop_socket_default_path(path);
	if (strlen(chosen) >= GPUTOP_SOCKET_PATH_BYTES)
		return -ENAMETOOLONG;
	memcpy(path, chosen, strlen(chosen) + 1);
	return 0;
}

static int
open_socket(const char *path, struct sockaddr_un *address)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	if (strlen(path) >= sizeof(address->sun_path))
		return -ENAMETOOLONG;
	memcpy(address->sun_path, path, strlen(path));

	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	return fd < 0 ? -errno : fd;
}

static int
close_after_error(int fd)
{
	int error = -errno;

	close(fd);
	return error;
}

int
gputop_socket_connect(const char *path)
{
	struct sockaddr_un address;
	int fd = open_socket(path, &address);

	if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		return close_after_error(fd);
	return fd;
}

int
gputop_socket_peer(int connection, struct ucred *peer)
{
	socklen_t size = sizeof(*peer);

	return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, peer, &size) < 0 ? -errno : 0;
}

int
gputop_socket_send(const char *path, int fd)
{
	int connection = gputop_socket_connect(path);
	struct offer offer;
	struct ucred peer;

	if (connection < 0)
		return connection;
	if (gputop_socket_peer(connection, &peer) < 0 || (peer.uid != geteuid() && peer.uid != 0)) {
		close(connection);
		return -EPERM;
	}

	offer_init(&offer);
	struct cmsghdr rights = { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(offer.control, &rights, sizeof(rights));
	memcpy(offer.control + CMSG_LEN(0), &fd, sizeof(fd));
	if (sendmsg(connection, &offer.header, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
		return close_after_error(connection);
	close(connection);
	return 0;
}

int
gputop_socket_listen(const char *path)
{
	struct sockaddr_un address;
	int fd = open_socket(path, &address);

	if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ||
			listen(fd, SOMAXCONN) < 0))
		return close_after_error(fd);
	return fd;
}

int
gputop_socket_receive(int connection)
{
	struct offer offer;
	int fd;

	/* The kernel closes any descriptors beyond the one that there is room for. */
	offer_init(&offer);
	if (recvmsg(connection, &offer.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0)
		return -errno;

	const struct cmsghdr *rights = CMSG_FIRSTHDR(&offer.header);
	if (!rights || rights->cmsg_level != SOL_SOCKET || rights->cmsg_type != SCM_RIGHTS ||
	    rights->cmsg_len != CMSG_LEN(sizeof(fd)))
		return -EPROTO;
	memcpy(&fd, CMSG_DATA(rights), sizeof(fd));
	return fd;
}
