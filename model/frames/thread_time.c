#include "model/frames/thread_time.h"

#include <math.h>

static void
learn_swap(struct gputop_thread_time *time, double swap_ns, double cpu_ns)
{
	double weight = time->typical_swap_ns > 0 ? 0.25 : 1;

	/* One stalled swap says little about the ordinary ones. */
	if (weight < 1 && swap_ns > 4 * time->typical_swap_ns) {
		cpu_ns *= 4 * time->typical_swap_ns / swap_ns;
		swap_ns = 4 * time->typical_swap_ns;
	}
	time->typical_swap_ns += weight * (swap_ns - time->typical_swap_ns);
	time->typical_swap_cpu_ns += weight * (fmin(cpu_ns, swap_ns) - time->typical_swap_cpu_ns);
}

static double
outside_share(const struct gputop_thread_time *time, double cpu_ns)
{
	double swap_share =
		time->typical_swap_ns > 0 ? time->typical_swap_cpu_ns / time->typical_swap_ns : 0;
	double estimate_ns = cpu_ns - swap_share * time->swap_ns;

	if (time->outside_ns <= 0)
		return 1;
	/* After a stalled swap the rest of the frame is the better known part. */
	if (time->swap_ns > 2 * time->typical_swap_ns * time->swaps &&
	    time->swap_ns > time->outside_ns)
		estimate_ns = time->last_share * time->outside_ns;
	estimate_ns = fmin(fmax(estimate_ns, cpu_ns - time->swap_ns), cpu_ns);
	return fmin(fmax(estimate_ns / time->outside_ns, 0), 1);
}

static void
add_swap(struct gputop_thread_time *time, double swap_ns)
{
	time->swap_ns += swap_ns;
	time->swaps++;
}

bool
gputop_thread_time_add(struct gputop_thread_time *time, const struct gputop_frame_record *frame,
		       int64_t outside_ns, double *share)
{
	int64_t before_ns = frame->cpu_before_swap_ns, after_ns = frame->cpu_after_swap_ns;
	double swap_ns = (double)(frame->swap_end_ns - frame->swap_begin_ns);

	time->outside_ns += (double)outside_ns;
	if (before_ns < 0)
		add_swap(time, swap_ns);
	if (before_ns < 0 && after_ns < 0)
		return false;
	if (before_ns >= 0 && after_ns >= before_ns)
		learn_swap(time, swap_ns, (double)(after_ns - before_ns));

	int64_t first_ns = before_ns >= 0 ? before_ns : after_ns;
	*share = NAN;
	if (time->has_reading && first_ns >= time->reading_ns)
		*share = time->last_share =
			outside_share(time, (double)(first_ns - time->reading_ns));

	time->has_reading = true;
	time->reading_ns = after_ns >= 0 ? after_ns : before_ns;
	time->outside_ns = time->swap_ns = time->swaps = 0;
	if (after_ns < 0)
		add_swap(time, swap_ns);
	return true;
}
