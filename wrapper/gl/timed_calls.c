#include "wrapper/gl/timed_calls.h"

/* A draw, a clear or the like is listed among the frame's calls only if it took this long. */
#define STALL_NS (2 * GPUTOP_NS_PER_MS)
/* A context that ends no frames looks for a viewer after so many draws instead. */
#define DRAWS_PER_CHECK 1024
#define MANY_DRAWS (1 << 20)

_Static_assert(GPUTOP_OBJECT_TEXT_BYTES <= GPUTOP_CALL_OBJECT_BYTES, "room for a description");

void
gputop_probe_name_object(struct gputop_probe *probe, enum gputop_timed function,
			 struct gputop_gl_ref object)
{
	char text[GPUTOP_OBJECT_TEXT_BYTES];

	gputop_calls_set_object(&probe->calls, function,
				gputop_gl_objects_describe(&probe->tracked, object, text) ? text
											  : "");
}

static void
describe_draw(struct gputop_probe *probe, enum gputop_timed function, int64_t vertices,
	      bool is_dispatch)
{
	struct gputop_shader_run *run = probe->shaders.timed;

	run->call = gputop_calls_name(&probe->calls, &probe->writer.output, function);
	run->target = is_dispatch ? GPUTOP_NO_NAME : (uint16_t)gputop_targets_name(probe);
	run->vertices = vertices < 0 ? GPUTOP_UNKNOWN : vertices;
}

static inline int64_t
begin_draw(struct gputop_probe *probe, enum gputop_timed function, int64_t vertices,
	   bool is_dispatch)
{
	struct gputop_shaders *shaders = &probe->shaders;
	const struct gputop_channel *channel = &probe->writer.output.channel;

	if (shaders->times_draws)
		gputop_probe_end_run(probe);
	if (is_dispatch || !probe->is_ready || !shaders->current)
		gputop_probe_prepare_run(probe, is_dispatch);
	if (shaders->times_draws && shaders->timed)
		describe_draw(probe, function, vertices, is_dispatch);

	uint32_t done = is_dispatch ? ++probe->counts[GPUTOP_COUNTED_DISPATCHES] : ++probe->draws;
	shaders->current->draws++;
	if (probe->frame_count == 0 && done % DRAWS_PER_CHECK == 0)
		gputop_boundary_check_in(probe);

	probe->is_first_draw = !shaders->is_quick && gputop_shaders_is_new(shaders);
	if (probe->is_first_draw)
		return gputop_stopwatch_time(&probe->stopwatch, channel, 1);
	if (probe->budget.watches_draws || is_dispatch)
		return gputop_stopwatch_sample(&probe->stopwatch, channel, &probe->budget.draws);
	if (!probe->is_ready || shaders->times_draws || !probe->borrower)
		return GPUTOP_UNWATCHED;

	int32_t until_check = (int32_t)(DRAWS_PER_CHECK - 1 - done % DRAWS_PER_CHECK);
	shaders->quick_draws = probe->frame_count > 0 ? MANY_DRAWS : 0;
	gputop_probe_allow_draws(probe, shaders->quick_draws ? shaders->quick_draws : until_check);
	return GPUTOP_UNWATCHED;
}

int64_t
gputop_probe_begin_draw(struct gputop_probe *probe, enum gputop_timed function, int64_t vertices)
{
	if (probe->gl.blocked & GPUTOP_GL_ONLY_COMPILING)
		return GPUTOP_UNWATCHED;
	return begin_draw(probe, function, vertices, false);
}

int64_t
gputop_probe_begin_dispatch(struct gputop_probe *probe, enum gputop_timed function)
{
	return begin_draw(probe, function, GPUTOP_UNKNOWN, true);
}

/* Many drivers put off building a shader until a draw shows them the state that it runs with. */
bool
gputop_probe_end_work(struct gputop_probe *probe, enum gputop_timed function, int64_t begin_ns,
		      bool is_draw)
{
	struct gputop_interval call =
		gputop_stopwatch_stop(&probe->stopwatch, &probe->writer.output.channel, begin_ns);

	if (call.end_ns - call.begin_ns < STALL_NS)
		return false;
	if (is_draw && probe->is_first_draw)
		function += GPUTOP_TIMED_AS_COMPILE;

	bool is_longest = gputop_calls_add(&probe->calls, function, call, 1, GPUTOP_UNKNOWN);
	if (is_longest && is_draw)
		gputop_probe_name_object(probe, function,
					 GPUTOP_GL_NAMED(PROGRAM, probe->shaders.program));
	return is_longest && !is_draw;
}

bool
gputop_probe_end_quick_upload(struct gputop_probe *probe, enum gputop_timed function)
{
	struct gputop_interval call = gputop_stopwatch_stop(
		&probe->stopwatch, &probe->writer.output.channel, GPUTOP_WATCHED);

	return gputop_calls_add_time(&probe->calls, function, call, 0);
}

void
gputop_probe_allow_uploads(struct gputop_probe *probe, enum gputop_timed function)
{
	/* A function's first call since calls were last published is timed. */
	if (probe->lent_uploads > 0 || probe->calls.totals[function].count == 0 || !probe->borrower)
		return;
	probe->lent_function = function;
	probe->lent_uploads = *gputop_probe_quick_uploads(function) =
		gputop_slice_lend(&probe->budget.uploads);
}

int64_t
gputop_probe_begin_upload(struct gputop_probe *probe, enum gputop_timed function, int64_t bytes)
{
	gputop_probe_count_uploads(probe);
	if (probe->timer.open && (bytes >= GPUTOP_LARGE_UPLOAD_BYTES || !probe->timer.worked))
		gputop_probe_split_if_free(probe);
	gputop_current.upload_bytes = GPUTOP_SMALL_UPLOAD_BYTES;
	if ((uint64_t)bytes >= GPUTOP_SMALL_UPLOAD_BYTES ||
	    probe->calls.totals[function].count == 0)
		return gputop_probe_begin_call(probe);
	return gputop_stopwatch_sample(&probe->stopwatch, &probe->writer.output.channel,
				       &probe->budget.uploads);
}

int64_t
gputop_probe_begin_wait(struct gputop_probe *probe)
{
	int64_t begin_ns = gputop_probe_begin_call(probe);

	gputop_spin_begin(&probe->spin, begin_ns);
	return begin_ns;
}
