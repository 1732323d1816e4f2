#include "wrapper/core/calls.h"

#include "wrapper/core/list.h"

#include <string.h>

/* A sampled call that took longer was a stall, which says nothing about its neighbours. */
#define USUAL_CALL_NS (50 * GPUTOP_NS_PER_US)
#define SLOW_CALL_NS (GPUTOP_NS_PER_MS / 2)

void
gputop_calls_count(struct gputop_calls *calls, unsigned function, uint32_t count, int64_t bytes)
{
	struct gputop_call_entry *total = &calls->totals[function];

	if (total->count == 0)
		calls->used[calls->used_count++] = (uint8_t)function;
	if (__builtin_add_overflow(total->count, count, &total->count))
		total->count = UINT32_MAX;
	if (bytes < 0 || total->bytes < 0 ||
	    __builtin_add_overflow(total->bytes, bytes, &total->bytes))
		total->bytes = GPUTOP_UNKNOWN;
}

static bool
keep_longest(struct gputop_call_entry *total, int64_t begin_ns, int64_t call_ns)
{
	if (call_ns < total->longest_ns)
		return false;
	total->longest_begin_ns = begin_ns;
	total->longest_ns = call_ns;
	return true;
}

bool
gputop_calls_add_time(struct gputop_calls *calls, unsigned function, struct gputop_interval call,
		      uint32_t weight)
{
	struct gputop_call_entry *total = &calls->totals[function];
	int64_t call_ns = call.end_ns - call.begin_ns;

	total->total_ns += call_ns > USUAL_CALL_NS ? call_ns : call_ns * weight;
	return keep_longest(total, call.begin_ns, call_ns) && call_ns >= SLOW_CALL_NS;
}

bool
gputop_calls_add(struct gputop_calls *calls, unsigned function, struct gputop_interval call,
		 uint32_t weight, int64_t bytes)
{
	gputop_calls_count(calls, function, 1, bytes);
	return gputop_calls_add_time(calls, function, call, weight);
}

/* When there is no room, the shortest call gives way. */
void
gputop_calls_set_object(struct gputop_calls *calls, unsigned function, const char *text)
{
	struct gputop_call_object *place = calls->objects, *shortest = place;

	for (; place < calls->objects + calls->object_count && place->function != function; place++)
		if (calls->totals[place->function].longest_ns <
		    calls->totals[shortest->function].longest_ns)
			shortest = place;
	if (place == calls->objects + GPUTOP_MAX_CALL_OBJECTS)
		place = shortest;
	else if (place == calls->objects + calls->object_count)
		calls->object_count++;
	place->function = function;
	*(char *)mempcpy(place->text, text, strnlen(text, sizeof(place->text) - 1)) = '\0';
}

void
gputop_calls_merge(struct gputop_calls *calls, const struct gputop_calls *more)
{
	for (uint32_t i = 0; i < more->used_count; i++) {
		const struct gputop_call_entry *call = &more->totals[more->used[i]];
		struct gputop_call_entry *total = &calls->totals[more->used[i]];

		gputop_calls_count(calls, more->used[i], call->count, call->bytes);
		total->total_ns += call->total_ns;
		keep_longest(total, call->longest_begin_ns, call->longest_ns);
	}
}

uint16_t
gputop_calls_name(struct gputop_calls *calls, struct gputop_output *output, unsigned function)
{
	const struct gputop_timed_function *described = &calls->functions[function];
	struct gputop_call_entry *total = &calls->totals[function];

	if (!calls->is_named[function]) {
		total->name = (uint16_t)gputop_output_fixed_name(output, described->name, SIZE_MAX);
		total->call_class = (uint16_t)described->call_class;
		calls->is_named[function] = true;
	}
	return total->name;
}

void
gputop_calls_forget(struct gputop_calls *calls)
{
	for (uint32_t i = 0; i < calls->used_count; i++) {
		struct gputop_call_entry *total = &calls->totals[calls->used[i]];

		*total = (struct gputop_call_entry){ total->name, total->call_class };
	}
	calls->used_count = calls->object_count = 0;
}

static void
publish_object(const struct gputop_calls *calls, const struct gputop_call_object *object,
	       struct gputop_output *output, uint64_t frame)
{
	union gputop_record_buffer record;

	record.call_object = (struct gputop_call_object_record){
		{ GPUTOP_RECORD_CALL_OBJECT, sizeof(record.call_object),
		  calls->totals[object->function].name },
		frame,
	};
	gputop_record_append(&record, object->text, sizeof(object->text));
	gputop_output_write(output, gputop_record_finish(&record));
}

void
gputop_calls_publish(struct gputop_calls *calls, struct gputop_output *output, uint64_t frame)
{
	struct gputop_list list;

	gputop_list_begin(&list, output, GPUTOP_RECORD_CALLS, frame);
	for (uint32_t i = 0; i < calls->used_count; i++) {
		struct gputop_call_entry *total = &calls->totals[calls->used[i]];

		gputop_calls_name(calls, output, calls->used[i]);
		if (total->bytes < 0)
			total->bytes = GPUTOP_UNKNOWN;
		gputop_list_add(&list, total, sizeof(*total));
	}
	gputop_list_end(&list);
	for (uint32_t i = 0; frame && i < calls->object_count; i++)
		if (*calls->objects[i].text)
			publish_object(calls, &calls->objects[i], output, frame);
	gputop_calls_forget(calls);
}
