/* The run as a timeline. */
#include "capture/export.h"
#include "capture/export/threads.h"
#include "model/compare/measure.h"
#include "model/device/devices.h"
#include "model/marks/marks.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* The ids between are those of threads.c. */
#define FIRST_CALLER_ID (8 * GPUTOP_FIRST_MADE_UP_ID)
#define FIRST_QUEUE_ID (9 * GPUTOP_FIRST_MADE_UP_ID)

struct trace {
	struct gputop_events events;
	struct gputop_trace_threads threads;
};

enum lane {
	LANE_FRAMES,
	LANE_CALLS,
	LANE_CPU_PASSES,
	LANE_GPU,
	LANE_GPU_PASSES,
	LANE_HITCHES,
	LANE_COUNT,
};

static const char *const lane_names[LANE_COUNT] = {
	"frames", "GL calls", "CPU passes", "GPU", "GPU passes", "hitches",
};

static int64_t
pid_of(const struct gputop_context *context)
{
	return context->pid ? context->pid : 1;
}

static struct gputop_track
stream_track(struct gputop_events *events, const struct gputop_stream *stream, enum lane lane)
{
	const struct gputop_context *context = stream->context;
	struct gputop_track process = { pid_of(context), 0 };
	struct gputop_track track = { process.pid,
				      GPUTOP_FIRST_MADE_UP_ID + stream->id * LANE_COUNT + lane };

	if (!gputop_events_is_new(events, track))
		return track;
	if (gputop_events_is_new(events, process))
		gputop_events_name(events, process,
				   gputop_context_info(context, GPUTOP_INFO_COMMAND, "program"));

	char *name = context->stream_count > 1
			     ? gputop_format("context %u, drawable %#" PRIx64 ": %s",
					     context->number, stream->drawable, lane_names[lane])
			     : gputop_format("context %u: %s", context->number, lane_names[lane]);
	gputop_events_name(events, track, name);
	free(name);
	return track;
}

/* Threads' calls overlap, so each has a track. So do a frame's queues. */
static struct gputop_track
extra_track(struct gputop_events *events, const struct gputop_stream *stream, int64_t id,
	    const char *title, uint32_t number)
{
	struct gputop_track track = { pid_of(stream->context), id };

	if (gputop_events_is_new(events, track)) {
		char *name = gputop_format("%s %u", title, number);

		gputop_events_name(events, track, name);
		free(name);
	}
	return track;
}

static struct gputop_track
other_thread_track(struct gputop_events *events, const struct gputop_stream *stream, uint32_t tid)
{
	return extra_track(events, stream, FIRST_CALLER_ID + tid, "GL calls on thread", tid);
}

static struct gputop_track
queue_track(struct gputop_events *events, const struct gputop_stream *stream, uint8_t queue)
{
	if (!queue)
		return stream_track(events, stream, LANE_GPU_PASSES);
	return extra_track(events, stream, FIRST_QUEUE_ID + (int64_t)stream->id * 256 + queue,
			   "GPU passes on queue", queue);
}

static void
write_frame_slice(struct gputop_events *events, const struct gputop_stream *stream, size_t index)
{
	const struct gputop_frame *frame = gputop_stream_frame(stream, index);
	struct gputop_track track = stream_track(events, stream, LANE_FRAMES);
	int64_t duration_ns = frame->frame_ns == GPUTOP_UNKNOWN ? frame->swap_ns : frame->frame_ns;

	if (duration_ns == GPUTOP_UNKNOWN)
		duration_ns = 0;
	/* The rows of a sampled log can be closer together than their frames are long. */
	if (index && duration_ns > frame->end_ns - frame[-1].end_ns)
		duration_ns = frame->end_ns - frame[-1].end_ns;

	gputop_events_slice(events, track, frame->end_ns - duration_ns, duration_ns, "frame",
			    "Frame");
	gputop_events_add_integer(events, "frame", frame->number);
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		gputop_events_add_number(events, gputop_metrics[i].key,
					 gputop_frame_metric(frame, i));
	if (frame->swap_ns != GPUTOP_UNKNOWN && frame->swap_ns <= duration_ns)
		gputop_events_slice(events, track, frame->end_ns - frame->swap_ns, frame->swap_ns,
				    "swap", "Swap");
	gputop_events_counter(events, track.pid, frame->end_ns, "frame_ms", stream->id,
			      gputop_ns_to_ms(frame->frame_ns));
}

