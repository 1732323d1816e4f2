#include "model/cpu/cpu.h"

#include "model/cpu/totals.h"
#include "model/text.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Far enough from the ends of int64_t that differences of times cannot overflow. */
#define MAX_TIME_NS (INT64_MAX / 4)

const char *const gputop_cpu_method_names[GPUTOP_CPU_METHOD_COUNT] = { NULL, "perf", "timer" };

static const void *
last_of(const struct gputop_series *series)
{
	return series->count ? gputop_series_at(series, series->count - 1) : NULL;
}

struct gputop_range
gputop_cpu_known_part(const struct gputop_cpu *cpu, struct gputop_range range)
{
	const struct gputop_cpu_reading *last = last_of(&cpu->readings);

	return gputop_cpu_clip(range, cpu->session->start_ns,
			       last ? last->end_ns : cpu->session->end_ns);
}

struct gputop_range
gputop_cpu_kept_part(const struct gputop_cpu *cpu, struct gputop_range range)
{
	return gputop_cpu_clip(gputop_cpu_known_part(cpu, range), cpu->forgotten_ns, INT64_MAX);
}

static bool
is_stretch(int64_t begin_ns, int64_t end_ns)
{
	return begin_ns >= 0 && begin_ns <= end_ns && end_ns <= MAX_TIME_NS;
}

uint32_t
gputop_cpu_add_thread(struct gputop_cpu *cpu, int32_t pid, int32_t tid, int64_t begin_ns)
{
	if (cpu->thread_count == GPUTOP_CPU_MAX_THREADS || !is_stretch(begin_ns, begin_ns))
		return GPUTOP_NONE;
	*GPUTOP_APPEND(cpu->threads, cpu->thread_count) = (struct gputop_cpu_thread){
		pid, tid, gputop_strdup("thread"), begin_ns, GPUTOP_UNKNOWN, true,
	};
	return cpu->thread_count - 1;
}

void
gputop_cpu_name_thread(struct gputop_cpu *cpu, uint32_t thread, const char *name)
{
	struct gputop_cpu_thread *named = &cpu->threads[thread];
	char *clean = gputop_text_clean(name, GPUTOP_MAX_NAME_BYTES);

	named->changed |= strcmp(clean, named->name) != 0;
	free(named->name);
	named->name = clean;
}

const char *
gputop_cpu_intern(struct gputop_cpu *cpu, const char *text)
{
	struct gputop_index *texts = &cpu->indexes->texts;
	char *clean = gputop_text_clean(text, GPUTOP_CPU_MAX_NAME_BYTES);
	uint32_t number = texts->count < 2 * GPUTOP_CPU_MAX_SYMBOLS
				  ? gputop_index_add(texts, clean, strlen(clean))
				  : gputop_index_find(texts, clean, strlen(clean));

	free(clean);
	return number == GPUTOP_NONE ? NULL : gputop_index_key(texts, number);
}

/* An item's key is its first `key_size` bytes, which hold no padding. */
static uint32_t
find_or_add(struct gputop_series *series, struct gputop_index *index, const void *item,
	    size_t key_size, uint32_t limit)
{
	if (series->count >= limit)
		return gputop_index_find(index, item, key_size);

	uint32_t number = gputop_index_add(index, item, key_size);
	if (number == series->count)
		memcpy(gputop_series_append(series), item, series->item_size);
	return number;
}

uint32_t
gputop_cpu_add_module(struct gputop_cpu *cpu, const char *path)
{
	struct gputop_cpu_module module = { .path = gputop_cpu_intern(cpu, path) };

	if (!module.path)
		return GPUTOP_NONE;

	const char *slash = strrchr(module.path, '/');
	module.owner = gputop_code_owner(module.path);
	module.name = slash ? slash + 1 : module.path;
	return find_or_add(&cpu->modules, &cpu->indexes->modules, &module,
			   offsetof(struct gputop_cpu_module, owner), GPUTOP_CPU_MAX_SYMBOLS);
}

static uint32_t
add_text(struct gputop_cpu *cpu, struct gputop_series *series, struct gputop_index *index,
	 const char *text)
{
	text = gputop_cpu_intern(cpu, text);
	return text ? find_or_add(series, index, &text, sizeof(text), GPUTOP_CPU_MAX_SYMBOLS)
		    : GPUTOP_NONE;
}

uint32_t
gputop_cpu_add_file(struct gputop_cpu *cpu, const char *path)
{
	return add_text(cpu, &cpu->files, &cpu->indexes->files, path);
}

uint32_t
gputop_cpu_add_build(struct gputop_cpu *cpu, const char *build_id)
{
	return add_text(cpu, &cpu->builds, &cpu->indexes->builds, build_id);
}

uint32_t
gputop_cpu_add_function(struct gputop_cpu *cpu, const char *name, uint32_t module)
{
	struct gputop_cpu_function function = { gputop_cpu_intern(cpu, name), module };

	if (!function.name || module >= cpu->modules.count)
		return GPUTOP_NONE;
	return find_or_add(&cpu->functions, &cpu->indexes->functions, &function,
			   sizeof(function.name) + sizeof(module), GPUTOP_CPU_MAX_SYMBOLS);
}

