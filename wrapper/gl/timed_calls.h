/*
 * What the hooks do around a draw, and around a call that is timed. The functions that end in
 * "quickly" are all that most calls need; where one says no, the hook goes the long way.
 */
#pragma once

#include "wrapper/gl/around_calls.h"
#include "wrapper/gl/frame.h"
#include "wrapper/gl/g_hooks.h"

/* A driver sends a large upload off as it copies, so a span around it would time the copying. */
#define GPUTOP_LARGE_UPLOAD_BYTES (256 << 10)

static inline bool
gputop_probe_is_timing(const struct gputop_probe *probe, int64_t begin_ns)
{
	return gputop_stopwatch_is_running(&probe->writer.output.channel, begin_ns);
}

static inline bool
gputop_probe_draw_quickly(void)
{
	return gputop_spend(&gputop_current.draws);
}

/* Each "begin" returns the time, GPUTOP_WATCHED or GPUTOP_UNWATCHED. */
int64_t gputop_probe_begin_draw(struct gputop_probe *probe, enum gputop_timed function,
				int64_t vertices);
int64_t gputop_probe_begin_dispatch(struct gputop_probe *probe, enum gputop_timed function);

/* For a clear, a blit or a copy. */
static inline int64_t
gputop_probe_begin_work(struct gputop_probe *probe)
{
	gputop_probe_work(probe);
	return gputop_stopwatch_sample(&probe->stopwatch, &probe->writer.output.channel,
				       &probe->budget.draws);
}

/*
 * Follows those three if gputop_probe_is_timing(), and keeps the call only if it stalled. As the
 * other "end" functions do, it returns whether to say what the call worked on.
 */
bool gputop_probe_end_work(struct gputop_probe *probe, enum gputop_timed function, int64_t begin_ns,
			   bool is_draw);

static inline int32_t *
gputop_probe_quick_uploads(enum gputop_timed function)
{
	return &gputop_current.uploads[function == GPUTOP_TIMED_upload_glNamedBufferSubData];
}

/* Gives the header to pass to gputop_stopwatch_has_ticked() after the call. */
static inline bool
gputop_probe_upload_quickly(enum gputop_timed function, uint32_t subject, GLsizeiptr bytes,
			    const struct gputop_channel_header **header)
{
	if (GPUTOP_RARELY((size_t)bytes >= gputop_current.upload_bytes))
		return false;
	*header = gputop_current.probe->writer.output.channel.header;
	if (gputop_stopwatch_has_ticked(*header) ||
	    !gputop_spend(gputop_probe_quick_uploads(function)))
		return false;
	gputop_current.uploaded_bytes += (uint32_t)bytes;
	gputop_current.upload_subject = subject;
	return true;
}

/* Follows that if it has ticked. */
bool gputop_probe_end_quick_upload(struct gputop_probe *probe, enum gputop_timed function);
/* Follows the long way of such a function. */
void gputop_probe_allow_uploads(struct gputop_probe *probe, enum gputop_timed function);

/* `bytes` is 0 for a map, whose size is known only afterwards. */
int64_t gputop_probe_begin_upload(struct gputop_probe *probe, enum gputop_timed function,
				  int64_t bytes);

static inline int64_t
gputop_probe_begin_call(struct gputop_probe *probe)
{
	return gputop_stopwatch_time(&probe->stopwatch, &probe->writer.output.channel, 1);
}

/* For a call that can wait for the GPU, unless it ends the frame and so counts as its swap. */
int64_t gputop_probe_begin_wait(struct gputop_probe *probe);

/* Call as soon as an upload, a wait or another timed call returns. */
static inline struct gputop_interval
gputop_probe_stop(struct gputop_probe *probe, int64_t begin_ns)
{
	if (!gputop_probe_is_timing(probe, begin_ns))
		return (struct gputop_interval){ 0 };
	return gputop_stopwatch_stop(&probe->stopwatch, &probe->writer.output.channel, begin_ns);
}

static inline bool
gputop_probe_end_call(struct gputop_probe *probe, enum gputop_timed function,
		      struct gputop_interval call, int64_t bytes)
{
	return gputop_calls_add(&probe->calls, function, call, probe->stopwatch.weight, bytes);
}

__attribute__((cold)) void gputop_probe_name_object(struct gputop_probe *probe,
						    enum gputop_timed function,
						    struct gputop_gl_ref object);

/*
 * Comes last. A context that ends no frames may go idle after any call, so it reports at once,
 * but for quick calls in a row that can come in thousands.
 */
static inline void
gputop_probe_after_call(struct gputop_probe *probe, struct gputop_interval call, bool is_rare)
{
	if (is_rare || call.end_ns >= probe->boundary.next_report_ns ||
	    call.end_ns - call.begin_ns >= 50 * GPUTOP_NS_PER_US)
		gputop_boundary_report_calls(probe, call.end_ns);
}

static inline bool
gputop_probe_use_program_quickly(GLuint program)
{
	if (!gputop_spend(&gputop_current.runs))
		return false;

	struct gputop_probe *probe = gputop_current.probe;
	struct gputop_shaders *shaders = &probe->shaders;
	struct gputop_shader_slot *slot = &shaders->slots[program % GPUTOP_SHADER_SLOTS];
	if (GPUTOP_RARELY(slot->quick_program != program) ||
	    GPUTOP_RARELY(slot == shaders->current)) {
		/* Either no run begins, or the long way asks the slice about it. */
		atomic_signal_fence(memory_order_seq_cst);
		gputop_current.runs++;
		if (slot->quick_program != program)
			return false;
	}
	shaders->current->draws -= (uint32_t)gputop_current.draws;
	slot->draws += (uint32_t)gputop_current.draws;
	shaders->current = slot;
	shaders->program = program;
	probe->counts[GPUTOP_COUNTED_PROGRAM_BINDS]++;
	return true;
}
