#include "wrapper/gl/frame.h"

#include "wrapper/core/settings.h"
#include "wrapper/gl/check_in.h"

static uint16_t
extent(GLsizei pixels)
{
	return pixels > 0 && pixels <= UINT16_MAX ? (uint16_t)pixels : 0;
}

static __attribute__((cold, noinline)) void
apply_controls(struct gputop_probe *probe, int32_t counter_set, int32_t experiments)
{
	probe->counter_set_control = counter_set;
	probe->experiments_control = experiments;

	if (counter_set == GPUTOP_CONTROL_UNSET)
		counter_set = probe->default_counter_set;
	gputop_counters_want(&probe->counters, counter_set);

	if (experiments == GPUTOP_CONTROL_UNSET)
		experiments = gputop_settings()->experiments;
	probe->experiments = (uint8_t)((uint32_t)experiments % GPUTOP_EXPERIMENT_COMBINATIONS);
	gputop_scissor_forget(probe);
}

static inline void
begin_frame(struct gputop_probe *probe, int64_t now_ns)
{
	struct gputop_channel_header *header = probe->writer.output.channel.header;
	int32_t counter_set = atomic_load_explicit(&header->counter_set, memory_order_relaxed);
	int32_t experiments = atomic_load_explicit(&header->experiments, memory_order_relaxed);

	if ((counter_set != probe->counter_set_control ||
	     experiments != probe->experiments_control) &&
	    !probe->gl.blocked)
		apply_controls(probe, counter_set, experiments);

	probe->draws = probe->dispatches = probe->viewport_draws = 0;
	if (gputop_results_count(&probe->results) >= GPUTOP_MAX_WAITING_FRAMES) {
		probe->timer.frame.spoiled = true;
		gputop_output_notice(
			&probe->writer.output, GPUTOP_TOPIC_GPU_TIME,
			"The GPU fell more than %u frames behind, so some frames have no "
			"GPU time. gputop never waits for it.",
			GPUTOP_MAX_WAITING_FRAMES);
	} else if (!gputop_counters_are_idle(&probe->counters)) {
		gputop_counters_begin_frame(&probe->counters, now_ns);
	}
	if (probe->passes.depth > 0)
		gputop_passes_begin_frame(&probe->passes);
}

void
gputop_frame_start(struct gputop_probe *probe)
{
	apply_controls(probe, GPUTOP_CONTROL_UNSET, GPUTOP_CONTROL_UNSET);
	begin_frame(probe, gputop_now_ns());
}

void
gputop_frame_close(struct gputop_probe *probe)
{
	struct gputop_frame_record *record = &probe->writer.record;
	struct gputop_waiting_frame *closed = &probe->closed;

	probe->is_ready = false;
	closed->pass_count = 0;
	if (probe->targets.is_open)
		gputop_targets_end_pass(probe);
	if (probe->passes.frame_count > 0 || probe->passes.left_some_out)
		closed->pass_count = gputop_passes_end_frame(&probe->passes);
	closed->stamps = gputop_timer_end_frame(&probe->timer);
	closed->sample.slot = GPUTOP_NO_SAMPLE;
	if (probe->counters.backend)
		closed->sample = gputop_counters_end_frame(&probe->counters);

	record->experiments = probe->experiments;
	gputop_frame_writer_begin_swap(&probe->writer);
}

/* Returns whether results will follow. */
static inline bool
queue_results(struct gputop_probe *probe, uint64_t number, int64_t end_ns)
{
	struct gputop_waiting_frame *closed = &probe->closed;
	struct gputop_results *results = &probe->results;

	if (probe->calls.used_count > 0)
		gputop_calls_publish(&probe->calls, &probe->writer.output, number);
	if (closed->stamps.stamp_count == 0 && closed->sample.slot == GPUTOP_NO_SAMPLE &&
	    (!probe->timer.works || closed->stamps.spoiled || probe->gl.blocked ||
	     gputop_results_count(results) >= GPUTOP_MAX_WAITING_FRAMES)) {
		gputop_passes_publish_newest(&probe->passes, closed->pass_count, number);
		return false;
	}
	closed->number = number;
	closed->end_ns = end_ns;
	results->waiting[results->head++ % GPUTOP_WAITING_FRAME_PLACES] = *closed;
	return true;
}

static void
describe_drawable(struct gputop_probe *probe, const struct gputop_drawable *drawable)
{
	struct gputop_frame_record *record = &probe->writer.record;
	struct gputop_size size = drawable ? drawable->size : probe->viewport;
	int interval = drawable ? drawable->interval : 0;

	record->drawable = drawable ? drawable->id : 0;
	record->width = extent(size.width);
	record->height = extent(size.height);
	record->swap_interval = (int8_t)(interval > INT8_MAX ? INT8_MAX : interval);
}

void
gputop_frame_finish(struct gputop_probe *probe, int64_t end_ns,
		    const struct gputop_drawable *drawable, bool may_flush)
{
	struct gputop_frame_record *record = &probe->writer.record;

	gputop_frame_writer_end_swap(&probe->writer, end_ns);
	record->draws = probe->draws;
	record->dispatches = probe->dispatches;
	record->flags = queue_results(probe, record->frame, end_ns) ? GPUTOP_FRAME_AWAITS_GPU : 0;
	describe_drawable(probe, drawable);
	gputop_frame_writer_publish(&probe->writer);

	if (probe->messages)
		gputop_messages_publish(probe->messages, &probe->writer.output, record->frame);
	if (may_flush) {
		gputop_results_collect(probe, end_ns);
		if (end_ns >= probe->timer.next_calibration_ns)
			gputop_timer_calibrate(&probe->timer, end_ns);
	}
	if (end_ns >= probe->writer.next_check_in_ns)
		gputop_probe_check_in(probe, end_ns);
	begin_frame(probe, end_ns);
}

void
gputop_frame_cancel(struct gputop_probe *probe)
{
	int64_t now_ns = gputop_now_ns();

	queue_results(probe, 0, now_ns);
	begin_frame(probe, now_ns);
}

void
gputop_frame_publish_bare(struct gputop_probe *probe, int64_t begin_ns, int64_t end_ns,
			  uint32_t draws, uint32_t dispatches)
{
	struct gputop_frame_record *record = &probe->writer.record;

	record->frame++;
	record->swap_begin_ns = begin_ns;
	record->swap_end_ns = end_ns;
	record->cpu_before_swap_ns = record->cpu_after_swap_ns = GPUTOP_UNKNOWN;
	record->draws = draws;
	record->dispatches = dispatches;
	record->flags = 0;
	record->experiments = probe->experiments;
	describe_drawable(probe, NULL);
	gputop_output_write(&probe->writer.output, &record->header);
}
