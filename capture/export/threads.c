#include "capture/export/threads.h"

#include "model/compare/measure.h"
#include "model/cpu/cpu.h"
#include "util/memory.h"

#include <stdlib.h>

/* A thread's own track has its tasks. These are beside it. */
enum lane {
	LANE_ITT_FRAMES = 2,
	LANE_STATE,
	LANE_WAITS,
	LANE_SAMPLES,
};

/* The functions of a thread's last sample, outermost first, and since when each was there. */
struct gputop_open_stack {
	struct {
		uint32_t function;
		int64_t begin_ns;
	} * calls;
	uint32_t depth;
	int64_t end_ns;
};

static struct gputop_track
lane_track(struct gputop_events *events, int32_t pid, int32_t tid, enum lane lane, const char *name)
{
	static const char *const lane_names[] = {
		[LANE_STATE] = "state",
		[LANE_WAITS] = "waits",
		[LANE_SAMPLES] = "samples",
	};
	struct gputop_track track = { pid, lane * GPUTOP_FIRST_MADE_UP_ID + tid };

	if (gputop_events_is_new(events, track)) {
		char *title = gputop_format("%s %d: %s", name, tid, lane_names[lane]);

		gputop_events_name(events, track, title);
		free(title);
	}
	return track;
}

static struct gputop_track
thread_track(struct gputop_events *events, const struct gputop_cpu_thread *thread, enum lane lane)
{
	return lane_track(events, thread->pid, thread->tid, lane, thread->name);
}

static void
write_task(struct gputop_events *events, const struct gputop_cpu *cpu,
	   const struct gputop_cpu_task *task)
{
	const struct gputop_cpu_task_kind *kind = gputop_cpu_task_kind(cpu, task->kind);
	const struct gputop_cpu_thread *thread = &cpu->threads[task->thread];
	/* ITT frames overlap tasks freely, so each domain's are apart from the threads. */
	struct gputop_track track = {
		thread->pid, kind->is_frame ? LANE_ITT_FRAMES * GPUTOP_FIRST_MADE_UP_ID + task->kind
					    : thread->tid
	};

	if (gputop_events_is_new(events, track))
		gputop_events_name(events, track, kind->is_frame ? kind->domain : thread->name);
	gputop_events_slice(events, track, task->begin_ns, task->end_ns - task->begin_ns, "task",
			    kind->name);
	gputop_events_add_text(events, "domain", kind->domain);
}

/* Between these, the thread waits. */
static void
write_span(struct gputop_events *events, const struct gputop_cpu *cpu,
	   const struct gputop_cpu_span *span)
{
	gputop_events_slice(events, thread_track(events, &cpu->threads[span->thread], LANE_STATE),
			    span->begin_ns, span->end_ns - span->begin_ns, "thread_state",
			    span->preempted_ns > span->running_ns ? "Preempted" : "Running");
	gputop_events_add_number(events, "running_ms", gputop_ns_to_ms(span->running_ns));
	gputop_events_add_number(events, "preempted_ms", gputop_ns_to_ms(span->preempted_ns));
	gputop_events_add_integer(events, "waits", span->waits);
	gputop_events_add_integer(events, "preemptions", span->preemptions);
}

/* A look says where the thread was at one moment, and nothing of when it got there. */
static void
write_look(struct gputop_events *events, const struct gputop_cpu *cpu,
	   const struct gputop_look *look)
{
	const struct gputop_wait_place *place = gputop_waits_place(cpu, look->place);

	if (!place || place->kind == GPUTOP_WAIT_RUNNING)
		return;
	gputop_events_instant(events,
			      lane_track(events, look->pid, look->tid, LANE_WAITS, "thread"),
			      look->time_ns, "wait",
			      place->call ? place->call : gputop_wait_kind_names[place->kind]);
	gputop_events_add_text(events, "kind", gputop_wait_kind_names[place->kind]);
	gputop_events_add_text(events, "target", place->target);
	gputop_events_add_text(events, "under", place->api_function);
	gputop_events_add_text(events, "caller", place->caller);
}

