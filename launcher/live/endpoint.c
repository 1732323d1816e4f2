#include "launcher/live/endpoint.h"

#include "launcher/program/user.h"
#include "protocol/variables.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int
make_own_folder(const char *path, struct gputop_error *error)
{
	char copy[GPUTOP_SOCKET_PATH_BYTES];
	const char *folder = dirname(memcpy(copy, path, sizeof(copy)));
	struct stat status;

	if ((mkdir(folder, 0700) < 0 && errno != EEXIST) || lstat(folder, &status) < 0)
		return gputop_fail(error, -errno, "cannot make the folder %s: %s", folder,
				   strerror(errno));
	if (!S_ISDIR(status.st_mode) || status.st_uid != gputop_user()->uid || status.st_mode & 077)
		return gputop_fail(
			error, -EPERM,
			"%s must be a folder that only you can enter; remove it, or set %s", folder,
			GPUTOP_ENV_SOCKET);
	return 0;
}

static bool
is_stale_socket(const char *path)
{
	struct stat status;
	int connection = gputop_socket_connect(path);

	if (connection >= 0)
		close(connection);
	return connection == -ECONNREFUSED && lstat(path, &status) == 0 && S_ISSOCK(status.st_mode);
}

static int
listen_at_path(struct gputop_endpoint *endpoint, struct gputop_error *error)
{
	mode_t mask = umask(077);
	struct stat status;

	if (is_stale_socket(endpoint->path))
		unlink(endpoint->path);
	int fd = gputop_socket_listen(endpoint->path);
	umask(mask);

	if (fd == -EADDRINUSE && lstat(endpoint->path, &status) == 0 && !S_ISSOCK(status.st_mode))
		fd = -EEXIST;
	if (fd == -EADDRINUSE)
		return gputop_fail(error, fd, "another gputop is listening on %s", endpoint->path);
	if (fd < 0)
		return gputop_fail(error, fd, "cannot listen on %s: %s", endpoint->path,
				   strerror(-fd));
	endpoint->fd = fd;
	return 0;
}

int
gputop_endpoint_open_shared(struct gputop_endpoint *endpoint, struct gputop_error *error)
{
	const struct gputop_user *user = gputop_user();
	const char *chosen = getenv(GPUTOP_ENV_SOCKET);
	bool is_default = !chosen || !*chosen;

	*endpoint = (struct gputop_endpoint){ .fd = -1 };
	if (gputop_socket_path(endpoint->path) < 0)
		return gputop_fail(error, -ENAMETOOLONG,
				   "the socket's path is over %d bytes; set %s to a shorter one",
				   GPUTOP_SOCKET_PATH_BYTES - 1, GPUTOP_ENV_SOCKET);
	if (is_default && user->under_sudo && !getenv("XDG_RUNTIME_DIR"))
		snprintf(endpoint->path, sizeof(endpoint->path), GPUTOP_TMP_SOCKET_FORMAT,
			 user->uid);

	gputop_user_use_files(true);
	int result = is_default ? make_own_folder(endpoint->path, error) : 0;
	if (result == 0)
		result = listen_at_path(endpoint, error);
	gputop_user_use_files(false);
	return result;
}

static void
remove_private_folder(struct gputop_endpoint *endpoint)
{
	rmdir(dirname(endpoint->path));
}

static bool
make_private_folder(struct gputop_endpoint *endpoint, const char *parent)
{
	static const char name[] = "/socket";
	size_t room = sizeof(endpoint->path) - strlen(name);

	if (!parent || *parent != '/' ||
	    (size_t)snprintf(endpoint->path, room, "%s" GPUTOP_PRIVATE_FOLDER "XXXXXX", parent) >=
		    room ||
	    !mkdtemp(endpoint->path))
		return false;
	memcpy(endpoint->path + strlen(endpoint->path), name, sizeof(name));
	return true;
}

int
gputop_endpoint_open_private(struct gputop_endpoint *endpoint, struct gputop_error *error)
{
	int result;

	*endpoint = (struct gputop_endpoint){ .fd = -1, .is_private = true };
	gputop_user_use_files(true);
	if (make_private_folder(endpoint, getenv("XDG_RUNTIME_DIR")) ||
	    make_private_folder(endpoint, getenv("TMPDIR")) ||
	    make_private_folder(endpoint, "/tmp")) {
		result = listen_at_path(endpoint, error);
		if (result < 0)
			remove_private_folder(endpoint);
	} else {
		result = gputop_fail(error, -errno,
				     "cannot make a folder for the socket in /tmp: %s; set TMPDIR",
				     strerror(errno));
	}
	gputop_user_use_files(false);
	return result;
}

void
gputop_endpoint_close(struct gputop_endpoint *endpoint)
{
	if (endpoint->fd < 0)
		return;
	gputop_user_use_files(true);
	unlink(endpoint->path);
	if (endpoint->is_private)
		remove_private_folder(endpoint);
	gputop_user_use_files(false);
	close(endpoint->fd);
	endpoint->fd = -1;
}
