#include "wrapper/core/calls.h"

#include <string.h>

#define CALLS_PER_RECORD                                                                           \
	((GPUTOP_RECORD_BLOCK_BYTES - sizeof(struct gputop_calls_record)) /                        \
	 sizeof(struct gputop_call_entry))

void
gputop_calls_merge(struct gputop_calls *calls, const struct gputop_calls *more)
{
	for (uint32_t i = 0; i < more->used_count; i++)
		gputop_calls_add_total(calls, more->used[i], more->totals[more->used[i]]);
}

static struct gputop_call_entry
take(struct gputop_calls *calls, struct gputop_output *output, uint8_t index)
{
	const struct gputop_timed_function *function = &gputop_timed_functions[index];
	struct gputop_call_entry call = calls->totals[index];

	if (!calls->is_named[index]) {
		call.name = (uint16_t)gputop_output_fixed_name(output, function->name,
							       strlen(function->name));
		call.call_class = (uint16_t)function->call_class;
		calls->is_named[index] = true;
	}
	calls->totals[index] = (struct gputop_call_entry){ call.name, call.call_class };
	return call;
}

void
gputop_calls_publish(struct gputop_calls *calls, struct gputop_output *output, uint64_t frame)
{
	union gputop_record_buffer record;

	for (uint32_t done = 0; done < calls->used_count;) {
		uint32_t count = 0;

		while (done < calls->used_count && count < CALLS_PER_RECORD)
			record.calls.calls[count++] = take(calls, output, calls->used[done++]);
		record.calls.frame = frame;
		record.header = (struct gputop_record){
			GPUTOP_RECORD_CALLS,
			(uint16_t)(sizeof(record.calls) + count * sizeof(struct gputop_call_entry)),
			count,
		};
		if (frame)
			gputop_output_write(output, &record.header);
	}
	calls->used_count = 0;
}
