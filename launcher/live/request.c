#include "launcher/live/request.h"

#include "launcher/program/user.h"
#include "model/text.h"
#include "protocol/socket.h"
#include "protocol/variables.h"
#include "util/memory.h"

#include <errno.h>
#include <glob.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATIENCE_MS 5000
/* A request can wait this long for a stopped gputop, and keep its own time. */
#define MAX_AGE_NS (60 * GPUTOP_NS_PER_S)

struct reply {
	int32_t result; /* as a service's request() gives it */
	struct gputop_error text;
};

bool
gputop_request_serve(struct gputop_live *live, int fd)
{
	struct gputop_run_request request;
	struct reply reply = { 0 };
	int64_t now_ns = gputop_now_ns();
	ssize_t size = recv(fd, &request, sizeof(request), MSG_DONTWAIT);

	if (size != sizeof(request))
		return size >= 0 || errno != ENOTSOCK;
	request.verb[sizeof(request.verb) - 1] = request.text[sizeof(request.text) - 1] = '\0';
	if (request.time_ns > now_ns || request.time_ns < now_ns - MAX_AGE_NS ||
	    request.time_ns < live->session->start_ns)
		request.time_ns = now_ns;
	reply.result = gputop_live_request(live, &request, &reply.text);
	send(fd, &reply, sizeof(reply), MSG_DONTWAIT | MSG_NOSIGNAL);
	return true;
}

/* Returns false if no run of this user's listens there. */
static bool
ask(const char *path, const struct gputop_run_request *request, struct reply *reply)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return false;

	bool is_sent = send(ends[0], request, sizeof(*request), 0) == sizeof(*request) &&
		       gputop_socket_send(path, ends[1]) == 0;
	close(ends[1]);
	if (is_sent && (poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, PATIENCE_MS) != 1 ||
			recv(ends[0], reply, sizeof(*reply), 0) != sizeof(*reply)))
		reply->result = gputop_fail(&reply->text, -ETIMEDOUT,
					    "the gputop at %s does not answer: it is stopped, or "
					    "of another version",
					    path);
	reply->text.message[sizeof(reply->text.message) - 1] = '\0';
	close(ends[0]);
	return is_sent;
}

static void
add_private_sockets(glob_t *paths, const char *parent)
{
	char *pattern = gputop_format("%s" GPUTOP_PRIVATE_FOLDER "*/socket", parent);

	glob(pattern, GLOB_APPEND, NULL, paths);
	free(pattern);
}

/* These are the places in which endpoint.c makes sockets. */
static void
find_sockets(glob_t *paths)
{
	const char *runtime = getenv("XDG_RUNTIME_DIR"), *temporary = getenv("TMPDIR");
	char usual[GPUTOP_SOCKET_PATH_BYTES];

	gputop_socket_default_path(usual);
	glob(usual, GLOB_NOCHECK | GLOB_NOESCAPE, NULL, paths);
	if (runtime && *runtime == '/')
		add_private_sockets(paths, runtime);
	else
		add_private_sockets(paths, temporary && *temporary == '/' ? temporary : "/tmp");
}

static bool
is_own(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_uid == gputop_user()->uid;
}

static void
take_reply(const struct reply *reply, int *result, struct gputop_error *error)
{
	char *text = gputop_text_printable(reply->text.message);

	if (reply->result > 0) {
		*result = *result > 0 ? *result + 1 : 1;
		if (*text)
			puts(text);
	} else if (reply->result < 0 && *result <= 0) {
		*result = gputop_fail(error, -EIO, "%s", text);
	}
	free(text);
}

int
gputop_request_send(const char *verb, const char *text, struct gputop_error *error)
{
	struct gputop_run_request request = { .time_ns = gputop_now_ns() };
	const char *chosen = getenv(GPUTOP_ENV_SOCKET);
	struct reply reply = { 0 };
	glob_t paths = { 0 };
	int result = 0;

	snprintf(request.verb, sizeof(request.verb), "%s", verb);
	snprintf(request.text, sizeof(request.text), "%s", text);
	if (chosen && *chosen) {
		if (ask(chosen, &request, &reply))
			take_reply(&reply, &result, error);
		return result;
	}

	/* Under sudo, this also finds the user's runtime folder. */
	gputop_user();
	find_sockets(&paths);
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		if (is_own(paths.gl_pathv[i]) && ask(paths.gl_pathv[i], &request, &reply))
			take_reply(&reply, &result, error);
	}
	globfree(&paths);
	return result;
}
