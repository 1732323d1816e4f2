/* GL_ARB_pipeline_statistics_query: one query for each statistic. */
#include "query/gl/backend.h"
#include "util/clock.h"
#include "wrapper/core/statistics.h"

/* In the order of gputop_statistics. */
static const struct statistic {
	GLenum target;
	uint32_t feature;
} statistics[GPUTOP_STATISTIC_COUNT] = {
	{ GL_VERTICES_SUBMITTED, 0 },
	{ GL_PRIMITIVES_SUBMITTED, 0 },
	{ GL_VERTEX_SHADER_INVOCATIONS, 0 },
	{ GL_TESS_CONTROL_SHADER_PATCHES, GPUTOP_GL_HAS_TESSELLATION },
	{ GL_TESS_EVALUATION_SHADER_INVOCATIONS, GPUTOP_GL_HAS_TESSELLATION },
	{ GL_GEOMETRY_SHADER_INVOCATIONS, GPUTOP_GL_HAS_GEOMETRY },
	{ GL_GEOMETRY_SHADER_PRIMITIVES_EMITTED, GPUTOP_GL_HAS_GEOMETRY },
	{ GL_CLIPPING_INPUT_PRIMITIVES, 0 },
	{ GL_CLIPPING_OUTPUT_PRIMITIVES, 0 },
	{ GL_FRAGMENT_SHADER_INVOCATIONS, 0 },
	{ GL_COMPUTE_SHADER_INVOCATIONS, GPUTOP_GL_HAS_COMPUTE },
};

#define MAX_STATISTICS GPUTOP_COUNT(statistics)

struct state {
	GLenum targets[MAX_STATISTICS];
	uint16_t active[MAX_STATISTICS];
	uint32_t slot_count;
	uint16_t objects[GPUTOP_MAX_SAMPLES][MAX_STATISTICS];
};

uint32_t
gputop_pipeline_target_bit(GLenum target)
{
	for (size_t i = 0; i < MAX_STATISTICS; i++)
		if (statistics[i].target == target)
			return 1U << i;
	return 0;
}

GLenum
gputop_pipeline_target(uint32_t bit_number)
{
	return bit_number < MAX_STATISTICS ? statistics[bit_number].target : GL_NONE;
}

static void
list(struct gputop_counters *counters, struct gputop_counter_run *run)
{
	/* The 64-bit getter comes with timer queries. */
	if (run->gl->features & GPUTOP_GL_HAS_TIMER)
		gputop_counters_add_set(counters, 0, "pipeline", 1);
}

static bool
open_set(struct gputop_counter_run *run)
{
	struct state *state = run->state;

	for (const struct statistic *next = statistics; next < statistics + MAX_STATISTICS;
	     next++) {
		GLint bits = 0;

		if (!next->feature || run->gl->features & next->feature)
			run->gl->GetQueryiv(next->target, GL_QUERY_COUNTER_BITS, &bits);
		if (bits == 0)
			continue;
		state->targets[run->counter_count] = next->target;
		state->active[run->counter_count] = GPUTOP_NO_QUERY;
		gputop_counters_describe(run,
					 &(struct gputop_counter_description){
						 gputop_statistics[next - statistics].name, "",
						 gputop_statistics[next - statistics].description,
						 GPUTOP_AGGREGATE_SUM, 0 });
	}
	return run->counter_count > 0;
}

static void
close_set(struct gputop_counter_run *run)
{
	struct state *state = run->state;

	for (uint32_t slot = 0; slot < state->slot_count; slot++)
		for (uint32_t i = 0; i < run->counter_count; i++)
			if (state->objects[slot][i] != GPUTOP_NO_QUERY)
				gputop_query_pool_remove(run->pool, state->objects[slot][i]);
}

static bool
begin(struct gputop_counter_run *run, uint32_t slot)
{
	struct state *state = run->state;

	for (; state->slot_count <= slot; state->slot_count++)
		for (uint32_t i = 0; i < run->counter_count; i++)
			state->objects[state->slot_count][i] = gputop_query_pool_add(run->pool);

	for (uint32_t i = 0; i < run->counter_count; i++) {
		uint16_t index = state->objects[slot][i];

		if (index == GPUTOP_NO_QUERY)
			continue;

		struct gputop_pooled_query *object = &run->pool->all[index];
		object->issued =
			!run->program_targets ||
			!(run->program_targets & gputop_pipeline_target_bit(state->targets[i]));
		if (object->issued) {
			run->gl->BeginQuery(state->targets[i], object->name);
			state->active[i] = index;
		}
	}
	return true;
}

static void
end(struct gputop_counter_run *run, __attribute__((unused)) uint32_t slot)
{
	struct state *state = run->state;

	for (uint32_t i = 0; i < run->counter_count; i++) {
		if (state->active[i] != GPUTOP_NO_QUERY)
			run->gl->EndQuery(state->targets[i]);
		state->active[i] = GPUTOP_NO_QUERY;
	}
}

static enum gputop_sample_status
read_sample(struct gputop_counter_run *run, uint32_t slot, __attribute__((unused)) int64_t age_ns,
	    double *values)
{
	const uint16_t *indexes = ((struct state *)run->state)->objects[slot];

	for (uint32_t i = run->counter_count; i-- > 0;)
		if (indexes[i] != GPUTOP_NO_QUERY &&
		    !gputop_query_pool_is_ready(run->pool, indexes[i]))
			return GPUTOP_SAMPLE_LATER;

	for (uint32_t i = 0; i < run->counter_count; i++) {
		GLuint64 value = UINT64_MAX; /* a lost context leaves it */

		if (indexes[i] != GPUTOP_NO_QUERY && run->pool->all[indexes[i]].issued)
			run->gl->GetQueryObjectui64v(run->pool->all[indexes[i]].name,
						     GL_QUERY_RESULT, &value);
		if (value != UINT64_MAX)
			values[i] = (double)value;
	}
	return GPUTOP_SAMPLE_READ;
}

static uint16_t
active_object(struct gputop_counter_run *run, GLenum target)
{
	struct state *state = run->state;

	for (uint32_t i = 0; i < run->counter_count; i++)
		if (state->targets[i] == target)
			return state->active[i];
	return GPUTOP_NO_QUERY;
}

static void
interrupt(struct gputop_counter_run *run, uint16_t object)
{
	struct state *state = run->state;

	for (uint32_t i = 0; i < run->counter_count; i++) {
		if (state->active[i] != object)
			continue;
		run->gl->EndQuery(state->targets[i]);
		run->pool->all[object].issued = false;
		state->active[i] = GPUTOP_NO_QUERY;
	}
}

const struct gputop_counter_backend gputop_pipeline_backend = {
	.source = "GL_ARB_pipeline_statistics_query",
	.feature = GPUTOP_GL_HAS_STATISTICS,
	.is_additive = true,
	.state_bytes = sizeof(struct state),
	.list = list,
	.open = open_set,
	.close = close_set,
	.begin = begin,
	.end = end,
	.read = read_sample,
	.active_object = active_object,
	.interrupt = interrupt,
};
