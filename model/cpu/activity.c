#include "model/cpu/activity.h"

/* Switches this close together share a span, so that a storm of them stays small. */
#define SHARED_SPAN_NS GPUTOP_NS_PER_MS
#define NEGLIGIBLE_NS (50 * GPUTOP_NS_PER_US)
/* More than this between two readings of one thread's usage is a wrong reading. */
#define MAX_USAGE_STEP_NS (60 * GPUTOP_NS_PER_S)

static int64_t
smaller(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static void
close_span(struct gputop_cpu_activity *activity, struct gputop_series *spans)
{
	if (activity->open.end_ns)
		*(struct gputop_cpu_span *)gputop_series_append(spans) = activity->open;
	activity->open = (struct gputop_cpu_span){ 0 };
}

static bool
can_grow(const struct gputop_cpu_span *span, int64_t end_ns)
{
	return span->end_ns && end_ns - span->begin_ns <= GPUTOP_CPU_MAX_SPAN_NS &&
	       (end_ns - span->begin_ns <= SHARED_SPAN_NS ||
		end_ns - span->end_ns <= NEGLIGIBLE_NS) &&
	       end_ns - span->begin_ns - span->running_ns - span->preempted_ns <= SHARED_SPAN_NS;
}

/* Accounts for the time in the present state. It leaves a span open unless that is BLOCKED. */
static void
pass_time(struct gputop_cpu_activity *activity, int64_t time_ns, struct gputop_series *spans)
{
	struct gputop_cpu_span *span = &activity->open;

	if (activity->state == GPUTOP_CPU_BLOCKED)
		return;
	do {
		int64_t begin_ns = activity->since_ns;
		int64_t end_ns = smaller(time_ns, begin_ns + GPUTOP_CPU_MAX_SPAN_NS);

		if (!can_grow(span, end_ns)) {
			close_span(activity, spans);
			*span = (struct gputop_cpu_span){ begin_ns, end_ns, activity->thread };
		}
		span->end_ns = end_ns;
		if (activity->state == GPUTOP_CPU_RUNNING)
			span->running_ns += (uint32_t)(end_ns - begin_ns);
		else
			span->preempted_ns += (uint32_t)(end_ns - begin_ns);
		activity->since_ns = end_ns;
	} while (activity->since_ns < time_ns);
}

void
gputop_cpu_activity_switch(struct gputop_cpu_activity *activity, enum gputop_cpu_state state,
			   int64_t time_ns, struct gputop_series *spans)
{
	pass_time(activity, time_ns, spans);
	if (activity->state == GPUTOP_CPU_RUNNING) {
		activity->open.waits += state == GPUTOP_CPU_BLOCKED;
		activity->open.preemptions += state == GPUTOP_CPU_PREEMPTED;
	}
	activity->state = state;
	activity->since_ns = time_ns;
}

void
gputop_cpu_activity_flush(struct gputop_cpu_activity *activity, int64_t time_ns,
			  struct gputop_series *spans)
{
	if (time_ns > activity->since_ns)
		pass_time(activity, time_ns, spans);
	close_span(activity, spans);
}

void
gputop_cpu_activity_use(struct gputop_cpu_activity *activity, struct gputop_cpu_usage usage,
			int64_t time_ns, struct gputop_series *spans)
{
	struct gputop_cpu_usage before = activity->usage;
	int64_t elapsed_ns = time_ns - activity->since_ns;
	bool follows = activity->has_usage && usage.cpu_ns >= before.cpu_ns &&
		       usage.cpu_ns - before.cpu_ns <= MAX_USAGE_STEP_NS;

	if (usage.cpu_ns < 0)
		return;
	activity->usage = usage;
	activity->has_usage = true;
	activity->since_ns = time_ns;
	if (!follows)
		return;

	struct gputop_cpu_span span = { .end_ns = time_ns,
					.thread = activity->thread,
					.waits = usage.waits - before.waits,
					.preemptions = usage.preemptions - before.preemptions };
	int64_t running_ns = usage.cpu_ns - before.cpu_ns;
	/* The two clocks are read a moment apart. What does not fit waits for the next span. */
	if (running_ns > elapsed_ns && running_ns - elapsed_ns < SHARED_SPAN_NS) {
		activity->usage.cpu_ns -= running_ns - elapsed_ns;
		running_ns = elapsed_ns;
	}
	do {
		span.running_ns = (uint32_t)smaller(running_ns, GPUTOP_CPU_MAX_SPAN_NS);

		int64_t length_ns = elapsed_ns > span.running_ns
					    ? smaller(elapsed_ns, GPUTOP_CPU_MAX_SPAN_NS)
					    : span.running_ns;
		span.begin_ns = time_ns - length_ns;
		/* A thread that never blocked wanted a CPU all along. */
		span.preempted_ns =
			usage.waits == before.waits ? (uint32_t)(length_ns - span.running_ns) : 0;
		*(struct gputop_cpu_span *)gputop_series_append(spans) = span;
		span.waits = span.preemptions = 0;
		running_ns -= span.running_ns;
		elapsed_ns -= length_ns;
	} while (running_ns > 0);
}
