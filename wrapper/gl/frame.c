#include "wrapper/gl/frame.h"

#include "wrapper/gl/check_in.h"
#include "wrapper/gl/groups.h"

#include <string.h>

#define METERED_STAMPS 6
/* So many in a row show a threaded driver. */
#define SLOW_ANSWERS 3
/* How long results wait where each poll makes the program wait for such a driver. */
#define LATEST_POLL_NS (GPUTOP_NS_PER_S / 2)
#define LATEST_POLL_FRAMES 32U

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
	probe->writer.record.experiments = probe->experiments;
	gputop_scissor_forget(probe);
}

static inline void
begin_counts(struct gputop_probe *probe)
{
	probe->draws = probe->viewport_draws = 0;
	memset(probe->counts, 0, sizeof(probe->counts));
	if (probe->passes.depth > 0)
		gputop_passes_begin_frame(&probe->passes);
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
	begin_counts(probe);
}

void
gputop_frame_start(struct gputop_probe *probe)
{
	probe->writer.record.measured = GPUTOP_MEASURED_BINDS | GPUTOP_MEASURED_SPIN;
	gputop_shaders_start(&probe->shaders);
	probe->shaders.times_draws = probe->budget.detail == GPUTOP_DETAIL_FULL;
	apply_controls(probe, GPUTOP_CONTROL_UNSET, GPUTOP_CONTROL_UNSET);
	begin_frame(probe, gputop_now_ns());
}

static inline void
close_work(struct gputop_probe *probe)
{
	struct gputop_waiting_frame *closed = &probe->closed;

	gputop_probe_unready(probe);
	gputop_probe_count_uploads(probe);
	closed->pass_count = 0;
	closed->shaders = (struct gputop_shader_frame){ 0 };
	closed->sample.slot = GPUTOP_NO_SAMPLE;
	if (probe->shaders.listed_count > 0)
		closed->shaders = gputop_shaders_end_frame(probe);
	if (probe->targets.is_open)
		gputop_targets_end_pass(probe);
	closed->stamps = gputop_timer_end_frame(&probe->timer);
	if (probe->passes.needs_ending || probe->targets.has_groups) {
		gputop_groups_catch_up(probe);
		closed->pass_count = gputop_passes_end_frame(
			&probe->passes,
			probe->refuses_passes ? GPUTOP_NO_PLACE : closed->stamps.stamp_count);
	}
}

void
gputop_frame_close(struct gputop_probe *probe)
{
	if (probe->budget.is_metering)
		probe->close_begin_ns = gputop_now_ns();
	close_work(probe);
	if (probe->counters.backend)
		probe->closed.sample = gputop_counters_end_frame(&probe->counters);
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
	closed->number = number;
	closed->end_ns = end_ns;
	if (closed->stamps.stamp_count == 0 && closed->sample.slot == GPUTOP_NO_SAMPLE &&
	    (!probe->timer.works || closed->stamps.spoiled || probe->gl.blocked ||
	     gputop_results_count(results) >= GPUTOP_MAX_WAITING_FRAMES)) {
		gputop_results_publish_now(probe, closed);
		return false;
	}
	if (probe->gl.quirks & GPUTOP_QUIRK_POLL_WAITS)
		closed->fence = gputop_timer_fence(&probe->timer);
	results->waiting[results->head++ % GPUTOP_WAITING_FRAME_PLACES] = *closed;
	return true;
}

static inline void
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

static inline void
take_counts(const struct gputop_probe *probe, struct gputop_frame_record *record)
{
	memcpy(record->counts, probe->counts, sizeof(record->counts));
	record->draws = probe->draws;
}

static __attribute__((noinline)) void
take_spin(struct gputop_probe *probe)
{
	struct gputop_frame_record *record = &probe->writer.record;
	struct gputop_spin *spin = &probe->spin;

	record->spin_us = (uint32_t)(spin->frame_ns / GPUTOP_NS_PER_US);
	record->measured |= GPUTOP_MEASURED_SPIN;
	if (spin->is_unknown)
		record->measured &= (uint8_t)~GPUTOP_MEASURED_SPIN;
	spin->is_news = spin->frame_ns > 0 || spin->is_unknown;
	spin->frame_ns = 0;
	spin->is_unknown = false;
}

