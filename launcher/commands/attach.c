/*
 * gputop attach PID
 *
 * A stopped program cannot connect to us, so this takes its channels from /proc/PID/fd.
 */
#include "launcher/commands/commands.h"
#include "launcher/commands/run_options.h"
#include "launcher/cpu/cpu.h"
#include "launcher/device/device.h"
#include "launcher/files/files.h"
#include "launcher/live/feeds.h"
#include "launcher/live/listener.h"
#include "launcher/live/outcome.h"
#include "launcher/program/process.h"
#include "launcher/remote/remote.h"
#include "launcher/screen/overlay.h"
#include "launcher/terminal/terminal.h"
#include "protocol/variables.h"
#include "util/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCAN_INTERVAL_NS GPUTOP_NS_PER_S

/* Calls `visit` with each channel of the process. Returns how many, or a negative errno. */
static int
each_channel(struct gputop_live *live, void (*visit)(struct gputop_live *live, int fd))
{
	static const char prefix[] = "/memfd:" GPUTOP_CHANNEL_NAME;
	char path[32], target[sizeof(prefix) - 1];
	int count = 0;

	snprintf(path, sizeof(path), "/proc/%d/fd", live->pid);
	DIR *descriptors = opendir(path);
	if (!descriptors)
		return -errno;

	for (const struct dirent *entry; (entry = readdir(descriptors));) {
		if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof(target)) !=
			    sizeof(target) ||
		    memcmp(target, prefix, sizeof(target)) != 0)
			continue;

		int fd = openat(dirfd(descriptors), entry->d_name, O_RDWR | O_NONBLOCK | O_CLOEXEC);
		if (fd < 0)
			continue;
		visit(live, fd);
		close(fd);
		count++;
	}
	closedir(descriptors);
	return count;
}

/* The frames still in a channel are what the user attached to see, so the run starts with them. */
static void
start_with_channel(struct gputop_live *live, int fd)
{
	struct gputop_channel channel;

	if (gputop_channel_open(&channel, fd) < 0)
		return;

	int64_t created_ns = channel.header->created_ns;
	if (created_ns > 0 && created_ns < live->session->start_ns)
		live->session->start_ns = created_ns;
	gputop_channel_release(&channel);
}

static void
read_channel(struct gputop_live *live, int fd)
{
	gputop_feeds_add(live, fd, live->pid);
}

static int
open_process(__attribute__((unused)) void *state, struct gputop_live *live,
	     struct gputop_error *error)
{
	int count = each_channel(live, start_with_channel);
	char name[32];

	if (count == -ENOENT)
		return gputop_fail(error, -ESRCH, "there is no process %d", live->pid);
	if (count < 0)
		return gputop_fail(error, count,
				   "cannot look into process %d: %s; attach as its user", live->pid,
				   strerror(-count));
	if (count == 0 && !gputop_cpu_requested() &&
	    !gputop_process_has_setting(live->pid, GPUTOP_ENV_MODE, ""))
		return gputop_fail(error, -ENOENT,
				   "process %d was not started with the probe; start it as in: "
				   "env $(gputop env) PROGRAM",
				   live->pid);
	if (gputop_read_text(name, sizeof(name), "/proc/%d/comm", live->pid) > 0)
		gputop_session_set(live->session, GPUTOP_RUN_COMMAND, name);
	return 0;
}

static int
begin_reading(__attribute__((unused)) void *state, struct gputop_live *live,
	      struct gputop_error *error)
{
	(void)error;
	each_channel(live, read_channel);
	return 0;
}

static void
follow_process(void *state, struct gputop_live *live)
{
	int64_t *scanned_ns = state;

	if (!gputop_process_is_alive(live->pid)) {
		gputop_live_stop(live, "ended");
	} else if (gputop_now_ns() - *scanned_ns >= SCAN_INTERVAL_NS) {
		each_channel(live, read_channel);
		*scanned_ns = gputop_now_ns();
	}
}

static const struct gputop_service attach_service = {
	.state_bytes = sizeof(int64_t),
	.open = open_process,
	.begin = begin_reading,
	.tick = follow_process,
};

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	bool has_terminal = !gputop_remote_requested() && !gputop_terminal_obstacle();
	const struct gputop_service *const services[] = {
		&attach_service,
		&gputop_run_options_service,
		GPUTOP_MEASURING_SERVICES,
		gputop_common.output ? &gputop_recorder_service : &gputop_no_service,
		&gputop_remote_service,
		has_terminal ? &gputop_terminal_service : &gputop_no_service,
		NULL,
	};
	struct gputop_live live;
	int64_t pid;

	if (operands->count != 1 || gputop_option_count(operands->items[0], &pid, error) < 0 ||
	    pid > INT32_MAX)
		return gputop_fail(error, -EINVAL,
				   "attach needs one process id: gputop attach PID");

	gputop_live_init(&live, NULL);
	live.pid = (pid_t)pid;
	live.keeps_backlog = true;
	int status = gputop_live_run(&live, services, error);
	gputop_outcome_report(&live);
	gputop_remote_linger();
	gputop_session_free(live.session);
	return status;
}

const struct gputop_command gputop_attach_command = {
	.name = "attach",
	.usage = "[OPTIONS] PID",
	.summary = "watch a probed process, even a stopped one",
	.groups =
		(const struct gputop_option_group *const[]){
			&gputop_limit_options,
			&gputop_overlay_options,
			&gputop_cpu_options,
			&gputop_device_options,
			&gputop_remote_options,
			&gputop_output_option,
			&gputop_json_option,
			NULL,
		},
	.run = run,
};