/* A frame keeps each function's totals, and the place of its longest call. */
static void
write_call(struct gputop_events *events, const struct gputop_stream *stream,
	   const struct gputop_frame_call *call)
{
	if (call->longest_begin_ns == GPUTOP_UNKNOWN || call->longest_ns == GPUTOP_UNKNOWN)
		return;
	gputop_events_slice(events,
			    call->tid ? other_thread_track(events, stream, call->tid)
				      : stream_track(events, stream, LANE_CALLS),
			    call->longest_begin_ns, call->longest_ns, "gl",
			    gputop_context_name(stream->context, call->name));
	gputop_events_add_text(events, "class", gputop_call_class_names[call->call_class]);
	gputop_events_add_integer(events, "calls_in_frame", call->count);
	gputop_events_add_number(events, "total_ms", gputop_ns_to_ms(call->total_ns));
	gputop_events_add_integer(events, "bytes", call->bytes);
	if (call->object)
		gputop_events_add_text(events, "object",
				       gputop_context_name(stream->context, call->object - 1));
}

static bool
has_gpu_span(const struct gputop_frame_pass *pass)
{
	return pass->gpu_begin_ns != GPUTOP_UNKNOWN && pass->gpu_ns != GPUTOP_UNKNOWN;
}

/* GPU time leaves out idle gaps, so a pass's slice is stretched to hold the passes inside it. */
static int64_t
gpu_extent_ns(const struct gputop_context *context, const struct gputop_frame_detail *detail,
	      const struct gputop_frame_pass *outer)
{
	uint32_t depth = context->passes[outer->pass].depth;
	int64_t end_ns = outer->gpu_begin_ns + outer->gpu_ns;

	for (const struct gputop_frame_pass *pass = outer + 1;
	     pass < detail->passes + detail->pass_count &&
	     context->passes[pass->pass].depth > depth;
	     pass++) {
		if (has_gpu_span(pass) && pass->gpu_begin_ns + pass->gpu_ns > end_ns)
			end_ns = pass->gpu_begin_ns + pass->gpu_ns;
	}
	return end_ns - outer->gpu_begin_ns;
}

static void
write_pass(struct gputop_events *events, const struct gputop_stream *stream,
	   const struct gputop_frame_detail *detail, const struct gputop_frame_pass *pass)
{
	const struct gputop_context *context = stream->context;
	const char *name = gputop_context_name(context, context->passes[pass->pass].name);

	if (pass->cpu_begin_ns != GPUTOP_UNKNOWN && pass->cpu_ns != GPUTOP_UNKNOWN)
		gputop_events_slice(events, stream_track(events, stream, LANE_CPU_PASSES),
				    pass->cpu_begin_ns, pass->cpu_ns, "cpu_pass", name);
	if (has_gpu_span(pass)) {
		gputop_events_slice(events, queue_track(events, stream, pass->queue),
				    pass->gpu_begin_ns, gpu_extent_ns(context, detail, pass),
				    "gpu_pass", name);
		gputop_events_add_number(events, "gpu_ms", gputop_ns_to_ms(pass->gpu_ns));
	}
}

static void
write_frame(struct gputop_export *export, const struct gputop_stream *stream, size_t index)
{
	const struct gputop_frame *frame = gputop_stream_frame(stream, index);
	const struct gputop_frame_detail *detail = frame->detail;
	const struct gputop_context *context = stream->context;
	struct gputop_events *events = &((struct trace *)export->state)->events;

	write_frame_slice(events, stream, index);
	if (frame->gpu_begin_ns != GPUTOP_UNKNOWN && frame->gpu_ns != GPUTOP_UNKNOWN) {
		gputop_events_slice(events, stream_track(events, stream, LANE_GPU),
				    frame->gpu_begin_ns, frame->gpu_ns, "gpu", "GPU frame");
		gputop_events_add_integer(events, "frame", frame->number);
	}
	if (!detail)
		return;
	for (uint32_t i = 0; i < detail->call_count; i++)
		write_call(events, stream, &detail->calls[i]);
	for (uint32_t i = 0; i < detail->pass_count; i++)
		write_pass(events, stream, detail, &detail->passes[i]);
	for (uint32_t i = 0; i < detail->counter_count; i++) {
		uint32_t counter = context->sets[detail->counter_set].counters[i];

		gputop_events_counter(events, pid_of(context), frame->end_ns,
				      context->counters[counter].name, stream->id,
				      detail->counters[i]);
	}
}

static void
write_device(struct gputop_events *events, const struct gputop_device *device,
	     struct gputop_range range)
{
	struct gputop_track process = { GPUTOP_FIRST_MADE_UP_ID + device->number, 0 };
	const struct gputop_device_sample *sample;

