/* The tracks that come from one stream's frames. */
#include "util/memory.h"
#include "web/api/tracks.h"

#include <stdlib.h>

/* The GPU can run this many frames behind, so earlier frames can have work in the range. */
#define GPU_LAG_FRAMES 4U
/* Past this many frames to a pixel, passes would be a solid bar that is slow to work out. */
#define MAX_PASS_FRAMES_PER_PIXEL 32
#define MAX_QUEUES 16U

struct frames {
	const struct gputop_timeline *timeline;
	const struct gputop_stream *stream;
	size_t first, end;
};

static json_t *
facts(const struct frames *frames)
{
	return json_pack("{sI}", "stream", (json_int_t)frames->stream->id);
}

static int64_t
begin_ns(const struct gputop_frame *frame)
{
	return frame->frame_ns < 0 ? frame->end_ns : frame->end_ns - frame->frame_ns;
}

/* One pass for all of them: over a long run, the time goes into reading the frames. */
static void
add_metrics(const struct frames *frames)
{
	static const enum gputop_metric metrics[] = { GPUTOP_METRIC_GPU, GPUTOP_METRIC_DRAWS };
	bool all = gputop_timeline_wants(frames->timeline, GPUTOP_TRACKS_METRICS);
	struct gputop_track_plot times = gputop_plot_begin(frames->timeline, 2);
	struct gputop_track_plot plots[GPUTOP_COUNT(metrics)];

	for (size_t m = 0; m < GPUTOP_COUNT(metrics); m++)
		plots[m] = gputop_plot_begin(frames->timeline, 3);
	for (size_t i = frames->first; i < frames->end; i++) {
		const struct gputop_frame *frame = gputop_stream_frame(frames->stream, i);

		if (gputop_timeline_wants(frames->timeline, GPUTOP_TRACKS_FRAMES))
			gputop_plot_add(&times, begin_ns(frame), frame->end_ns,
					gputop_ns_to_ms(frame->frame_ns), frame);
		for (size_t m = 0; all && m < GPUTOP_COUNT(metrics); m++)
			gputop_plot_add(&plots[m], begin_ns(frame), frame->end_ns,
					gputop_frame_metric(frame, metrics[m]), NULL);
	}
	gputop_plot_end(&times, GPUTOP_TRACKS_FRAMES, "Frame time", "ms", facts(frames));
	gputop_plot_end(&plots[0], GPUTOP_TRACKS_METRICS, "GPU time", "ms", facts(frames));
	gputop_plot_end(&plots[1], GPUTOP_TRACKS_METRICS, "Draws", "", facts(frames));
}

/* A lane for the CPU, and one for each queue. */
struct pass_lanes {
	struct gputop_lane cpu, queues[MAX_QUEUES];
	const char *queue_names[MAX_QUEUES]; /* NULL where the API names none */
};

static void
add_frame_passes(const struct gputop_context *context, const struct gputop_frame *frame,
		 struct pass_lanes *lanes)
{
	struct gputop_lane *cpu = &lanes->cpu;
	uint32_t span_count = frame->detail ? frame->detail->span_count : 0;
	int64_t swap_ns = frame->swap_ns > 0 ? frame->swap_ns : 0;

	if (frame->frame_ns >= 0)
		gputop_lane_add_span(cpu, 0, "Frame", begin_ns(frame), frame->frame_ns - swap_ns);
	if (swap_ns)
		gputop_lane_add_span(cpu, 0, "Swap", frame->end_ns - swap_ns, swap_ns);
	if (span_count == 0)
		gputop_lane_add_span(lanes->queues, 0, "GPU work", frame->gpu_begin_ns,
				     frame->gpu_ns);
	for (uint32_t i = 0; i < span_count; i++) {
		const struct gputop_frame_span *span = &frame->detail->spans[i];

		lanes->queue_names[span->queue % MAX_QUEUES] =
			gputop_context_name(context, span->name);
		gputop_lane_add_span(&lanes->queues[span->queue % MAX_QUEUES], 0, "GPU work",
				     span->begin_ns, span->gpu_ns);
	}
	for (uint32_t i = 0; frame->detail && i < frame->detail->pass_count; i++) {
		const struct gputop_frame_pass *run = &frame->detail->passes[i];
		const struct gputop_pass *pass = &context->passes[run->pass];
		const char *name = gputop_context_name(context, pass->name);

		gputop_lane_add_span(cpu, pass->depth + 1, name, run->cpu_begin_ns, run->cpu_ns);
		gputop_lane_add_span(&lanes->queues[run->queue % MAX_QUEUES], pass->depth + 1, name,
				     run->gpu_begin_ns, run->gpu_ns);
	}
}