uint32_t
gputop_cpu_add_location(struct gputop_cpu *cpu, struct gputop_cpu_location location)
{
	if (location.function >= cpu->functions.count ||
	    (location.file != GPUTOP_NONE && location.file >= cpu->files.count) ||
	    (location.address && location.build >= cpu->builds.count))
		return GPUTOP_NONE;
	if (cpu->locations.count < GPUTOP_CPU_MAX_SYMBOLS)
		location.same_line =
			gputop_index_add(&cpu->indexes->lines, &location,
					 offsetof(struct gputop_cpu_location, address));
	return find_or_add(&cpu->locations, &cpu->indexes->locations, &location,
			   offsetof(struct gputop_cpu_location, same_line), GPUTOP_CPU_MAX_SYMBOLS);
}

uint32_t
gputop_cpu_add_stack(struct gputop_cpu *cpu, uint32_t caller, uint32_t location)
{
	struct gputop_cpu_stack stack = { location, caller, 1 };

	if (location >= cpu->locations.count ||
	    (caller != GPUTOP_NONE && caller >= cpu->stacks.count))
		return GPUTOP_NONE;
	if (caller != GPUTOP_NONE)
		stack.depth += gputop_cpu_stack(cpu, caller)->depth;
	if (stack.depth > GPUTOP_CPU_MAX_DEPTH)
		return GPUTOP_NONE;
	return find_or_add(&cpu->stacks, &cpu->indexes->stacks, &stack,
			   offsetof(struct gputop_cpu_stack, depth), GPUTOP_CPU_MAX_STACKS);
}

uint32_t
gputop_cpu_add_task_kind(struct gputop_cpu *cpu, const char *domain, const char *name,
			 bool is_frame)
{
	struct gputop_cpu_task_kind kind = { gputop_cpu_intern(cpu, domain),
					     gputop_cpu_intern(cpu, name), is_frame };

	if (!kind.domain || !kind.name)
		return GPUTOP_NONE;
	return find_or_add(&cpu->task_kinds, &cpu->indexes->task_kinds, &kind,
			   2 * sizeof(const char *) + sizeof(bool), GPUTOP_CPU_MAX_TASK_KINDS);
}

bool
gputop_cpu_add_sample(struct gputop_cpu *cpu, const struct gputop_cpu_sample *sample)
{
	const struct gputop_cpu_sample *last = last_of(&cpu->samples);

	if (!is_stretch(last ? last->time_ns : 0, sample->time_ns) ||
	    sample->thread >= cpu->thread_count || sample->stack >= cpu->stacks.count ||
	    (sample->task_kind != GPUTOP_NONE && sample->task_kind >= cpu->task_kinds.count))
		return false;
	*(struct gputop_cpu_sample *)gputop_series_append(&cpu->samples) = *sample;
	return true;
}

bool
gputop_cpu_add_span(struct gputop_cpu *cpu, const struct gputop_cpu_span *span)
{
	const struct gputop_cpu_span *last = last_of(&cpu->spans);

	if (!is_stretch(span->begin_ns, span->end_ns) || (last && span->end_ns < last->end_ns) ||
	    span->end_ns - span->begin_ns > GPUTOP_CPU_MAX_SPAN_NS ||
	    (int64_t)span->running_ns + span->preempted_ns > span->end_ns - span->begin_ns ||
	    span->thread >= cpu->thread_count)
		return false;
	*(struct gputop_cpu_span *)gputop_series_append(&cpu->spans) = *span;
	return true;
}

bool
gputop_cpu_add_task(struct gputop_cpu *cpu, const struct gputop_cpu_task *task)
{
	const struct gputop_cpu_task *last = last_of(&cpu->tasks);

	if (!is_stretch(task->begin_ns, task->end_ns) || (last && task->end_ns < last->end_ns) ||
	    task->thread >= cpu->thread_count || task->kind >= cpu->task_kinds.count ||
	    task->depth >= GPUTOP_CPU_MAX_TASK_DEPTH)
		return false;
	*(struct gputop_cpu_task *)gputop_series_append(&cpu->tasks) = *task;
	if (task->end_ns - task->begin_ns > cpu->longest_task_ns)
		cpu->longest_task_ns = task->end_ns - task->begin_ns;
	return true;
}

bool
gputop_cpu_add_reading(struct gputop_cpu *cpu, const struct gputop_cpu_reading *reading)
{
	const struct gputop_cpu_reading *last = last_of(&cpu->readings);

	if (!is_stretch(reading->begin_ns, reading->end_ns) ||
	    (last && reading->begin_ns < last->end_ns))
		return false;
	*(struct gputop_cpu_reading *)gputop_series_append(&cpu->readings) = *reading;
	return true;
}
