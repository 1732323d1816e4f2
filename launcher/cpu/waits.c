/* Decides which threads to look at, and when. */
#include "launcher/cpu/cpu.h"
#include "launcher/cpu/stacks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_THREADS 16U
/* Ordinary looks start close together, so that a short run has enough, and then thin out. */
#define FIRST_INTERVAL_NS (8 * GPUTOP_NS_PER_MS)
#define INTERVAL_GROWTH_NS (200 * GPUTOP_NS_PER_US)
#define ORDINARY_INTERVAL_NS (50 * GPUTOP_NS_PER_MS)
/* An overdue frame is looked at about this many times whenever its length doubles. */
#define LOOKS_PER_DOUBLING 6
#define MIN_INTERVAL_NS (3 * GPUTOP_NS_PER_MS)
#define MAX_INTERVAL_NS (250 * GPUTOP_NS_PER_MS)
#define MIN_LATENESS_NS (3 * GPUTOP_NS_PER_MS)
/* However much a program stutters, such looks cost one in this time, after a first 100. */
#define OVERDUE_COST_NS (20 * GPUTOP_NS_PER_MS)
#define MAX_DEBT_NS (100 * OVERDUE_COST_NS)
#define RECENT_FRAMES 9U

struct watched_thread {
	int32_t pid, tid;
	bool is_open, is_wanted;
	struct gputop_looker looker;
	int64_t frame_end_ns; /* of its last frame */
	int64_t overdue_ns;   /* from when its next one is overdue */
	int64_t looked_ns;
	int64_t look_count;
	double jitter; /* of the next interval: a regular one could keep step with the frames */
};

struct watch {
	struct gputop_live *live;
	uv_prepare_t prepare;
	uv_timer_t timer;
	struct gputop_stacks stacks;
	struct watched_thread threads[MAX_THREADS];
	size_t count;
	int64_t listed_ns; /* the reading of the channels that the threads are from */
	int64_t paid_ns;   /* when the looks at overdue frames will have been paid for */
	unsigned short seed[3];
};

