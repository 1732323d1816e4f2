#include "wrapper/core/gpu_clock.h"

#include "util/clock.h"

/* No crystal is this far out: the clock has jumped, or stood still while the GPU slept. */
#define MAX_DRIFT 1e-3
/* A drift that is known no better than this does more harm than good. */
#define MAX_DRIFT_ERROR 50e-6
#define MAX_DISTANCE_NS (60 * GPUTOP_NS_PER_S)

/* Returns how far `gpu` is ahead of what the latest reading predicts for `cpu_ns`. */
static int64_t
lead_ns(const struct gputop_gpu_clock *clock, uint64_t gpu, int64_t cpu_ns, double drift)
{
	int64_t elapsed_ns = cpu_ns - clock->latest.cpu_ns;
	uint64_t predicted = clock->latest.gpu + elapsed_ns + (int64_t)((double)elapsed_ns * drift);

	return gputop_gpu_clock_difference(clock, gpu, predicted);
}

static bool
continues(const struct gputop_gpu_clock *clock, struct gputop_clock_reading reading,
	  int64_t gained_ns)
{
	int64_t allowed_ns =
		(int64_t)((double)(reading.cpu_ns - clock->latest.cpu_ns) * MAX_DRIFT) +
		reading.error_ns + clock->latest.error_ns;

	return clock->is_set && gained_ns <= allowed_ns && gained_ns >= -allowed_ns;
}

void
gputop_gpu_clock_add_reading(struct gputop_gpu_clock *clock, struct gputop_clock_reading reading)
{
	int64_t gained_ns = lead_ns(clock, reading.gpu, reading.cpu_ns, 0);

	if (!continues(clock, reading, gained_ns)) {
		*clock = (struct gputop_gpu_clock){ clock->bits, true, 0, reading, reading, 0 };
		return;
	}

	/* A reading that took far longer than the last was interrupted, and is the worse guide. */
	double age_ns = (double)(reading.cpu_ns - clock->latest.cpu_ns);
	if ((double)(reading.error_ns - clock->latest.error_ns) > age_ns * MAX_DRIFT_ERROR)
		return;
	clock->gained_ns += gained_ns;
	clock->latest = reading;

	double baseline_ns = (double)(reading.cpu_ns - clock->first.cpu_ns);
	if ((double)(reading.error_ns + clock->first.error_ns) < baseline_ns * MAX_DRIFT_ERROR)
		clock->drift = (double)clock->gained_ns / baseline_ns;
}

int64_t
gputop_gpu_clock_convert(const struct gputop_gpu_clock *clock, uint64_t gpu, int64_t near_ns)
{
	int64_t distance_ns = lead_ns(clock, gpu, near_ns, clock->drift);

	if (!clock->is_set || distance_ns > MAX_DISTANCE_NS || distance_ns < -MAX_DISTANCE_NS)
		return GPUTOP_UNKNOWN;
	return near_ns + distance_ns;
}