static void
plan(struct gputop_probe *probe, const struct gputop_frame_record *record)
{
	struct gputop_frame_record *next = &probe->writer.record;
	struct gputop_usage usage = {
		.frames = record->frame,
		.stamps = probe->timer.head,
		.timed_calls = probe->stopwatch.timed_calls,
		.timed_turns = probe->shaders.timed_turns,
		.draws = record->draws,
		.binds = record->counts[GPUTOP_COUNTED_PROGRAM_BINDS] +
			 record->counts[GPUTOP_COUNTED_TEXTURE_BINDS] +
			 record->counts[GPUTOP_COUNTED_FRAMEBUFFER_BINDS],
	};
	uint32_t requests = atomic_load_explicit(
		&probe->writer.output.channel.header->draw_requests, memory_order_relaxed);

	gputop_budget_plan(&probe->budget, record->swap_end_ns, usage);
	probe->timer.metered_stamps = METERED_STAMPS;
	next->probe_ns = probe->budget.cost_ns;
	if (next->probe_ns)
		next->measured |= GPUTOP_MEASURED_PROBE;
	probe->shaders.times_draws |= requests != probe->draw_requests;
	probe->draw_requests = requests;
}

/* `closing_ns` is what the probe took just before the frame's end. */
static __attribute__((cold, noinline)) void
keep_to_budget(struct gputop_probe *probe, const struct gputop_frame_record *record,
	       int64_t closing_ns)
{
	struct gputop_budget *budget = &probe->budget;

	if (budget->is_metering)
		gputop_budget_meter(budget, &budget->frame_end,
				    closing_ns + gputop_now_ns() - record->swap_end_ns);
	if (probe->timer.quickest_stamp_ns)
		gputop_budget_meter(budget, &budget->stamp, probe->timer.quickest_stamp_ns);
	probe->timer.quickest_stamp_ns = probe->timer.metered_stamps = 0;
	budget->is_metering = false;
	probe->shaders.times_draws = budget->detail == GPUTOP_DETAIL_FULL;
	if (gputop_budget_is_due(budget, record->swap_end_ns, probe->closed.stamps.stamp_count,
				 record->draws))
		plan(probe, record);
}

static inline void
collect(struct gputop_probe *probe, int64_t now_ns)
{
	gputop_results_collect(probe, now_ns);
	if (now_ns >= probe->timer.next_calibration_ns)
		gputop_timer_calibrate(&probe->timer, now_ns);
}

/* The disjoint flag and the query buffer's binding are questions of the usual kind. */
static bool
polls_freely(const struct gputop_probe *probe)
{
	return probe->gl.quirks & GPUTOP_QUIRK_FREE_POLLS &&
	       !(probe->gl.features & GPUTOP_GL_HAS_DISJOINT) &&
	       !probe->tracked.buffers[GL_QUERY_BUFFER % GPUTOP_BUFFER_TARGET_SLOTS];
}

/*
 * A question makes the program wait for a threaded driver (Mesa's glthread, NVIDIA's threaded
 * optimizations) to catch up. Where the frame's end has not done that, results are collected after
 * a call of the program's that has, or else seldom.
 */
static __attribute__((cold, noinline)) bool
defers_poll(struct gputop_probe *probe, int64_t now_ns)
{
	struct gputop_results *results = &probe->results;

	if (polls_freely(probe))
		return false;
	if (!results->is_threaded) {
		results->slow_answers =
			gputop_timer_answers_slowly(&probe->timer) ? results->slow_answers + 1 : 0;
		results->is_threaded = results->slow_answers == SLOW_ANSWERS;
		results->polled_ns = now_ns;
		return false;
	}

	bool can_wait = now_ns - results->polled_ns < LATEST_POLL_NS &&
			gputop_results_count(results) < LATEST_POLL_FRAMES &&
			probe->timer.head - probe->timer.tail < GPUTOP_MAX_STAMPS / 2 &&
			probe->passes.head - probe->passes.tail < GPUTOP_MAX_WAITING_PASSES / 2;
	results->is_poll_due = can_wait && results->slow_answers < 2 * SLOW_ANSWERS;
	if (!can_wait)
		results->polled_ns = now_ns;
	return can_wait;
}

