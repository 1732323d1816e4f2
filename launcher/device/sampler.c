#include "launcher/device/sampler.h"

#include "launcher/device/settings.h"
#include "launcher/paths.h"
#include "util/clock.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The sampler itself touches no driver, so only a very busy machine makes it this late. */
#define GRACE_MS 10000
#define EXIT_PATIENCE_MS 2000

static void
fail(struct gputop_sampler *sampler, const char *why)
{
	if (!sampler->failed)
		gputop_feed_abandon(sampler->feed, why, gputop_now_ns());
	sampler->failed = true;
}

/* In a session of its own, the terminal's signals pass it by. Returns 0 or an errno. */
static int
spawn(pid_t *pid, char *path, int fd)
{
	const char *sysroot = gputop_device_settings.sysroot;
	char flag[] = "--sysroot";
	char *arguments[] = { path, sysroot ? flag : NULL, (char *)sysroot, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int result;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_RDWR, 0);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	result = posix_spawn(pid, path, &actions, &attributes, arguments, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return result;
}

void
gputop_sampler_start(struct gputop_sampler *sampler, struct gputop_devices *devices)
{
	char *path = gputop_installed_path(GPUTOP_BIN_TO_LIBEXEC, "gputop-sampler");
	int ends[2] = { -1, -1 }, result;

	*sampler = (struct gputop_sampler){ .devices = devices, .feed = gputop_feed_new(devices) };
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		result = errno;
	else
		result = spawn(&sampler->pid, path, ends[1]);
	sampler->fd = ends[0];
	close(ends[1]);
	if (result != 0) {
		char *why = gputop_format("Cannot run %s: %s. Install gputop again.", path,
					  strerror(result));

		sampler->pid = 0;
		fail(sampler, why);
		free(why);
	}
	free(path);
}

void
gputop_sampler_stop(struct gputop_sampler *sampler)
{
	if (sampler->pid) {
		struct pollfd end = { .fd = sampler->fd, .events = POLLRDHUP };

		shutdown(sampler->fd, SHUT_WR);
		if (poll(&end, 1, sampler->failed ? 0 : EXIT_PATIENCE_MS) != 1)
			kill(-sampler->pid, SIGKILL);
		waitpid(sampler->pid, NULL, 0);
	}
	close(sampler->fd);
	gputop_feed_free(sampler->feed);
	gputop_properties_free(&sampler->selected);
	for (size_t i = 0; i < sampler->counters.count; i++)
		free(sampler->counters.items[i]);
	free(sampler->counters.items);
}

static void
send_request(struct gputop_sampler *sampler, struct gputop_device_request request,
	     const struct gputop_device *device)
{
	if (device) {
		snprintf(request.device, sizeof(request.device), "%s", device->key);
		snprintf(request.set, sizeof(request.set), "%s", device->wanted_set);
	}
	if (!sampler->failed && send(sampler->fd, &request, sizeof(request),
				     MSG_DONTWAIT | MSG_NOSIGNAL) != sizeof(request))
		fail(sampler, "It has ended. Start gputop again for device readings.");
}

void
gputop_sampler_ask(struct gputop_sampler *sampler, int64_t wait_ms)
{
	sampler->rounds_asked++;
	send_request(sampler,
		     (struct gputop_device_request){ GPUTOP_DEVICE_REQUEST_SAMPLE,
						     (uint32_t)wait_ms, sampler->keep_awake },
		     NULL);
}

bool
gputop_sampler_owes(const struct gputop_sampler *sampler)
{
	return !sampler->failed && sampler->devices->rounds < sampler->rounds_asked;
}

void
gputop_sampler_read(struct gputop_sampler *sampler)
{
	while (!sampler->failed) {
		char bytes[65536];
		ssize_t size = recv(sampler->fd, bytes, sizeof(bytes), MSG_DONTWAIT);

		if (size < 0 && (errno == EAGAIN || errno == EINTR))
			return;
		if (size <= 0)
			fail(sampler, "It has ended. Start gputop again for device readings.");
		else if (gputop_feed_take(sampler->feed, bytes, (size_t)size) < 0)
			fail(sampler, "Its records make no sense. Install gputop again.");
	}
}

void
gputop_sampler_take(struct gputop_sampler *sampler, int64_t wait_ms)
{
	int64_t deadline_ns = gputop_now_ns() + (wait_ms + GRACE_MS) * GPUTOP_NS_PER_MS;

	gputop_sampler_ask(sampler, wait_ms);
	while (gputop_sampler_owes(sampler)) {
		int ready = poll(&(struct pollfd){ .fd = sampler->fd, .events = POLLIN }, 1, 100);

		gputop_sampler_read(sampler);
		if (ready == 0 && gputop_now_ns() > deadline_ns)
			fail(sampler,
			     "It has stopped answering. The kernel's log (dmesg) may say why.");
	}
}

static bool
has_new_wish(const struct gputop_sampler *sampler, const struct gputop_device *device)
{
	return strcmp(gputop_properties_get(&sampler->selected, device->key, ""),
		      device->wanted_set) != 0;
}

bool
gputop_sampler_has_new_wishes(const struct gputop_sampler *sampler)
{
	for (size_t i = 0; i < sampler->devices->count; i++)
		if (has_new_wish(sampler, sampler->devices->items[i]))
			return true;
	return false;
}

void
gputop_sampler_send_wishes(struct gputop_sampler *sampler)
{
	for (size_t i = 0; i < sampler->devices->count; i++) {
		const struct gputop_device *device = sampler->devices->items[i];

		if (!has_new_wish(sampler, device))
			continue;
		gputop_properties_set(&sampler->selected, device->key, device->wanted_set);
		send_request(sampler,
			     (struct gputop_device_request){ GPUTOP_DEVICE_REQUEST_SELECT },
			     device);
	}
}

void
gputop_sampler_keep_only(struct gputop_sampler *sampler, struct gputop_device *device)
{
	gputop_feed_keep_only(sampler->feed, device);
	send_request(sampler, (struct gputop_device_request){ GPUTOP_DEVICE_REQUEST_ONLY }, device);
}
