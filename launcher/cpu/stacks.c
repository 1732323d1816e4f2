#include "launcher/cpu/stacks.h"

#include "launcher/cpu/pipeline.h"
#include "model/cpu/assembler.h"
#include "model/cpu/boundary.h"
#include "model/session.h"
#include "query/cpu/resolver.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Reading symbols can take long. Past these, a look does without its stack. */
#define MAX_DELAY_NS GPUTOP_NS_PER_S
#define MAX_UNANSWERED 128U
/* Waking the unwinder costs more than a stack, so once a run is under way ordinary ones wait. */
#define PROMPT_STACKS 100U
#define BATCH_NS (150 * GPUTOP_NS_PER_MS)

struct gputop_queued_look {
	struct gputop_look look;
	struct gputop_wait_place place; /* it owns the target */
	uint64_t serial;                /* of the stack that it awaits, or 0 */
};

/* Returns false, and frees the payload, if there is no unwinder. */
static bool
submit(struct gputop_stacks *stacks, struct gputop_cpu_event event)
{
	struct gputop_cpu_events events = { 0 };

	if (!stacks->resolver)
		stacks->resolver = gputop_cpu_start_resolver(true);
	stacks->sent_ns = event.time_ns = gputop_now_ns();
	gputop_cpu_events_add(&events, event);
	if (stacks->resolver) {
		gputop_resolver_submit(stacks->resolver, &events);
		if (event.type != GPUTOP_CPU_EVENT_STACK || event.stack.is_unusual ||
		    stacks->sent < PROMPT_STACKS)
			gputop_resolver_advance(stacks->resolver, event.time_ns);
	}
	gputop_cpu_events_free(&events);
	return stacks->resolver != NULL;
}

void
gputop_stacks_hold_process(struct gputop_stacks *stacks, pid_t pid)
{
	submit(stacks, (struct gputop_cpu_event){ .type = GPUTOP_CPU_EVENT_START, .pid = pid });
}

void
gputop_stacks_release_process(struct gputop_stacks *stacks, pid_t pid)
{
	submit(stacks, (struct gputop_cpu_event){ .type = GPUTOP_CPU_EVENT_EXIT, .pid = pid });
}

/* Returns the stack's serial number, or 0. */
static uint64_t
ask(struct gputop_stacks *stacks, pid_t pid, struct gputop_cpu_snapshot *snapshot, bool is_unusual)
{
	struct gputop_cpu_event event = { .type = GPUTOP_CPU_EVENT_STACK,
					  .pid = pid,
					  .stack = { stacks->sent + 1, is_unusual },
					  .payload = snapshot };

	return submit(stacks, event) ? ++stacks->sent : 0;
}

void
gputop_stacks_add_look(struct gputop_stacks *stacks, struct gputop_look look,
		       struct gputop_sight sight, bool is_unusual)
{
	struct gputop_queued_look queued = {
		look, { sight.call, sight.target, .stack = GPUTOP_NONE, .kind = sight.kind }
	};

	if (sight.snapshot && stacks->sent - stacks->answered < MAX_UNANSWERED)
		queued.serial = ask(stacks, look.pid, sight.snapshot, is_unusual);
	else
		free(sight.snapshot);
	*GPUTOP_APPEND(stacks->queue, stacks->count) = queued;
}

static void
take_answers(struct gputop_stacks *stacks)
{
	struct gputop_cpu_events events = { 0 };

	gputop_resolver_collect(stacks->resolver, &events);
	for (size_t i = 0; i < events.count; i++) {
		const struct gputop_cpu_event *event = &events.items[i];

		if (event->type != GPUTOP_CPU_EVENT_STACK)
			continue;
		stacks->answered = event->stack.serial;
		stacks->last_stack = gputop_cpu_add_trace(stacks->cpu, event->payload);
		for (size_t j = 0; j < stacks->count; j++) {
			if (stacks->queue[j].serial == stacks->answered)
				stacks->queue[j].place.stack = stacks->last_stack;
		}
	}
	gputop_cpu_events_free(&events);
}

static void
add_to_session(struct gputop_cpu *cpu, struct gputop_queued_look *queued)
{
	gputop_cpu_refine_wait(cpu, &queued->place);
	queued->look.place = gputop_waits_add_place(cpu, queued->place);
	gputop_waits_add_look(cpu, &queued->look);
	free((char *)queued->place.target);
	if (queued->look.place >= GPUTOP_MAX_WAIT_PLACES)
		gputop_session_notice(
			cpu->session, GPUTOP_TOPIC_CPU,
			"Threads have waited in over %u places; later waits have no call or stack.",
			GPUTOP_MAX_WAIT_PLACES);
}

void
gputop_stacks_collect(struct gputop_stacks *stacks, bool wait)
{
	size_t done = 0;

	if (stacks->answered < stacks->sent) {
		if (wait ||
		    (stacks->count && gputop_now_ns() - stacks->queue->look.time_ns > BATCH_NS))
			gputop_resolver_advance(stacks->resolver, stacks->sent_ns);
		if (wait)
			gputop_resolver_wait(stacks->resolver);
		take_answers(stacks);
	}
	for (; done < stacks->count; done++) {
		struct gputop_queued_look *queued = &stacks->queue[done];

		if (!wait && queued->serial > stacks->answered &&
		    gputop_now_ns() - queued->look.time_ns < MAX_DELAY_NS)
			break;
		add_to_session(stacks->cpu, queued);
	}
	stacks->count -= done;
	if (stacks->count)
		memmove(stacks->queue, stacks->queue + done,
			stacks->count * sizeof(*stacks->queue));
	stacks->cpu->waits.complete_ns =
		stacks->count ? stacks->queue->look.time_ns - 1 : INT64_MAX;
}

uint32_t
gputop_stacks_unwind(struct gputop_stacks *stacks, pid_t pid, struct gputop_cpu_snapshot *snapshot)
{
	uint64_t serial = ask(stacks, pid, snapshot, true);

	gputop_stacks_collect(stacks, true);
	return serial && serial == stacks->answered ? stacks->last_stack : GPUTOP_NONE;
}

void
gputop_stacks_free(struct gputop_stacks *stacks)
{
	for (size_t i = 0; i < stacks->count; i++)
		free((char *)stacks->queue[i].place.target);
	free(stacks->queue);
	if (stacks->resolver)
		gputop_resolver_free(stacks->resolver);
	*stacks = (struct gputop_stacks){ stacks->cpu };
}
