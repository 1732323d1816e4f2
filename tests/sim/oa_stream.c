/* i915 perf streams. The machine has one OA unit, so one stream can be open among all processes. */
#include "tests/sim/sim.h"

#include <fcntl.h>
#include <i915_drm.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define REPORT_FROM_TIMER (1U << 19 | 1U << 16)

struct sample {
	struct drm_i915_perf_record_header header;
	char report[SIM_OA_REPORT_BYTES];
};

static struct stream {
	int unit_lock;
	bool has_news;
	int64_t reported_ns;
} stream;

int
sim_oa_add_config(const char uuid[36])
{
	uint32_t id = 0;

	for (int i = 0; i < 36; i++)
		id = id * 31 + (uint8_t)uuid[i];
	return (int)(id % 1000000) + 2;
}

/* Mesa waits for a periodic report from after a query's end before it gives the result. */
static ssize_t
read_stream(__attribute__((unused)) int fd, void *buffer, size_t size)
{
	struct sample sample = { { DRM_I915_PERF_RECORD_SAMPLE, 0, sizeof(sample) } };
	struct sim_progress progress = sim_gpu_progress();

	if (size < sizeof(sample))
		return -ENOSPC;
	if (progress.time_ns == stream.reported_ns || sim_setting("oa_silent"))
		return -EAGAIN;
	stream.reported_ns = progress.time_ns;
	sim_oa_report(sample.report, REPORT_FROM_TIMER, &progress);
	memcpy(buffer, &sample, sizeof(sample));
	return sizeof(sample);
}

static int
control_stream(__attribute__((unused)) int fd, __attribute__((unused)) unsigned long request)
{
	return 0;
}

static void
close_stream(__attribute__((unused)) int fd)
{
	close(stream.unit_lock);
}

static const struct sim_file stream_file = {
	.read = read_stream,
	.ioctl = control_stream,
	.close = close_stream,
};

int
sim_oa_open_i915(__attribute__((unused)) void *argument)
{
	int failure = (int)sim_setting("oa_errno");

	if (failure)
		return -failure;
	int lock = open(sim_root(), O_RDONLY | O_CLOEXEC);
	if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
		close(lock);
		return -EBUSY;
	}
	stream = (struct stream){ .unit_lock = lock };
	return sim_file_adopt(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
			      &stream_file);
}