/* NVIDIA's driver answers about a fence without catching up, so there this is soon given up. */
void
gputop_frame_poll_now(struct gputop_probe *probe)
{
	probe->results.is_poll_due = false;
	probe->results.slow_answers = gputop_timer_answers_slowly(&probe->timer)
					      ? probe->results.slow_answers + 1
					      : SLOW_ANSWERS;
	probe->results.polled_ns = gputop_now_ns();
	collect(probe, probe->results.polled_ns);
}

void
gputop_frame_finish(struct gputop_probe *probe, int64_t end_ns,
		    const struct gputop_drawable *drawable, bool may_flush)
{
	struct gputop_frame_record *record = &probe->writer.record;

	gputop_frame_writer_end_swap(&probe->writer, end_ns);
	probe->frame_count++;
	probe->stopwatch.read_ns = end_ns;
	take_counts(probe, record);
	if (probe->spin.is_news)
		take_spin(probe);
	record->flags = queue_results(probe, record->frame, end_ns) ? GPUTOP_FRAME_AWAITS_GPU : 0;
	describe_drawable(probe, drawable);
	gputop_frame_writer_publish(&probe->writer);

	if (probe->messages)
		gputop_messages_publish(probe->messages, &probe->writer.output, record->frame);
	if (may_flush && !((probe->budget.is_metering || probe->results.is_threaded) &&
			   defers_poll(probe, end_ns)))
		collect(probe, end_ns);
	if (probe->budget.is_metering ||
	    gputop_budget_is_due(&probe->budget, end_ns, probe->closed.stamps.stamp_count,
				 record->draws))
		keep_to_budget(probe, record, record->swap_begin_ns - probe->close_begin_ns);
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

static struct gputop_frame_record
plain_record(struct gputop_probe *probe, struct gputop_interval time)
{
	struct gputop_frame_record *last = &probe->writer.record;

	return (struct gputop_frame_record){
		.header = last->header,
		.frame = ++last->frame,
		.swap_begin_ns = time.begin_ns,
		.swap_end_ns = time.end_ns,
		.cpu_before_swap_ns = GPUTOP_UNKNOWN,
		.cpu_after_swap_ns = GPUTOP_UNKNOWN,
		.width = extent(probe->viewport.width),
		.height = extent(probe->viewport.height),
		.experiments = probe->experiments,
	};
}

void
gputop_frame_publish_bare(struct gputop_probe *probe, struct gputop_interval call, uint32_t draws,
			  uint32_t dispatches)
{
	struct gputop_frame_record record = plain_record(probe, call);

	record.draws = draws;
	record.dispatches = dispatches;
	probe->frame_count++;
	probe->writer.record.swap_end_ns = call.end_ns;
	gputop_output_write(&probe->writer.output, &record.header);
}

static void
write_work(struct gputop_probe *probe, struct gputop_frame_record *record)
{
	record->flags |= GPUTOP_FRAME_IS_WORK;
	record->measured = probe->writer.record.measured;
	gputop_output_write(&probe->writer.output, &record->header);
	if (record->swap_end_ns >= probe->writer.next_check_in_ns)
		gputop_probe_check_in(probe, record->swap_end_ns);
}

void
gputop_frame_publish_calls(struct gputop_probe *probe, struct gputop_interval time)
{
	struct gputop_frame_record record = plain_record(probe, time);

	gputop_probe_count_uploads(probe);
	gputop_calls_publish(&probe->calls, &probe->writer.output, record.frame);
	write_work(probe, &record);
}

void
gputop_frame_publish_work(struct gputop_probe *probe, struct gputop_interval time)
{
	struct gputop_frame_record record = plain_record(probe, time);

	close_work(probe);
	take_counts(probe, &record);
	record.spin_us = (uint32_t)(probe->spin.frame_ns / GPUTOP_NS_PER_US);
	record.probe_ns = probe->budget.cost_ns;
	record.flags =
		queue_results(probe, record.frame, time.end_ns) ? GPUTOP_FRAME_AWAITS_GPU : 0;
	write_work(probe, &record);
	if (probe->messages)
		gputop_messages_publish(probe->messages, &probe->writer.output, record.frame);
	collect(probe, time.end_ns);
	probe->spin.frame_ns = 0;
	keep_to_budget(probe, &record, 0);
	probe->timer.frame.spoiled =
		gputop_results_count(&probe->results) >= GPUTOP_MAX_WAITING_FRAMES;
	begin_counts(probe);
}
