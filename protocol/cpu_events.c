#include "protocol/cpu_events.h"

#include "util/memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static size_t
size_of(const struct gputop_cpu_event *event)
{
	return sizeof(*event) + (event->payload ? malloc_usable_size(event->payload) : 0);
}

void
gputop_cpu_events_add(struct gputop_cpu_events *events, struct gputop_cpu_event event)
{
	*GPUTOP_APPEND(events->items, events->count) = event;
	events->bytes += size_of(&event);
}

void
gputop_cpu_events_add_text(struct gputop_cpu_events *events, struct gputop_cpu_event event,
			   const char *text, size_t max_bytes)
{
	event.payload = gputop_format("%.*s", (int)max_bytes, text);
	gputop_cpu_events_add(events, event);
}

void
gputop_cpu_events_add_mapping(struct gputop_cpu_events *events, struct gputop_cpu_event event,
			      const struct gputop_cpu_mapping *mapping, const char *path,
			      size_t max_bytes)
{
	size_t length = strnlen(path, max_bytes);
	struct gputop_cpu_mapping *copy = gputop_alloc(1, sizeof(*copy) + length + 1);

	*copy = *mapping;
	memcpy(copy->path, path, length);
	event.type = GPUTOP_CPU_EVENT_MAP;
	event.payload = copy;
	gputop_cpu_events_add(events, event);
}

struct gputop_cpu_snapshot *
gputop_cpu_snapshot_new(const uint64_t *registers, const void *stack, size_t stack_bytes)
{
	struct gputop_cpu_snapshot *snapshot =
		gputop_realloc(NULL, 1, sizeof(*snapshot) + stack_bytes);

	memcpy(snapshot->registers, registers, sizeof(snapshot->registers));
	memcpy(snapshot->stack, stack, stack_bytes);
	snapshot->stack_bytes = stack_bytes;
	return snapshot;
}

void
gputop_cpu_events_add_sample(struct gputop_cpu_events *events, struct gputop_cpu_event event,
			     const uint64_t *registers, const void *stack, size_t stack_bytes)
{
	event.type = GPUTOP_CPU_EVENT_SAMPLE;
	event.payload = registers ? gputop_cpu_snapshot_new(registers, stack, stack_bytes) : NULL;
	gputop_cpu_events_add(events, event);
}

void
gputop_cpu_events_move(struct gputop_cpu_events *to, struct gputop_cpu_events *from, size_t count)
{
	to->lost += from->lost;
	from->lost = 0;
	if (!count)
		return;
	for (size_t i = 0; i < count; i++) {
		from->bytes -= size_of(&from->items[i]);
		gputop_cpu_events_add(to, from->items[i]);
	}
	from->count -= count;
	memmove(from->items, from->items + count, from->count * sizeof(*from->items));
}

static int
compare_events(const void *left, const void *right)
{
	const struct gputop_cpu_event *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

size_t
gputop_cpu_events_sort(struct gputop_cpu_events *events, int64_t time_ns)
{
	size_t due = 0;

	for (size_t i = 0; i < events->count; i++) {
		events->items[i].order = (uint32_t)i;
		due += events->items[i].time_ns <= time_ns;
	}
	if (due)
		qsort(events->items, events->count, sizeof(*events->items), compare_events);
	return due;
}

void
gputop_cpu_events_free(struct gputop_cpu_events *events)
{
	for (size_t i = 0; i < events->count; i++)
		free(events->items[i].payload);
	free(events->items);
	*events = (struct gputop_cpu_events){ 0 };
}