static void
add_passes(const struct frames *frames)
{
	const struct gputop_timeline *timeline = frames->timeline;
	size_t first = frames->first > GPU_LAG_FRAMES ? frames->first - GPU_LAG_FRAMES : 0;
	struct pass_lanes lanes = { 0 };

	if (frames->end - frames->first >
	    (size_t)timeline->query->width * MAX_PASS_FRAMES_PER_PIXEL) {
		json_object_set_new(gputop_timeline_add(timeline, GPUTOP_TRACKS_PASSES, "Passes",
							facts(frames)),
				    "note", json_string("Zoom in to see passes"));
		return;
	}
	lanes.cpu = gputop_lane_begin(timeline);
	for (size_t i = 0; i < MAX_QUEUES; i++)
		lanes.queues[i] = gputop_lane_begin(timeline);
	for (size_t i = first; i < frames->end; i++)
		add_frame_passes(frames->stream->context, gputop_stream_frame(frames->stream, i),
				 &lanes);
	gputop_lane_end(&lanes.cpu, GPUTOP_TRACKS_PASSES, "CPU passes", facts(frames));
	for (size_t i = 0; i < MAX_QUEUES; i++)
		gputop_lane_end(&lanes.queues[i], GPUTOP_TRACKS_PASSES,
				lanes.queue_names[i] ? lanes.queue_names[i] : "GPU passes",
				facts(frames));
}

/* Of each function's calls in a frame, only the longest has a known place in time. */
static void
add_calls(const struct frames *frames)
{
	struct gputop_lane lanes[GPUTOP_CALL_CLASS_COUNT];

	for (size_t i = 0; i < GPUTOP_COUNT(lanes); i++)
		lanes[i] = gputop_lane_begin(frames->timeline);
	for (size_t i = frames->first; i < frames->end; i++) {
		const struct gputop_frame_detail *detail =
			gputop_stream_frame(frames->stream, i)->detail;

		for (uint32_t c = 0; detail && c < detail->call_count; c++) {
			const struct gputop_frame_call *call = &detail->calls[c];

			gputop_lane_add_span(
				&lanes[call->call_class], 0,
				gputop_context_name(frames->stream->context, call->name),
				call->longest_begin_ns, call->longest_ns);
		}
	}
	for (size_t i = 0; i < GPUTOP_COUNT(lanes); i++)
		gputop_lane_end(&lanes[i], GPUTOP_TRACKS_CALLS, gputop_call_class_names[i],
				facts(frames));
}

static void
add_counters(const struct frames *frames)
{
	const struct gputop_context *context = frames->stream->context;
	struct gputop_track_plot *plots = gputop_alloc(context->counter_count, sizeof(*plots));

	for (uint32_t c = 0; c < context->counter_count; c++)
		plots[c] = gputop_plot_begin_counter(frames->timeline, GPUTOP_TRACKS_COUNTERS,
						     context->counters[c].name);
	for (size_t i = frames->first; i < frames->end; i++) {
		const struct gputop_frame *frame = gputop_stream_frame(frames->stream, i);
		const struct gputop_frame_detail *detail = frame->detail;
		const struct gputop_counter_set *set;

		if (!detail || (uint32_t)detail->counter_set >= context->set_count)
			continue;
		set = &context->sets[detail->counter_set];
		for (uint32_t c = 0; c < detail->counter_count && c < set->counter_count; c++)
			gputop_plot_add(&plots[set->counters[c]], begin_ns(frame), frame->end_ns,
					detail->counters[c], NULL);
	}
	for (uint32_t c = 0; c < context->counter_count; c++)
		gputop_plot_end(&plots[c], GPUTOP_TRACKS_COUNTERS, context->counters[c].name,
				context->counters[c].unit, facts(frames));
	free(plots);
}

void
gputop_timeline_add_stream(const struct gputop_timeline *timeline,
			   const struct gputop_stream *stream)
{
	const struct gputop_context *context = stream->context;
	struct frames frames = { timeline, stream,
				 gputop_stream_search(stream, timeline->range.begin_ns),
				 gputop_stream_search(stream, timeline->range.end_ns) };

	/* The frame that the end of the range cuts through. */
	if (frames.end < stream->frames.count &&
	    begin_ns(gputop_stream_frame(stream, frames.end)) < timeline->range.end_ns)
		frames.end++;
	if (gputop_timeline_wants(timeline, GPUTOP_TRACKS_FRAMES) ||
	    gputop_timeline_wants(timeline, GPUTOP_TRACKS_METRICS))
		add_metrics(&frames);
	if (gputop_timeline_wants(timeline, GPUTOP_TRACKS_PASSES))
		add_passes(&frames);
	if (gputop_timeline_wants(timeline, GPUTOP_TRACKS_CALLS) && context->names.count)
		add_calls(&frames);
	if (gputop_timeline_wants(timeline, GPUTOP_TRACKS_COUNTERS) && context->counter_count)
		add_counters(&frames);
}
