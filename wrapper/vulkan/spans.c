#include "wrapper/vulkan/spans.h"

/* They are kept in order of their beginnings, which is nearly the order that they come in. */
void
gputop_vk_spans_add(struct gputop_vk_spans *spans, struct gputop_vk_span span)
{
	if (spans->count == GPUTOP_VK_MAX_SPANS)
		gputop_vk_spans_total(spans);

	uint32_t place = spans->count++;
	for (; place > 0 && spans->all[place - 1].begin_ns > span.begin_ns; place--)
		spans->all[place] = spans->all[place - 1];
	spans->all[place] = span;
}

void
gputop_vk_spans_total(struct gputop_vk_spans *spans)
{
	for (const struct gputop_vk_span *span = spans->all; span < spans->all + spans->count;
	     span++) {
		if (!spans->has_total) {
			spans->has_total = true;
			spans->total_shown_ns = span->shown_ns;
			spans->total_end_ns = span->begin_ns;
		}
		if (span->begin_ns > spans->total_end_ns)
			spans->total_end_ns = span->begin_ns;
		if (span->end_ns > spans->total_end_ns) {
			spans->total_ns += span->end_ns - spans->total_end_ns;
			spans->total_end_ns = span->end_ns;
		}
	}
	spans->count = 0;
}
