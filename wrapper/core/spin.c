#include "wrapper/core/spin.h"

/* A shorter call found nothing to wait for. */
#define LEAST_WAIT_NS (20 * GPUTOP_NS_PER_US)
#define MAX_MISSES 8U

void
gputop_spin_begin(struct gputop_spin *spin, int64_t now_ns)
{
	spin->cpu_begin_ns = GPUTOP_UNKNOWN;
	if (now_ns >= spin->next_ns && (spin->has_waited || spin->next_ns == 0))
		spin->cpu_begin_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

void
gputop_spin_end(struct gputop_spin *spin, struct gputop_interval wait)
{
	int64_t wait_ns = wait.end_ns - wait.begin_ns;

	/* Where the call that waits always follows one that does not, it still gets its turn. */
	if (wait_ns < LEAST_WAIT_NS) {
		if (spin->cpu_begin_ns != GPUTOP_UNKNOWN && ++spin->misses % MAX_MISSES == 0) {
			spin->has_waited = false;
			spin->next_ns = wait.end_ns;
		}
		return;
	}
	spin->has_waited = spin->is_news = true;
	if (spin->cpu_begin_ns != GPUTOP_UNKNOWN) {
		int64_t cpu_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) - spin->cpu_begin_ns;

		spin->wait_ns += (double)wait_ns - spin->wait_ns / 8;
		spin->cpu_ns += (double)cpu_ns - spin->cpu_ns / 8;
		spin->next_ns = wait.begin_ns + GPUTOP_NS_PER_MS;
		spin->misses = 0;
		spin->frame_ns += cpu_ns < wait_ns ? cpu_ns : wait_ns;
	} else if (spin->wait_ns > 0) {
		double share = spin->cpu_ns < spin->wait_ns ? spin->cpu_ns / spin->wait_ns : 1;

		spin->frame_ns += (int64_t)(share * (double)wait_ns);
	} else {
		spin->is_unknown = true;
	}
}
