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
/* A larger one takes long enough to hide its two clock reads. */
#define GPUTOP_SMALL_UPLOAD_BYTES (32 << 10)

static inline bool
gputop_probe_has_ticked(const struct gputop_probe *probe)
{
	return gputop_stopwatch_has_ticked(&probe->stopwatch, &probe->writer.output.channel);
}

static inline bool
gputop_probe_is_timing(const struct gputop_probe *probe, int64_t begin_ns)
{
	return gputop_stopwatch_is_running(&probe->stopwatch, &probe->writer.output.channel,
					   begin_ns);
}

static inline bool
gputop_probe_draw_quickly(struct gputop_probe *probe)
{
	return --probe->quick_draws >= 0;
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
bool gputop_probe_end_work(struct gputop_probe *probe, enum gputop_timed function,
			   int64_t begin_ns);

static inline bool
gputop_probe_upload_quickly(struct gputop_probe *probe, enum gputop_timed function, int64_t bytes)
{
	if (GPUTOP_RARELY((uint64_t)bytes >= GPUTOP_SMALL_UPLOAD_BYTES) ||
	    (GPUTOP_RARELY(!probe->is_ready) && !probe->timer.worked) ||
	    gputop_probe_has_ticked(probe))
		return false;
	return gputop_calls_count(&probe->calls, function, &probe->budget.uploads, bytes);
}

/* Follows that if gputop_probe_has_ticked(). */
bool gputop_probe_end_quick_upload(struct gputop_probe *probe, enum gputop_timed function);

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
gputop_probe_use_program_quickly(struct gputop_probe *probe, GLuint program)
{
	struct gputop_shaders *shaders = &probe->shaders;
	struct gputop_shader_slot *slot = &shaders->slots[program % GPUTOP_SHADER_SLOTS];

	if (GPUTOP_RARELY(!shaders->is_quick) || GPUTOP_RARELY(slot->program != program) ||
	    GPUTOP_RARELY(slot->quick_in != shaders->period) ||
	    GPUTOP_RARELY(slot != shaders->current && !gputop_slice_skips(&probe->budget.shaders)))
		return false;

	uint32_t done = gputop_probe_draws(probe) + probe->counts[GPUTOP_COUNTED_DISPATCHES];
	shaders->current->draws += done - shaders->run_start;
	shaders->run_start = done;
	shaders->current = slot;
	shaders->program = program;
	probe->counts[GPUTOP_COUNTED_PROGRAM_BINDS]++;
	return true;
}
