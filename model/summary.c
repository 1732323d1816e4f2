#include "model/summary.h"

#include "model/cpu/summary.h"
#include "model/device/devices.h"
#include "model/frames/analysis.h"
#include "model/memory/summary.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

static bool
is_vulkan(const struct gputop_context *context)
{
	return !strcmp(gputop_context_info(context, GPUTOP_INFO_API, ""), "vulkan");
}

/* NVIDIA's Vulkan driver makes an EGL context of its own, and does nothing with it. */
static bool
belongs_to_driver(const struct gputop_stream *stream)
{
	const struct gputop_context *context = stream->context;

	if (stream->frames.count || context->shares_work || is_vulkan(context))
		return false;
	for (size_t i = context->position;
	     i < context->session->context_count && i < context->position + 8; i++) {
		if (context->session->contexts[i]->pid == context->pid &&
		    is_vulkan(context->session->contexts[i]))
			return true;
	}
	return false;
}

/* `range` is NULL for the run's totals. */
static struct gputop_summary *
summarize(const struct gputop_session *session, const struct gputop_range *range)
{
	struct gputop_summary *summary = gputop_alloc(1, sizeof(*summary));

	summary->session = session;
	summary->range = range ? *range : session->range;
	for (const struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));) {
		if (belongs_to_driver(stream))
			continue;

		struct gputop_stream_summary *part =
			GPUTOP_APPEND(summary->streams, summary->stream_count);

		if (range) {
			gputop_summarize_stream(stream, *range, part);
			gputop_analysis_explain_hitches(part);
		} else {
			gputop_summarize_stream_run(stream, part);
		}
	}
	summary->devices = gputop_devices_summarize(session->devices, range);
	summary->cpu = gputop_cpu_summarize(session->cpu, range);
	summary->memory = gputop_memory_summarize(session->memory, range);
	return summary;
}

struct gputop_summary *
gputop_summarize_run(const struct gputop_session *session)
{
	return summarize(session, NULL);
}

struct gputop_summary *
gputop_summarize_range(const struct gputop_session *session, struct gputop_range range)
{
	return summarize(session, &range);
}

void
gputop_summary_free(struct gputop_summary *summary)
{
	if (!summary)
		return;
	for (size_t i = 0; i < summary->stream_count; i++)
		gputop_stream_summary_free(&summary->streams[i]);
	free(summary->streams);
	gputop_devices_summary_free(summary->devices);
	gputop_cpu_summary_free(summary->cpu);
	gputop_memory_summary_free(summary->memory);
	free(summary);
}
