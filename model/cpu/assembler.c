#include "model/cpu/assembler.h"

#include "model/cpu/activity.h"
#include "model/cpu/totals.h"
#include "util/memory.h"

#include <stdlib.h>

#define MAX_KEYED 1024U /* frames and overlapping tasks that are open at once */

struct open_task {
	int64_t begin_ns;
	uint32_t kind; /* GPUTOP_NONE: it is not recorded */
};

/* The thread that has a thread id now, or had it last. */
struct thread_state {
	int32_t pid;
	bool ended;
	struct gputop_cpu_activity activity;
	struct open_task *tasks;
	uint32_t depth; /* it can pass GPUTOP_CPU_MAX_TASK_DEPTH */
};

struct keyed_task {
	int32_t pid;
	uint64_t key;
	struct gputop_cpu_task task;
};

struct gputop_cpu_assembler {
	struct gputop_cpu *cpu;
	int64_t now_ns;
	struct gputop_index tids;
	struct thread_state *states;
	size_t state_count;
	struct gputop_series spans; /* completed since the last call, in any order */
	struct keyed_task keyed[MAX_KEYED];
	size_t keyed_count;
	struct gputop_index pids; /* those that ever paused */
	bool *paused;
	size_t paused_count;
};

struct gputop_cpu_assembler *
gputop_cpu_assembler_new(struct gputop_cpu *cpu)
{
	struct gputop_cpu_assembler *assembler = gputop_alloc(1, sizeof(*assembler));

	assembler->cpu = cpu;
	assembler->spans = GPUTOP_SERIES_OF(struct gputop_cpu_span);
	return assembler;
}

void
gputop_cpu_assembler_free(struct gputop_cpu_assembler *assembler)
{
	for (size_t i = 0; i < assembler->state_count; i++)
		free(assembler->states[i].tasks);
	free(assembler->states);
	free(assembler->paused);
	gputop_index_free(&assembler->tids);
	gputop_index_free(&assembler->pids);
	gputop_series_free(&assembler->spans, NULL);
	free(assembler);
}

static void
count_lost(struct gputop_cpu *cpu, int64_t count)
{
	cpu->sampling.lost_records += count;
	cpu->changed |= count > 0;
}

static bool
is_paused(const struct gputop_cpu_assembler *assembler, int32_t pid)
{
	uint32_t number = gputop_index_find(&assembler->pids, &pid, sizeof(pid));

	return number != GPUTOP_NONE && assembler->paused[number];
}

static void
set_paused(struct gputop_cpu_assembler *assembler, int32_t pid, bool paused)
{
	if (paused == is_paused(assembler, pid))
		return;

	uint32_t number = gputop_index_add(&assembler->pids, &pid, sizeof(pid));
	if (number == assembler->paused_count)
		(void)GPUTOP_APPEND(assembler->paused, assembler->paused_count);
	assembler->paused[number] = paused;
	gputop_session_notice(assembler->cpu->session, GPUTOP_TOPIC_CPU,
			      "The program paused collection with __itt_pause(): "
			      "that time has no samples and no tasks.");
}

/* The last thread that there is room for stands for all later ones. */
static uint32_t
add_thread(struct gputop_cpu_assembler *assembler, const struct gputop_cpu_event *event)
{
	struct gputop_cpu *cpu = assembler->cpu;
	uint32_t last = GPUTOP_CPU_MAX_THREADS - 1;

	if (cpu->thread_count < last)
		return gputop_cpu_add_thread(cpu, event->pid, event->tid, assembler->now_ns);
	if (gputop_cpu_add_thread(cpu, 0, 0, assembler->now_ns) == last)
		gputop_cpu_name_thread(cpu, last, "(later threads)");
	return last;
}

static struct thread_state *
find_state(const struct gputop_cpu_assembler *assembler, int32_t pid, int32_t tid)
{
	int32_t key[] = { pid, tid };
	uint32_t number = gputop_index_find(&assembler->tids, key, sizeof(key));

	return number == GPUTOP_NONE ? NULL : &assembler->states[number];
}

