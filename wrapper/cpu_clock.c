#include "wrapper/cpu_clock.h"

#define READINGS_PER_PAIR 16

/* It follows a fall at once and a rise slowly, so that a long frame never looks ordinary. */
static bool
is_ordinary(struct gputop_cpu_clock *clock, int64_t frame_ns)
{
	int64_t typical_ns = clock->typical_frame_ns;
	int64_t limit_ns = typical_ns + typical_ns / 4 + GPUTOP_NS_PER_MS / 2;

	if (typical_ns == 0 || frame_ns < typical_ns / 2)
		clock->typical_frame_ns = frame_ns;
	else
		clock->typical_frame_ns +=
			((frame_ns < limit_ns ? frame_ns : limit_ns) - typical_ns) / 4;
	return frame_ns <= limit_ns;
}

bool
gputop_cpu_clock_wants_before(struct gputop_cpu_clock *clock, int64_t now_ns, int64_t frame_ns)
{
	bool may_be_skipped = clock->readings > 0 && is_ordinary(clock, frame_ns);

	if (now_ns < clock->next_ns && clock->readings > 1)
		return false;
	clock->next_ns = now_ns + GPUTOP_NS_PER_MS;

	/* A thread's first frame has no length, and needs only to say where the second begins. */
	if (clock->readings == 0) {
		clock->readings++;
		clock->reads_after = true;
		return false;
	}
	if (may_be_skipped && clock->debt > 0 && clock->may_skip) {
		clock->debt--;
		clock->may_skip = false;
		return false;
	}
	clock->reads_after = clock->readings++ % READINGS_PER_PAIR == 1 && clock->debt == 0;
	clock->debt += clock->reads_after;
	clock->may_skip = !clock->reads_after;
	return true;
}