/* The median of the stream's last frames. */
static int64_t
typical_frame_ns(const struct gputop_stream *stream)
{
	int64_t sorted[RECENT_FRAMES] = { 0 };
	size_t count = 0;

	for (size_t i = stream->frames.count - 1; i && count < RECENT_FRAMES; i--) {
		int64_t frame_ns = gputop_stream_frame(stream, i)->end_ns -
				   gputop_stream_frame(stream, i - 1)->end_ns;
		size_t at = count++;

		for (; at && sorted[at - 1] > frame_ns; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = frame_ns;
	}
	return sorted[count / 2];
}

static struct watched_thread *
find_thread(struct watch *watch, int32_t pid, int32_t tid)
{
	for (size_t i = 0; i < watch->count; i++) {
		if (watch->threads[i].pid == pid && watch->threads[i].tid == tid)
			return &watch->threads[i];
	}
	if (watch->count == MAX_THREADS) {
		gputop_session_notice(
			watch->live->session, GPUTOP_TOPIC_CPU,
			"Over %u threads draw at once; what the later ones wait for is unknown.",
			MAX_THREADS);
		return NULL;
	}

	struct watched_thread *thread = &watch->threads[watch->count++];
	*thread = (struct watched_thread){ pid, tid, .looked_ns = gputop_now_ns(), .jitter = 1 };
	thread->is_open = gputop_looker_open(&thread->looker, "/proc", pid, tid) == 0;
	if (thread->is_open)
		gputop_stacks_hold_process(&watch->stacks, pid);
	return thread;
}

static void
close_thread(struct watch *watch, struct watched_thread *thread)
{
	if (!thread->is_open)
		return;
	gputop_looker_close(&thread->looker);
	gputop_stacks_release_process(&watch->stacks, thread->pid);
	thread->is_open = false;
}

static void
want_thread_of(struct watch *watch, const struct gputop_stream *stream)
{
	const struct gputop_frame *last = gputop_stream_frame(stream, stream->frames.count - 1);
	struct watched_thread *thread =
		last->tid ? find_thread(watch, stream->context->pid, (int32_t)last->tid) : NULL;

	if (!thread)
		return;
	thread->is_wanted = true;
	if (last->end_ns > thread->frame_end_ns) {
		int64_t typical_ns = typical_frame_ns(stream);

		thread->frame_end_ns = last->end_ns;
		thread->overdue_ns =
			last->end_ns + typical_ns + MAX(typical_ns / 2, MIN_LATENESS_NS);
	}
}

/* The threads that ended the last frames of the contexts that live. */
static void
list_threads(struct watch *watch)
{
	const struct gputop_stream *stream = NULL;
	size_t kept = 0;

	while ((stream = gputop_session_next_stream(watch->live->session, stream))) {
		if (stream->frames.count && !stream->context->ended && stream->context->pid > 0)
			want_thread_of(watch, stream);
	}
	for (size_t i = 0; i < watch->count; i++) {
		if (watch->threads[i].is_wanted) {
			watch->threads[i].is_wanted = false;
			watch->threads[kept++] = watch->threads[i];
		} else {
			close_thread(watch, &watch->threads[i]);
		}
	}
	watch->count = kept;
}

static bool
is_overdue(const struct watch *watch, const struct watched_thread *thread)
{
	return watch->listed_ns > thread->overdue_ns;
}

static int64_t
next_look_ns(const struct watch *watch, const struct watched_thread *thread)
{
	int64_t interval_ns = MIN(FIRST_INTERVAL_NS + thread->look_count * INTERVAL_GROWTH_NS,
				  ORDINARY_INTERVAL_NS) *
			      (int64_t)howmany(watch->count, 2);
	int64_t ordinary_ns = thread->looked_ns + llround(thread->jitter * (double)interval_ns);

	if (!is_overdue(watch, thread))
		return ordinary_ns;
	interval_ns = (thread->looked_ns - thread->frame_end_ns) / LOOKS_PER_DOUBLING;
	interval_ns = MIN(MAX(interval_ns, MIN_INTERVAL_NS), MAX_INTERVAL_NS);

	int64_t soon_ns = thread->looked_ns + llround(thread->jitter * (double)interval_ns);
	return MAX(soon_ns, MIN(watch->paid_ns - MAX_DEBT_NS, ordinary_ns));
}

static void
explain_refusal(struct gputop_session *session, int code)
{
	gputop_session_notice(session, GPUTOP_TOPIC_CPU,
			      "Waits have no stacks, and may have no call: gputop may not read the "
			      "program's memory (%s). "
			      "Start the program from gputop, or see kernel.yama.ptrace_scope.",
			      strerror(code));
}

static void
look_at(struct watch *watch, struct watched_thread *thread)
{
	int64_t now_ns = gputop_now_ns();
	bool overdue = is_overdue(watch, thread),
	     was_refused = thread->looker.refusal && thread->look_count;
	struct gputop_look look = { now_ns, thread->pid, thread->tid,
				    (uint32_t)MIN(now_ns - thread->looked_ns, GPUTOP_NS_PER_S) };
	struct gputop_sight sight;

	if (!gputop_look(&thread->looker, now_ns, overdue, &sight)) {
		close_thread(watch, thread);
		return;
	}
	gputop_stacks_add_look(&watch->stacks, look, sight, overdue);
	if (thread->looker.refusal && !was_refused)
		explain_refusal(watch->live->session, thread->looker.refusal);
	if (overdue)
		watch->paid_ns = MIN(MAX(watch->paid_ns, now_ns) + OVERDUE_COST_NS,
				     now_ns + MAX_DEBT_NS + OVERDUE_COST_NS);
	thread->looked_ns = now_ns;
	thread->look_count++;
	thread->jitter = 0.5 + erand48(watch->seed);
}

/* Past a limit, frames are left out, and a program would seem to hang. */
static bool
is_recording(const struct gputop_live *live)
{
	return gputop_now_ns() < live->deadline_ns && !live->passed_frame_limit;
}

static void
wake(uv_timer_t *timer)
{
	(void)timer;
}

/* Runs in each turn of the loop, so it sees each reading of the channels at once. */
static void
before_sleeping(uv_prepare_t *prepare)
{
	struct watch *watch = prepare->data;
	int64_t wake_ns = INT64_MAX;

	if (watch->listed_ns != watch->live->drained_ns) {
		watch->listed_ns = watch->live->drained_ns;
		list_threads(watch);
	}
	for (size_t i = 0; is_recording(watch->live) && i < watch->count; i++) {
		struct watched_thread *thread = &watch->threads[i];

		if (thread->is_open && next_look_ns(watch, thread) <= gputop_now_ns())
			look_at(watch, thread);
		if (thread->is_open)
			wake_ns = MIN(wake_ns, next_look_ns(watch, thread));
	}
	gputop_stacks_collect(&watch->stacks, false);
	if (wake_ns == INT64_MAX)
		return;
	uv_update_time(prepare->loop);
	uv_timer_start(&watch->timer, wake,
		       (uint64_t)MAX(0, wake_ns - gputop_now_ns()) / GPUTOP_NS_PER_MS + 1, 0);
}

static int
begin(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct watch *watch = state;

	(void)error;
	watch->live = live;
	watch->stacks.cpu = live->session->cpu;
	watch->seed[1] = (unsigned short)gputop_now_ns();
	uv_timer_init(&live->loop, &watch->timer);
	uv_prepare_init(&live->loop, &watch->prepare);
	watch->prepare.data = watch;
	uv_prepare_start(&watch->prepare, before_sleeping);
	return 0;
}

static void
finish(void *state, struct gputop_live *live)
{
	struct watch *watch = state;

	(void)live;
	if (!watch->live)
		return;
	uv_prepare_stop(&watch->prepare);
	uv_timer_stop(&watch->timer);
	while (watch->count)
		close_thread(watch, &watch->threads[--watch->count]);
	gputop_stacks_collect(&watch->stacks, true);
}

static int
close_watch(void *state, struct gputop_live *live, struct gputop_error *error)
{
	(void)error;
	finish(state, live);
	gputop_stacks_free(&((struct watch *)state)->stacks);
	return 0;
}

const struct gputop_service gputop_waits_service = {
	.state_bytes = sizeof(struct watch),
	.begin = begin,
	.finish = finish,
	.close = close_watch,
};

uint32_t
gputop_cpu_stack_of_snapshot(struct gputop_live *live, pid_t pid, const uint64_t *registers,
			     const void *stack, size_t stack_bytes)
{
	struct watch *watch = gputop_live_service_state(live, &gputop_waits_service);

	if (!watch)
		return GPUTOP_NONE;
	watch->stacks.cpu = live->session->cpu;
	return gputop_stacks_unwind(&watch->stacks, pid,
				    gputop_cpu_snapshot_new(registers, stack, stack_bytes));
}
