#include "wrapper/core/cpu_clock.h"

#define READINGS_PER_PAIR 16

/* Against the shorter of the two before it, so that one long frame does not excuse the next. */
static bool
is_ordinary(const int64_t earlier_ns[2], int64_t frame_ns)
{
	int64_t usual_ns = earlier_ns[0] < earlier_ns[1] ? earlier_ns[0] : earlier_ns[1];

	return frame_ns <= usual_ns + usual_ns / 4 + GPUTOP_NS_PER_MS / 2;
}

bool
gputop_cpu_clock_wants_before(struct gputop_cpu_clock *clock, int64_t now_ns, int64_t frame_ns)
{
	const int64_t earlier_ns[2] = { clock->earlier_ns[0], clock->earlier_ns[1] };

	clock->earlier_ns[1] = earlier_ns[0];
	clock->earlier_ns[0] = frame_ns;
	if (now_ns < clock->next_ns && clock->readings > 1)
		return false;
	clock->next_ns = now_ns + GPUTOP_NS_PER_MS;

	/* A thread's first frame has no length, and needs only to say where the second begins. */
	if (clock->readings == 0) {
		clock->readings++;
		clock->reads_after = true;
		return false;
	}
	if (clock->debt > 0 && clock->may_skip && is_ordinary(earlier_ns, frame_ns)) {
		clock->debt--;
		clock->may_skip = false;
		return false;
	}
	clock->reads_after = clock->readings++ % READINGS_PER_PAIR == 1 && clock->debt == 0;
	clock->debt += clock->reads_after;
	clock->may_skip = !clock->reads_after;
	return true;
}
