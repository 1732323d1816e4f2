#include "query/cpu/counters.h"

#include "util/clock.h"
#include "util/files.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

/* Newer than the oldest kernel headers that are supported. */
#define PMU_TYPE_SHIFT 32

/*
 * On a hybrid CPU a plain hardware event counts on one kind of core only. Each kind has a PMU with
 * a "cpus" file, whose type goes in the top half of the event: see enum perf_type_id in
 * perf_event.h. Returns how many kinds there are. The type of a sole one is 0.
 */
static size_t
find_core_kinds(const char *sysroot, uint64_t types[GPUTOP_MAX_CORE_KINDS])
{
	char pattern[GPUTOP_PATH_BYTES];
	glob_t found = { 0 };
	size_t count = 0;

	glob(GPUTOP_PRINT(pattern, "%s/sys/bus/event_source/devices/*/cpus", sysroot), 0, NULL,
	     &found);
	for (size_t i = 0;
	     found.gl_pathc > 1 && i < found.gl_pathc && count < GPUTOP_MAX_CORE_KINDS; i++) {
		const char *path = found.gl_pathv[i];
		double type =
			gputop_read_number("%.*s/type", (int)(strrchr(path, '/') - path), path);

		if (type > 0)
			types[count++] = (uint64_t)type;
	}
	globfree(&found);
	return count ? count : 1;
}

static int
open_for_threads(struct gputop_cpu_counter *counter, const struct gputop_target *target,
		 struct perf_event_attr *attributes)
{
	for (size_t i = 0; i < target->count; i++) {
		int fd = gputop_perf_event_open(attributes, target->tids[i], -1);

		if (fd >= 0)
			counter->fds[counter->fd_count++] = fd;
		else if (fd != -ESRCH)
			return fd;
	}
	return 0;
}

int
gputop_cpu_counter_open(struct gputop_cpu_counter *counter, const struct gputop_target *target,
			uint32_t type, uint64_t config, bool with_kernel)
{
	struct perf_event_attr attributes = {
		.type = type,
		.size = sizeof(attributes),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = target->held,
		.enable_on_exec = target->held,
		.inherit = 1,
		.exclude_kernel = !with_kernel,
		.exclude_hv = 1,
	};
	uint64_t types[GPUTOP_MAX_CORE_KINDS] = { 0 };
	size_t kinds = type == PERF_TYPE_HARDWARE
			       ? find_core_kinds(counter->sysroot ? counter->sysroot : "", types)
			       : 1;
	int code = 0;

	for (size_t kind = 0; kind < kinds && code == 0; kind++) {
		attributes.config = types[kind] << PMU_TYPE_SHIFT | config;
		code = open_for_threads(counter, target, &attributes);
		if (kind == 0)
			counter->first_kind_count = counter->fd_count;
	}
	if (code < 0)
		gputop_cpu_counter_close(counter);
	return code;
}

struct gputop_count
gputop_cpu_counter_read(struct gputop_cpu_counter *counter)
{
	struct gputop_count total = { 0 }, before = counter->last, part;

	for (size_t i = 0; i < counter->fd_count; i++) {
		if (read(counter->fds[i], &part, sizeof(part)) != sizeof(part))
			return (struct gputop_count){ 0 };
		total.value += part.value;
		/* Every kind's event is enabled all the time, and counts on its own cores. */
		total.enabled_ns += i < counter->first_kind_count ? part.enabled_ns : 0;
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