static struct thread_state *
state_of(struct gputop_cpu_assembler *assembler, const struct gputop_cpu_event *event)
{
	/* Processes in PID namespaces of their own can use the same thread ids. */
	int32_t key[] = { event->pid, event->tid };
	uint32_t number = gputop_index_add(&assembler->tids, key, sizeof(key));
	bool is_new = number == assembler->state_count;
	struct thread_state *state =
		is_new ? GPUTOP_APPEND(assembler->states, assembler->state_count)
		       : &assembler->states[number];

	if (is_new || (state->ended && event->type == GPUTOP_CPU_EVENT_START)) {
		gputop_cpu_activity_flush(&state->activity, assembler->now_ns, &assembler->spans);
		*state = (struct thread_state){
			.pid = event->pid,
			.activity = { add_thread(assembler, event), .since_ns = assembler->now_ns },
			.tasks = state->tasks,
		};
	}
	return state;
}

static void
name_thread(struct gputop_cpu *cpu, const struct thread_state *state, const char *name)
{
	if (cpu->threads[state->activity.thread].tid)
		gputop_cpu_name_thread(cpu, state->activity.thread, name);
}

static void
start_thread(struct gputop_cpu_assembler *assembler, struct thread_state *state,
	     const struct gputop_cpu_event *event)
{
	const struct thread_state *parent =
		find_state(assembler, event->parent.pid, event->parent.tid);

	if (parent)
		name_thread(assembler->cpu, state,
			    assembler->cpu->threads[parent->activity.thread].name);
	if (event->pid == event->tid)
		set_paused(assembler, event->pid, false);
}

static void
begin_task(struct gputop_cpu_assembler *assembler, struct thread_state *state, uint32_t kind)
{
	if (!state->tasks)
		state->tasks = gputop_alloc(GPUTOP_CPU_MAX_TASK_DEPTH, sizeof(*state->tasks));
	if (state->depth < GPUTOP_CPU_MAX_TASK_DEPTH)
		state->tasks[state->depth] = (struct open_task){ assembler->now_ns, kind };
	state->depth++;
}

static void
end_task(struct gputop_cpu_assembler *assembler, struct thread_state *state)
{
	if (!state->depth || --state->depth >= GPUTOP_CPU_MAX_TASK_DEPTH)
		return;

	const struct open_task *open = &state->tasks[state->depth];
	gputop_cpu_add_task(assembler->cpu,
			    &(struct gputop_cpu_task){ open->begin_ns, assembler->now_ns,
						       state->activity.thread, open->kind,
						       state->depth });
}

static void
end_all_tasks(struct gputop_cpu_assembler *assembler, struct thread_state *state)
{
	if (state->depth > GPUTOP_CPU_MAX_TASK_DEPTH)
		state->depth = GPUTOP_CPU_MAX_TASK_DEPTH;
	while (state->depth)
		end_task(assembler, state);
}

static uint32_t
innermost_task(const struct thread_state *state)
{
	uint32_t depth =
		state->depth < GPUTOP_CPU_MAX_TASK_DEPTH ? state->depth : GPUTOP_CPU_MAX_TASK_DEPTH;

	return depth ? state->tasks[depth - 1].kind : GPUTOP_NONE;
}

static struct keyed_task *
find_keyed(struct gputop_cpu_assembler *assembler, const struct gputop_cpu_event *event)
{
	for (size_t i = 0; i < assembler->keyed_count; i++) {
		if (assembler->keyed[i].pid == event->pid &&
		    assembler->keyed[i].key == event->task.key)
			return &assembler->keyed[i];
	}
	return NULL;
}

/* As ITT has it, opening a key again does nothing. */
static void
open_keyed(struct gputop_cpu_assembler *assembler, const struct gputop_cpu_event *event,
	   struct gputop_cpu_task task)
{
	if (find_keyed(assembler, event))
		return;
	if (assembler->keyed_count == MAX_KEYED)
		count_lost(assembler->cpu, 1);
	else
		assembler->keyed[assembler->keyed_count++] =
			(struct keyed_task){ event->pid, event->task.key, task };
}

static void
close_keyed(struct gputop_cpu_assembler *assembler, struct keyed_task *keyed)
{
	if (!keyed)
		return;
	keyed->task.end_ns = assembler->now_ns;
	gputop_cpu_add_task(assembler->cpu, &keyed->task);
	*keyed = assembler->keyed[--assembler->keyed_count];
}

