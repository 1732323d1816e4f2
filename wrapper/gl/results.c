#include "wrapper/gl/probe.h"

static inline void
publish_details(struct gputop_probe *probe, const struct gputop_waiting_frame *frame,
		uint32_t *first_pass, uint32_t *first_run, bool has_gpu)
{
	if (frame->pass_count > 0) {
		gputop_passes_publish(&probe->passes, *first_pass, frame->pass_count, frame->number,
				      has_gpu, frame->end_ns);
		*first_pass += frame->pass_count;
	}
	if (frame->shaders.run_count > 0) {
		gputop_shader_times_publish(&probe->shaders.times, *first_run, frame->shaders,
					    frame->number, &probe->passes, has_gpu);
		*first_run += frame->shaders.run_count;
	}
}

void
gputop_results_publish_now(struct gputop_probe *probe, const struct gputop_waiting_frame *frame)
{
	uint32_t first_pass = probe->passes.head -= frame->pass_count;
	uint32_t first_run = probe->shaders.times.head -= frame->shaders.run_count;

	publish_details(probe, frame, &first_pass, &first_run, false);
}

static void
publish(struct gputop_probe *probe, const struct gputop_waiting_frame *frame)
{
	bool has_gpu = gputop_timer_read(&probe->timer, frame->stamps);
	struct gputop_gpu_time time = { GPUTOP_UNKNOWN, GPUTOP_UNKNOWN };

	publish_details(probe, frame, &probe->passes.tail, &probe->shaders.times.tail, has_gpu);
	if (has_gpu)
		time = gputop_timer_between(&probe->timer, 0, frame->stamps.stamp_count,
					    frame->end_ns);
	probe->budget.gpu_ns = time.total_ns;

	struct gputop_gpu_record record = {
		{ GPUTOP_RECORD_GPU, sizeof(record), 0 },
		frame->number,
		time.begin_ns,
		time.total_ns,
	};
	if (frame->number)
		gputop_output_write_sized(&probe->writer.output, &record.header, sizeof(record));
}

static void
collect_in_order(struct gputop_probe *probe, int64_t now_ns)
{
	struct gputop_results *results = &probe->results;

	for (; results->tail != results->head && !probe->gl.blocked; results->tail++) {
		struct gputop_waiting_frame *frame =
			&results->waiting[results->tail % GPUTOP_WAITING_FRAME_PLACES];

		if (frame->fence && !gputop_timer_has_passed(&probe->timer, &frame->fence))
			return;
		if (!gputop_timer_is_ready(&probe->timer, frame->stamps))
			return;
		if (frame->sample.slot != GPUTOP_NO_SAMPLE &&
		    !gputop_counters_collect(&probe->counters, frame->sample, frame->number,
					     now_ns - frame->end_ns))
			return;
		publish(probe, frame);
	}
}

void
gputop_results_collect(struct gputop_probe *probe, int64_t now_ns)
{
	const struct gputop_gl *gl = &probe->gl;
	GLuint buffer = 0;

	if (gl->blocked || gputop_results_count(&probe->results) == 0)
		return;

	/* With a query buffer bound, our pointers would be taken for offsets into it. */
	if (gl->features & GPUTOP_GL_HAS_QUERY_BUFFER &&
	    probe->tracked.buffers[GL_QUERY_BUFFER % GPUTOP_BUFFER_TARGET_SLOTS])
		buffer = gputop_gl_integer(gl, GL_QUERY_BUFFER_BINDING);
	if (buffer) {
		/* Another context has deleted it, so it could not be bound again. */
		if (!gl->IsBuffer(buffer))
			return;
		gl->BindBuffer(GL_QUERY_BUFFER, 0);
	}
	collect_in_order(probe, now_ns);
	if (buffer)
		gl->BindBuffer(GL_QUERY_BUFFER, buffer);
}

void
gputop_results_give_up(struct gputop_probe *probe)
{
	struct gputop_results *results = &probe->results;
	uint32_t first_pass = probe->passes.tail, first_run = probe->shaders.times.tail;

	for (uint32_t at = results->tail; at != results->head; at++)
		publish_details(probe, &results->waiting[at % GPUTOP_WAITING_FRAME_PLACES],
				&first_pass, &first_run, false);
	gputop_results_drop_all(results);
}

void
gputop_results_drop_all(struct gputop_results *results)
{
	for (uint32_t at = results->tail; at != results->head; at++)
		results->waiting[at % GPUTOP_WAITING_FRAME_PLACES].number = 0;
}
