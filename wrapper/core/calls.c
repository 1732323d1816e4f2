#include "wrapper/core/calls.h"

#include "wrapper/core/list.h"

#include <string.h>

void
gputop_calls_merge(struct gputop_calls *calls, const struct gputop_calls *more)
{
	for (uint32_t i = 0; i < more->used_count; i++)
		gputop_calls_add_total(calls, more->used[i], more->totals[more->used[i]]);
}

static struct gputop_call_entry
take(struct gputop_calls *calls, struct gputop_output *output, uint8_t index)
{
	const struct gputop_timed_function *function = &calls->functions[index];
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
	struct gputop_list list;

	gputop_list_begin(&list, output, GPUTOP_RECORD_CALLS, frame);
	for (uint32_t i = 0; i < calls->used_count; i++) {
		struct gputop_call_entry call = take(calls, output, calls->used[i]);

		gputop_list_add(&list, &call, sizeof(call));
	}
	gputop_list_end(&list);
	calls->used_count = 0;
}
