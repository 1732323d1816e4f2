#include "model/frames/idle.h"

#include "model/cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

#define MOSTLY 0.7
#define RECENT_NS (30 * GPUTOP_NS_PER_S)
/* The process's load is read five times a second, so it says little about a shorter gap. */
#define MIN_READ_GAP_NS (500 * GPUTOP_NS_PER_MS)
#define WORKING_CORES 0.5

/* A busy animation may never have been seen in its event loop, but these are known by name. */
static bool
is_in_known_event_loop(const struct gputop_cpu *cpu, uint32_t place)
{
	static const char *const loops[] = {
		"g_main_context_iterat",
		"g_main_loop_run",
		"QEventDispatcher",
		"QEventLoop::",
		"glfwWaitEvents",
		"SDL_WaitEvent",
		"XNextEvent",
		"xcb_wait_for_event",
		"glutMainLoop",
	};
	size_t depth = 0;
	char **names = gputop_cpu_stack_names(cpu, gputop_waits_place(cpu, place)->stack, &depth);
	bool is_known = false;

	for (size_t i = 0; i < depth; i++) {
		for (size_t j = 0; j < GPUTOP_COUNT(loops); j++)
			is_known |= strstr(names[i], loops[j]) != NULL;
		free(names[i]);
	}
	free(names);
	return is_known;
}

/* A poll() somewhere else, say for a download, holds the program up like any other wait. */
static bool
waits_in_event_loop(const struct gputop_cpu *cpu, int32_t pid, int32_t tid, struct gputop_range gap,
		    const struct gputop_wait_summary *waits)
{
	struct gputop_range before = { gap.begin_ns - RECENT_NS, gap.begin_ns };
	struct gputop_range after = { gap.end_ns + 1, gap.end_ns + RECENT_NS };
	uint32_t place = waits->places[GPUTOP_WAIT_EVENTS];

	return waits->share[GPUTOP_WAIT_EVENTS] >= MOSTLY &&
	       (is_in_known_event_loop(cpu, place) ||
		gputop_waits_count(cpu, pid, tid, &before, place) ||
		gputop_waits_count(cpu, pid, tid, &after, place));
}

bool
gputop_process_rests(const struct gputop_context *context, uint32_t tid, struct gputop_range gap)
{
	const struct gputop_cpu *cpu = context->session->cpu;
	struct gputop_wait_summary waits =
		gputop_waits_summarize(cpu, context->pid, (int32_t)tid, &gap);

	return waits_in_event_loop(cpu, context->pid, (int32_t)tid, gap, &waits);
}

bool
gputop_frame_waits_for_events(const struct gputop_context *context,
			      const struct gputop_frame *frame)
{
	if ((double)frame->wait_ns < MOSTLY * (double)frame->frame_ns ||
	    (frame->frame_ns >= MIN_READ_GAP_NS && frame->process_cores >= WORKING_CORES))
		return false;
	return gputop_process_rests(
		context, frame->tid,
		(struct gputop_range){ frame->end_ns - frame->frame_ns, frame->end_ns });
}