	GPUTOP_SERIES_EACH_FRESH(sample, &device->samples) {
		if (!gputop_range_holds(range, sample->end_ns))
			continue;
		if (gputop_events_is_new(events, process))
			gputop_events_name(events, process, gputop_device_name(device));
		for (uint32_t i = 0; i < sample->value_count; i++)
			gputop_events_counter(
				events, process.pid, sample->end_ns,
				device->readings[sample->values[i].reading].counter.name, 0,
				sample->values[i].value);
	}
}

/* Marks are the run's, not a process's. */
static void
write_marks(struct gputop_events *events, const struct gputop_session *session)
{
	struct gputop_track process = { GPUTOP_FIRST_MADE_UP_ID - 1, 0 };
	const struct gputop_mark *mark;

	for (int kind = 0; kind < GPUTOP_MARK_KIND_COUNT; kind++) {
		bool is_output = kind == GPUTOP_MARK_OUTPUT;
		struct gputop_track track = { process.pid, process.pid - is_output };

		GPUTOP_SERIES_EACH_FRESH(mark, &session->marks->series[kind]) {
			if (!gputop_range_holds(session->range, mark->time_ns))
				continue;
			if (gputop_events_is_new(events, process))
				gputop_events_name(events, process, "Run");
			if (gputop_events_is_new(events, track))
				gputop_events_name(events, track, is_output ? "output" : "marks");
			gputop_events_instant(events, track, mark->time_ns, "mark", mark->name);
			gputop_events_add_text(events, "kind", gputop_mark_kind_names[kind]);
		}
	}
}

static void
commit(struct gputop_export *export)
{
	const struct gputop_session *session = export->session;
	struct trace *trace = export->state;

	gputop_trace_threads_write(&trace->threads, &trace->events, export);
	write_marks(&trace->events, session);
	for (size_t i = 0; i < session->devices->count; i++)
		write_device(&trace->events, session->devices->items[i], session->range);
}

static void
write_hitches(struct gputop_events *events, const struct gputop_stream *stream)
{
	static const char *const hitch_titles[GPUTOP_HITCH_KIND_COUNT] = { "Hitch", "Slow stretch",
									   "Hang" };
	struct gputop_stream_summary summary;

	gputop_summarize_stream_run(stream, &summary);
	for (size_t i = 0; i < summary.hitch_count; i++) {
		const struct gputop_hitch *hitch = &summary.hitches[i];
		char *name = gputop_format("%s: %s", hitch_titles[hitch->kind],
					   gputop_causes[hitch->cause].key);
		char *description = gputop_hitch_describe(stream->context, hitch);

		gputop_events_slice(events, stream_track(events, stream, LANE_HITCHES),
				    hitch->begin_ns, hitch->duration_ns, "hitch", name);
		gputop_events_add_integer(events, "frame", hitch->frame);
		gputop_events_add_integer(events, "frames", hitch->frames);
		gputop_events_add_text(events, "description", description);
		free(description);
		free(name);
	}
	gputop_stream_summary_free(&summary);
}

static void
write_messages(struct gputop_events *events, const struct gputop_context *context)
{
	for (uint32_t i = 0; i < context->message_count; i++) {
		const struct gputop_message *message = &context->messages[i];

		if (message->first_ns == GPUTOP_UNKNOWN ||
		    !gputop_range_holds(context->session->range, message->first_ns))
			continue;
		gputop_events_instant(events, stream_track(events, context->streams[0], LANE_CALLS),
				      message->first_ns, "message", message->text);
		gputop_events_add_integer(events, "count", message->count);
	}
}

static void
begin(struct gputop_export *export)
{
	gputop_events_begin(&((struct trace *)export->state)->events, export->out,
			    export->session->start_ns);
}

static int
end(struct gputop_export *export, __attribute__((unused)) struct gputop_error *error)
{
	const struct gputop_session *session = export->session;
	struct trace *trace = export->state;

	for (size_t i = 0; i < session->context_count; i++) {
		const struct gputop_context *context = session->contexts[i];

		if (!gputop_process_matches(context, export->process))
			continue;
		write_messages(&trace->events, context);
		for (size_t j = 0; j < context->stream_count; j++)
			write_hitches(&trace->events, context->streams[j]);
	}
	gputop_trace_threads_end(&trace->threads, &trace->events, session->cpu);
	gputop_events_end(&trace->events);
	return 0;
}

static void
release(void *state)
{
	struct trace *trace = state;

	gputop_events_free(&trace->events);
	gputop_trace_threads_free(&trace->threads);
}

const struct gputop_exporter gputop_trace_exporter = {
	.name = "trace",
	.state_size = sizeof(struct trace),
	.begin = begin,
	.frame = write_frame,
	.commit = commit,
	.end = end,
	.release = release,
};
