#include "launcher/cpu/meters.h"

#include "util/memory.h"

#include <errno.h>
#include <string.h>

void
gputop_cpu_meters_open(struct gputop_cpu_meters *meters)
{
	meters->read_ns = gputop_now_ns();
	gputop_load_measure(&meters->load, "");
}

void
gputop_cpu_meters_count(struct gputop_cpu_meters *meters, const struct gputop_target *target,
			bool with_kernel, struct gputop_session *session)
{
	int code = gputop_cpu_counter_open(&meters->cycles, target, PERF_TYPE_HARDWARE,
					   PERF_COUNT_HW_CPU_CYCLES, with_kernel);

	if (code == 0)
		code = gputop_cpu_counter_open(&meters->instructions, target, PERF_TYPE_HARDWARE,
					       PERF_COUNT_HW_INSTRUCTIONS, with_kernel);
	meters->with_kernel = with_kernel;
	if (code == 0)
		return;
	gputop_cpu_meters_close(meters);
	gputop_session_notice(
		session, GPUTOP_TOPIC_CPU, "Instructions and CPI are unknown: %s.",
		code == -ENOENT || code == -EOPNOTSUPP
			? "this machine has no hardware counters; a virtual one needs "
			  "its host to pass them through"
			: strerror(-code));
}

int64_t
gputop_cpu_meters_read(struct gputop_cpu_meters *meters, struct gputop_cpu_events *events)
{
	struct gputop_cpu_reading *reading = gputop_alloc(1, sizeof(*reading));
	struct gputop_load load = gputop_load_measure(&meters->load, "");

	*reading =
		(struct gputop_cpu_reading){ meters->read_ns, gputop_now_ns(), GPUTOP_UNKNOWN,
					     GPUTOP_UNKNOWN,  load.busy_pct,   load.frequency_mhz };
	if (meters->cycles.fd_count) {
		struct gputop_count cycles = gputop_cpu_counter_read(&meters->cycles);

		reading->cycles = gputop_count_estimate(cycles);
		reading->instructions =
			gputop_count_estimate(gputop_cpu_counter_read(&meters->instructions));
		/* Without the kernel's cycles, its time would make the clock look slow. */
		if (meters->with_kernel && cycles.counting_ns)
			reading->frequency_mhz =
				1000 * (double)cycles.value / (double)cycles.counting_ns;
	}
	meters->read_ns = reading->end_ns;
	gputop_cpu_events_add(events, (struct gputop_cpu_event){ .time_ns = meters->read_ns,
								 .type = GPUTOP_CPU_EVENT_READING,
								 .payload = reading });
	return meters->read_ns;
}

void
gputop_cpu_meters_close(struct gputop_cpu_meters *meters)
{
	gputop_cpu_counter_close(&meters->cycles);
	gputop_cpu_counter_close(&meters->instructions);
}