static void
apply_mark(struct gputop_cpu_assembler *assembler, struct thread_state *state,
	   const struct gputop_cpu_event *event)
{
	struct gputop_cpu_task task = {
		.begin_ns = assembler->now_ns,
		.end_ns = assembler->now_ns,
		.thread = state->activity.thread,
		.kind = is_paused(assembler, event->pid) ? GPUTOP_NONE : event->task.kind,
	};

	if (event->type == GPUTOP_CPU_EVENT_TASK_BEGIN) {
		begin_task(assembler, state, task.kind);
	} else if (event->type == GPUTOP_CPU_EVENT_OPEN) {
		open_keyed(assembler, event, task);
	} else if (event->task.key <= (uint64_t)event->time_ns && event->time_ns >= 0) {
		task.begin_ns -= event->time_ns - (int64_t)event->task.key;
		gputop_cpu_add_task(assembler->cpu, &task);
	}
}

static void
set_end(struct gputop_cpu_assembler *assembler, struct thread_state *state)
{
	struct gputop_cpu_thread *thread = &assembler->cpu->threads[state->activity.thread];

	thread->end_ns = assembler->now_ns;
	thread->changed = state->ended = true;
}

static void
end_thread(struct gputop_cpu_assembler *assembler, struct thread_state *state)
{
	if (state->ended)
		return;
	end_all_tasks(assembler, state);
	gputop_cpu_activity_flush(&state->activity, assembler->now_ns, &assembler->spans);
	state->activity.state = GPUTOP_CPU_BLOCKED;
	set_end(assembler, state);
}

static void
end_process(struct gputop_cpu_assembler *assembler, int32_t pid)
{
	for (size_t i = 0; i < assembler->state_count; i++) {
		if (assembler->states[i].pid == pid)
			end_thread(assembler, &assembler->states[i]);
	}
}

static uint32_t
location_of(struct gputop_cpu *cpu, struct gputop_cpu_site *site)
{
	if (!site->memo) {
		uint32_t module = gputop_cpu_add_module(cpu, site->module);
		struct gputop_cpu_location location = {
			gputop_cpu_add_function(cpu, site->function, module),
			site->file ? gputop_cpu_add_file(cpu, site->file) : GPUTOP_NONE,
			site->line,
		};

		/* Addresses are the first thing to do without. */
		if (site->address && cpu->locations.count < GPUTOP_CPU_MAX_SYMBOLS / 2) {
			location.address = site->address;
			location.build = gputop_cpu_add_build(cpu, site->build_id);
		}
		site->memo = gputop_cpu_add_location(cpu, location) + 1;
	}
	return site->memo - 1;
}

/* Near the limit, a new stack keeps only its leaf, so that self times stay right. */
uint32_t
gputop_cpu_add_trace(struct gputop_cpu *cpu, const struct gputop_cpu_trace *trace)
{
	struct gputop_cpu_site truncated = { GPUTOP_CPU_TRUNCATED, GPUTOP_CPU_UNKNOWN };
	uint32_t stack = GPUTOP_NONE;
	size_t count = trace->count;

	if (count > 1 && cpu->stacks.count > GPUTOP_CPU_MAX_STACKS / 8 * 7) {
		stack = gputop_cpu_add_stack(cpu, stack, location_of(cpu, &truncated));
		count = 1;
	}
	while (count--)
		stack = gputop_cpu_add_stack(cpu, stack, location_of(cpu, trace->sites[count]));
	return stack;
}

static void
add_sample(struct gputop_cpu_assembler *assembler, const struct thread_state *state,
	   const struct gputop_cpu_event *event)
{
	if (is_paused(assembler, event->pid))
		return;

	struct gputop_cpu_sample sample = { assembler->now_ns, event->sample.weight_ns,
					    state->activity.thread,
					    gputop_cpu_add_trace(assembler->cpu, event->payload),
					    innermost_task(state) };
	count_lost(assembler->cpu, !gputop_cpu_add_sample(assembler->cpu, &sample));
}

static void
switch_to(struct gputop_cpu_assembler *assembler, struct thread_state *state,
	  enum gputop_cpu_state next)
{
	if (!state->ended)
		gputop_cpu_activity_switch(&state->activity, next, assembler->now_ns,
					   &assembler->spans);
}

