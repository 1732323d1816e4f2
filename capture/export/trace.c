/* The run as a timeline. */
#include "capture/export.h"
#include "capture/export/events.h"
#include "model/compare/measure.h"
#include "model/cpu/cpu.h"
#include "model/device/devices.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* Above any id that Linux gives out: for tracks that are no thread, and for devices. */
#define FIRST_MADE_UP_ID INT64_C(10000000)

enum lane {
	LANE_FRAMES,
	LANE_CALLS,
	LANE_CPU_PASSES,
	LANE_GPU,
	LANE_GPU_PASSES,
	LANE_COUNT,
};

static const char *const lane_names[LANE_COUNT] = {
	"frames", "GL calls", "CPU passes", "GPU", "GPU passes",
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
				      FIRST_MADE_UP_ID + stream->id * LANE_COUNT + lane };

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
	gputop_events_slice(events, stream_track(events, stream, LANE_CALLS),
			    call->longest_begin_ns, call->longest_ns, "gl",
			    gputop_context_name(stream->context, call->name));
	gputop_events_add_text(events, "class", gputop_call_class_names[call->call_class]);
	gputop_events_add_integer(events, "calls_in_frame", call->count);
	gputop_events_add_number(events, "total_ms", gputop_ns_to_ms(call->total_ns));
	gputop_events_add_integer(events, "bytes", call->bytes);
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
		gputop_events_slice(events, stream_track(events, stream, LANE_GPU_PASSES),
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
	struct gputop_events *events = export->state;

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
write_task(struct gputop_events *events, const struct gputop_cpu *cpu,
	   const struct gputop_cpu_task *task)
{
	const struct gputop_cpu_task_kind *kind = gputop_cpu_task_kind(cpu, task->kind);
	const struct gputop_cpu_thread *thread = &cpu->threads[task->thread];
	/* ITT frames overlap tasks freely, so each domain's are apart from the threads. */
	struct gputop_track track = { thread->pid, kind->is_frame
							   ? 2 * FIRST_MADE_UP_ID + task->kind
							   : thread->tid };

	if (gputop_events_is_new(events, track))
		gputop_events_name(events, track, kind->is_frame ? kind->domain : thread->name);
	gputop_events_slice(events, track, task->begin_ns, task->end_ns - task->begin_ns, "task",
			    kind->name);
	gputop_events_add_text(events, "domain", kind->domain);
}

static void
write_device(struct gputop_events *events, const struct gputop_device *device,
	     struct gputop_range range)
{
	struct gputop_track process = { FIRST_MADE_UP_ID + device->number, 0 };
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

static void
write_tasks_and_devices(struct gputop_export *export)
{
	const struct gputop_session *session = export->session;
	const struct gputop_cpu_task *task;

	GPUTOP_SERIES_EACH_FRESH(task, &session->cpu->tasks) {
		if (gputop_range_holds(session->range, task->end_ns) &&
		    gputop_thread_in_process(export->session, task->thread, export->process))
			write_task(export->state, session->cpu, task);
	}
	for (size_t i = 0; i < session->devices->count; i++)
		write_device(export->state, session->devices->items[i], session->range);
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
	gputop_events_begin(export->state, export->out, export->session->start_ns);
}

static int
end(struct gputop_export *export, __attribute__((unused)) struct gputop_error *error)
{
	const struct gputop_session *session = export->session;

	for (size_t i = 0; i < session->context_count; i++) {
		if (gputop_process_matches(session->contexts[i], export->process))
			write_messages(export->state, session->contexts[i]);
	}
	gputop_events_end(export->state);
	return 0;
}

static void
release(void *state)
{
	gputop_events_free(state);
}

const struct gputop_exporter gputop_trace_exporter = {
	.name = "trace",
	.state_size = sizeof(struct gputop_events),
	.begin = begin,
	.frame = write_frame,
	.commit = write_tasks_and_devices,
	.end = end,
	.release = release,
};
