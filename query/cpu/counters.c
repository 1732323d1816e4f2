#include "query/cpu/counters.h"

#include "util/clock.h"

#include <errno.h>
#include <unistd.h>

int
gputop_cpu_counter_open(struct gputop_cpu_counter *counter, const struct gputop_target *target,
			uint32_t type, uint64_t config, bool with_kernel)
{
	struct perf_event_attr attributes = {
		.type = type,
		.size = sizeof(attributes),
		.config = config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = target->held,
		.enable_on_exec = target->held,
		.inherit = 1,
		.exclude_kernel = !with_kernel,
		.exclude_hv = 1,
	};

	for (size_t i = 0; i < target->count; i++) {
		int fd = gputop_perf_event_open(&attributes, target->tids[i], -1);

		if (fd >= 0) {
			counter->fds[counter->fd_count++] = fd;
		} else if (fd != -ESRCH) {
			gputop_cpu_counter_close(counter);
			return fd;
		}
	}
	return 0;
}

struct gputop_count
gputop_cpu_counter_read(struct gputop_cpu_counter *counter)
{
	struct gputop_count total = { 0 }, before = counter->last, part;

	for (size_t i = 0; i < counter->fd_count; i++) {
		if (read(counter->fds[i], &part, sizeof(part)) != sizeof(part))
			return (struct gputop_count){ 0 };
		total.value += part.value;
		total.enabled_ns += part.enabled_ns;
		total.counting_ns += part.counting_ns;
	}
	/* A thread that is just ending can be missing from the sum for a moment. */
	if (total.value < before.value || total.enabled_ns < before.enabled_ns ||
	    total.counting_ns < before.counting_ns)
		return (struct gputop_count){ 0 };
	counter->last = total;
	return (struct gputop_count){ total.value - before.value,
				      total.enabled_ns - before.enabled_ns,
				      total.counting_ns - before.counting_ns };
}

int64_t
gputop_count_estimate(struct gputop_count count)
{
	if (!count.counting_ns)
		return count.enabled_ns ? GPUTOP_UNKNOWN : 0;
	return (int64_t)((double)count.value * (double)count.enabled_ns /
			 (double)count.counting_ns);
}

void
gputop_cpu_counter_close(struct gputop_cpu_counter *counter)
{
	while (counter->fd_count)
		close(counter->fds[--counter->fd_count]);
	counter->last = (struct gputop_count){ 0 };
}