static void
apply(struct gputop_cpu_assembler *assembler, struct thread_state *state,
      const struct gputop_cpu_event *event)
{
	switch (event->type) {
	case GPUTOP_CPU_EVENT_START:
		start_thread(assembler, state, event);
		break;
	case GPUTOP_CPU_EVENT_EXIT:
	case GPUTOP_CPU_EVENT_THREAD_END:
		end_thread(assembler, state);
		break;
	case GPUTOP_CPU_EVENT_PROCESS_END:
		end_process(assembler, event->pid);
		break;
	case GPUTOP_CPU_EVENT_NAME:
		name_thread(assembler->cpu, state, event->payload);
		break;
	case GPUTOP_CPU_EVENT_RUN:
		switch_to(assembler, state, GPUTOP_CPU_RUNNING);
		break;
	case GPUTOP_CPU_EVENT_BLOCK:
		switch_to(assembler, state, GPUTOP_CPU_BLOCKED);
		break;
	case GPUTOP_CPU_EVENT_PREEMPT:
		switch_to(assembler, state, GPUTOP_CPU_PREEMPTED);
		break;
	case GPUTOP_CPU_EVENT_USAGE:
		gputop_cpu_activity_use(&state->activity, event->usage, assembler->now_ns,
					&assembler->spans);
		if (state->ended)
			set_end(assembler, state);
		break;
	case GPUTOP_CPU_EVENT_SAMPLE:
		/* It may have been running since before gputop attached. */
		if (!state->activity.has_usage && state->activity.state != GPUTOP_CPU_RUNNING)
			switch_to(assembler, state, GPUTOP_CPU_RUNNING);
		add_sample(assembler, state, event);
		break;
	case GPUTOP_CPU_EVENT_TASK_BEGIN:
	case GPUTOP_CPU_EVENT_OPEN:
	case GPUTOP_CPU_EVENT_STRETCH:
		apply_mark(assembler, state, event);
		break;
	case GPUTOP_CPU_EVENT_TASK_END:
		end_task(assembler, state);
		break;
	case GPUTOP_CPU_EVENT_CLOSE:
		close_keyed(assembler, find_keyed(assembler, event));
		break;
	case GPUTOP_CPU_EVENT_TASKS_LOST:
		state->depth = 0;
		break;
	case GPUTOP_CPU_EVENT_PAUSE:
	case GPUTOP_CPU_EVENT_RESUME:
		set_paused(assembler, event->pid, event->type == GPUTOP_CPU_EVENT_PAUSE);
		break;
	default:
		break;
	}
}

static int
compare_spans(const void *left, const void *right)
{
	const struct gputop_cpu_span *a = left, *b = right;

	return gputop_cpu_descending(b->end_ns, a->end_ns);
}

static void
add_spans(struct gputop_cpu_assembler *assembler)
{
	struct gputop_series *spans = &assembler->spans;
	const struct gputop_cpu_span *span;

	for (size_t i = 0; i < assembler->state_count; i++)
		gputop_cpu_activity_flush(&assembler->states[i].activity, assembler->now_ns, spans);
	if (spans->count)
		qsort(spans->items, spans->count, spans->item_size, compare_spans);
	GPUTOP_SERIES_EACH(span, spans)
		gputop_cpu_add_span(assembler->cpu, span);
	spans->count = 0;
}

void
gputop_cpu_assemble(struct gputop_cpu_assembler *assembler, const struct gputop_cpu_events *events,
		    int64_t until_ns)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct gputop_cpu_event *event = &events->items[i];

		if (event->time_ns > assembler->now_ns)
			assembler->now_ns = event->time_ns;
		if (event->type == GPUTOP_CPU_EVENT_READING)
			gputop_cpu_add_reading(assembler->cpu, event->payload);
		else if (event->tid > 0)
			apply(assembler, state_of(assembler, event), event);
	}
	if (until_ns > assembler->now_ns)
		assembler->now_ns = until_ns;
	add_spans(assembler);
	count_lost(assembler->cpu, events->lost);
}

void
gputop_cpu_assembler_finish(struct gputop_cpu_assembler *assembler)
{
	for (size_t i = 0; i < assembler->state_count; i++)
		end_all_tasks(assembler, &assembler->states[i]);
	while (assembler->keyed_count)
		close_keyed(assembler, assembler->keyed);
}