/* Outermost first, which is how readers nest slices of equal length. */
static void
close_calls(struct gputop_events *events, const struct gputop_cpu *cpu, uint32_t thread,
	    struct gputop_open_stack *open, uint32_t kept)
{
	for (uint32_t i = kept; i < open->depth; i++) {
		const struct gputop_cpu_function *function =
			gputop_cpu_function(cpu, open->calls[i].function);

		gputop_events_slice(events,
				    thread_track(events, &cpu->threads[thread], LANE_SAMPLES),
				    open->calls[i].begin_ns, open->end_ns - open->calls[i].begin_ns,
				    "sample", function->name);
		gputop_events_add_text(events, "module",
				       gputop_cpu_module(cpu, function->module)->name);
	}
	open->depth = kept;
}

/*
 * Every reader draws slices, and few draw samples. So samples that follow each other become a flame
 * chart: a function is one slice for as long as it stays on the stack.
 */
static void
add_sample(struct gputop_events *events, const struct gputop_cpu *cpu,
	   struct gputop_open_stack *open, const struct gputop_cpu_sample *sample)
{
	uint32_t functions[GPUTOP_CPU_MAX_DEPTH], depth = 0, kept = 0;
	int64_t begin_ns = sample->time_ns - sample->weight_ns;
	bool follows = open->calls && begin_ns - open->end_ns < sample->weight_ns / 2;

	for (uint32_t stack = sample->stack;
	     stack != GPUTOP_NONE && depth < GPUTOP_COUNT(functions);
	     stack = gputop_cpu_stack(cpu, stack)->caller)
		functions[depth++] = gputop_cpu_leaf(cpu, stack);
	while (follows && kept < depth && kept < open->depth &&
	       open->calls[kept].function == functions[depth - 1 - kept])
		kept++;
	close_calls(events, cpu, sample->thread, open, kept);

	open->calls = gputop_realloc(open->calls, depth, sizeof(*open->calls));
	for (; open->depth < depth; open->depth++) {
		open->calls[open->depth].function = functions[depth - 1 - open->depth];
		open->calls[open->depth].begin_ns = follows ? open->end_ns : begin_ns;
	}
	open->end_ns = sample->time_ns;
}

static bool
wants(const struct gputop_export *export, int64_t time_ns, uint32_t thread)
{
	return gputop_range_holds(export->session->range, time_ns) &&
	       gputop_thread_in_process(export->session, thread, export->process);
}

static bool
wants_process(const struct gputop_export *export, int32_t pid)
{
	for (size_t i = 0; export->process && i < export->session->context_count; i++) {
		const struct gputop_context *context = export->session->contexts[i];

		if (context->pid == pid && gputop_process_matches(context, export->process))
			return true;
	}
	return !export->process;
}

void
gputop_trace_threads_write(struct gputop_trace_threads *threads, struct gputop_events *events,
			   const struct gputop_export *export)
{
	const struct gputop_cpu *cpu = export->session->cpu;
	const struct gputop_cpu_sample *sample;
	const struct gputop_cpu_task *task;
	const struct gputop_cpu_span *span;
	const struct gputop_look *look;

	while (threads->count < cpu->thread_count)
		(void)GPUTOP_APPEND(threads->stacks, threads->count);
	GPUTOP_SERIES_EACH_FRESH(task, &cpu->tasks) {
		if (wants(export, task->end_ns, task->thread))
			write_task(events, cpu, task);
	}
	GPUTOP_SERIES_EACH_FRESH(span, &cpu->spans) {
		if (wants(export, span->end_ns, span->thread))
			write_span(events, cpu, span);
	}
	GPUTOP_SERIES_EACH_FRESH(sample, &cpu->samples) {
		if (wants(export, sample->time_ns, sample->thread))
			add_sample(events, cpu, &threads->stacks[sample->thread], sample);
	}
	GPUTOP_SERIES_EACH_FRESH(look, &cpu->waits.looks) {
		if (gputop_range_holds(export->session->range, look->time_ns) &&
		    wants_process(export, look->pid))
			write_look(events, cpu, look);
	}
}

void
gputop_trace_threads_end(struct gputop_trace_threads *threads, struct gputop_events *events,
			 const struct gputop_cpu *cpu)
{
	for (uint32_t i = 0; i < threads->count; i++)
		close_calls(events, cpu, i, &threads->stacks[i], 0);
}

void
gputop_trace_threads_free(struct gputop_trace_threads *threads)
{
	for (size_t i = 0; i < threads->count; i++)
		free(threads->stacks[i].calls);
	free(threads->stacks);
}
