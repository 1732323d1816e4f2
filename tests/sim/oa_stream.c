/*
 * OA streams, for i915 and xe. The machine has one OA unit, so one stream can be open among all
 * processes. A system-wide stream sees a GPU that draws all the time, 300 vertices a draw.
 */
#include "query/device/intel/oa/xe_uapi.h"
#include "tests/sim/sim.h"

#include <fcntl.h>
#include <i915_drm.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define REPORT_FROM_TIMER (1U << 19 | 1U << 16)
#define VERTICES_PER_DRAW 300
#define MAX_EXPONENT 31
#define FIRST_CONFIG_ID 2
/* Long enough for counters to wrap many times, so that a reader that bridges it is caught. */
#define LOSS_NS (1234 * GPUTOP_NS_PER_S)

static struct stream {
	struct sim_oa_request request;
	int unit_lock;
	int64_t period_ns;
	int64_t opened_ns;
	int64_t next_ns;   /* when the next report is due; per context, the GPU time of the last */
	int64_t origin_ns; /* when the counters are 0 */
	long reports_since_loss;
} stream;

bool
sim_oa_is_allowed(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	syscall(SYS_capget, &header, sets);
	return !sim_setting("paranoid") ||
	       (sets[CAP_TO_INDEX(CAP_PERFMON)].effective & CAP_TO_MASK(CAP_PERFMON));
}

/* The id follows from the UUID, so that processes agree on it. A test can list one in sysfs. */
int
sim_oa_add_config(const char uuid[36], uint32_t register_count)
{
	char path[PATH_MAX];
	uint32_t id = 0;

	if (!sim_oa_is_allowed())
		return -EACCES;
	if (register_count == 0)
		return -EINVAL;
	snprintf(path, sizeof(path), "/sys/class/drm/card0/metrics/%.36s", uuid);
	if (access(path, F_OK) == 0)
		return -EADDRINUSE;
	for (int i = 0; i < 36; i++)
		id = id * 31 + (uint8_t)uuid[i];
	return (int)(id % 1000000) + FIRST_CONFIG_ID;
}

/* Adds a record to a read's buffer, if it fits. xe has no headers. */
static bool
put(char **next, const char *end, uint32_t type, const struct sim_progress *progress)
{
	char report[SIM_OA_MAX_REPORT_BYTES];
	size_t size =
		progress ? sim_oa_report(report, stream.request.format, REPORT_FROM_TIMER, progress)
			 : 0;
	struct drm_i915_perf_record_header header = { type, 0, (uint16_t)(sizeof(header) + size) };
	size_t header_size = sim_machine()->is_xe ? 0 : sizeof(header);

	if (header_size + size > (size_t)(end - *next))
		return false;
	*next = mempcpy(mempcpy(*next, &header, header_size), report, size);
	return true;
}

/* Mesa waits for a periodic report from after a query's end before it gives the result. */
static ssize_t
read_per_context(char *buffer, size_t size)
{
	struct sim_progress progress = sim_gpu_progress();
	char *next = buffer;

	if (progress.time_ns == stream.next_ns)
		return -EAGAIN;
	if (!put(&next, buffer + size, DRM_I915_PERF_RECORD_SAMPLE, &progress))
		return -ENOSPC;
	stream.next_ns = progress.time_ns;
	return next - buffer;
}

static ssize_t
read_system_wide(char *buffer, size_t size)
{
	long lose_every = sim_setting("oa_lose_every");
	int64_t now_ns = gputop_now_ns();
	char *next = buffer;

	now_ns += (now_ns - stream.opened_ns) * sim_setting("oa_haste");
	if (lose_every && stream.reports_since_loss >= lose_every) {
		stream.reports_since_loss = 0;
		stream.origin_ns -= LOSS_NS;
		if (sim_machine()->is_xe)
			return -EIO;
		put(&next, buffer + size, DRM_I915_PERF_RECORD_OA_BUFFER_LOST, NULL);
	}
	while (stream.next_ns <= now_ns &&
	       !(lose_every && stream.reports_since_loss >= lose_every)) {
		int64_t time_ns = stream.next_ns - stream.origin_ns;
		struct sim_progress progress = { time_ns, time_ns * VERTICES_PER_DRAW / SIM_DRAW_NS,
						 0, stream.request.on_half_the_subslices };

		if (!put(&next, buffer + size, DRM_I915_PERF_RECORD_SAMPLE, &progress))
			return next > buffer ? next - buffer : -ENOSPC;
		stream.next_ns += stream.period_ns;
		stream.reports_since_loss++;
	}
	return next > buffer ? next - buffer : -EAGAIN;
}

static ssize_t
read_stream(int fd, void *buffer, size_t size)
{
	uint64_t expirations;

	syscall(SYS_read, fd, &expirations, sizeof(expirations));
	if (sim_setting("device_lost"))
		return -ENODEV;
	if (sim_setting("oa_silent"))
		return -EAGAIN;
	return stream.request.per_context ? read_per_context(buffer, size)
					  : read_system_wide(buffer, size);
}

static int
control_stream(unsigned long request, void *argument)
{
	if (sim_machine()->is_xe && request == XE_STREAM_IOCTL_STATUS)
		*(struct xe_oa_status *)argument =
			(struct xe_oa_status){ .flags = XE_OA_BUFFER_OVERFLOW };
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

/* The descriptor is a timer, so that poll() works. */
static int
start(const struct sim_oa_request *request, int unit_lock)
{
	int fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	int64_t period_us =
		(INT64_C(2) << request->exponent) / (sim_oa_timestamp_hz() / 1000000) + 1;
	int64_t now_ns = gputop_now_ns() / GPUTOP_NS_PER_US * GPUTOP_NS_PER_US;
	long wrap_ms = sim_setting("oa_wrap_ms");
	struct timespec period = { period_us / 1000000, period_us % 1000000 * GPUTOP_NS_PER_US };

	stream = (struct stream){ *request, unit_lock, period_us * GPUTOP_NS_PER_US, now_ns };
	if (!request->per_context) {
		stream.next_ns = now_ns + stream.period_ns;
		stream.origin_ns = wrap_ms ? now_ns + wrap_ms * GPUTOP_NS_PER_MS : 0;
		timerfd_settime(fd, 0, &(struct itimerspec){ period, period }, NULL);
	}
	return sim_file_adopt(fd, &stream_file);
}

int
sim_oa_open(const struct sim_oa_request *request)
{
	int failure = (int)sim_setting("oa_errno");

	if (failure)
		return sim_setting("oa_failure_is_0") ? 0 : -failure;
	if (!sim_oa_is_allowed())
		return -EACCES;
	if (request->config < FIRST_CONFIG_ID || request->exponent > MAX_EXPONENT)
		return -EINVAL;

	int unit_lock = open(sim_root(), O_RDONLY | O_CLOEXEC);
	if (flock(unit_lock, LOCK_EX | LOCK_NB) != 0) {
		close(unit_lock);
		return -EBUSY;
	}
	return start(request, unit_lock);
}
