#include "util/hash.h"
#include "wrapper/gl/probe.h"

#include <string.h>

#define FIRST_DRAWS 4
/* Timed runs leave room for the counts, and for the timestamps of passes and flushes. */
#define SPARE_RUNS 4096U
#define SPARE_STAMPS (2 * GPUTOP_MAX_FRAME_PASSES + 2 * GPUTOP_MAX_FRAME_SPANS)

static void
describe(struct gputop_probe *probe, uint32_t shader, const struct gputop_shader_identity *identity)
{
	union gputop_record_buffer record;

	record.shader = (struct gputop_shader_record){
		{ GPUTOP_RECORD_SHADER, sizeof(record.shader), shader },
		identity->hash,
		identity->build_ns,
	};
	gputop_record_append(&record, identity->is_label || !identity->hash ? identity->name : "",
			     sizeof(identity->name));
	gputop_output_describe(&probe->writer.output, gputop_record_finish(&record));
}

/* Programs with the same source and label are one shader. */
static uint16_t
number_of(struct gputop_probe *probe, const struct gputop_shader_identity *identity)
{
	struct gputop_shaders *shaders = &probe->shaders;
	uint64_t key = gputop_hash(identity->hash, identity->name, strlen(identity->name));
	size_t place = key % GPUTOP_COUNT(shaders->index);

	for (; shaders->index[place]; place = (place + 1) % GPUTOP_COUNT(shaders->index))
		if (shaders->keys[shaders->index[place] - 1] == key)
			return shaders->index[place] - 1;
	if (shaders->count == GPUTOP_MAX_SHADERS) {
		gputop_output_notice(&probe->writer.output, GPUTOP_TOPIC_PASSES,
				     "A context drew with over %u shaders; the later ones are left "
				     "out of the table of shaders.",
				     GPUTOP_MAX_SHADERS);
		return GPUTOP_NO_NAME;
	}
	describe(probe, shaders->count, identity);
	shaders->keys[shaders->count] = key;
	shaders->first_draws[shaders->count] = FIRST_DRAWS;
	shaders->index[place] = (uint16_t)++shaders->count;
	return shaders->index[place] - 1;
}

static void
queue_count(struct gputop_probe *probe, struct gputop_shader_slot *slot)
{
	uint32_t draws = slot->draws;

	slot->draws = 0;
	if (draws == 0 || slot->shader == GPUTOP_NO_NAME ||
	    probe->budget.detail == GPUTOP_DETAIL_LIGHT)
		return;

	struct gputop_shader_run *run = gputop_shader_times_add(&probe->shaders.times, 0);
	if (run)
		*run = (struct gputop_shader_run){ .shader = slot->shader,
						   .pass = GPUTOP_NO_PLACE,
						   .call = GPUTOP_NO_NAME,
						   .draws = draws };
	else
		gputop_output_notice(&probe->writer.output, GPUTOP_TOPIC_PASSES,
				     "The GPU fell far behind, so some frames are left out of the "
				     "table of shaders. gputop never waits for it.");
}

static void
look_again_at(struct gputop_shaders *shaders, uint16_t place)
{
	shaders->slots[place].quick_program = place + 1U;
}

void
gputop_shaders_start(struct gputop_shaders *shaders)
{
	look_again_at(shaders, 0);
}

static struct gputop_shader_slot *
find_slot(struct gputop_probe *probe)
{
	struct gputop_shaders *shaders = &probe->shaders;
	GLuint program = shaders->program, pipeline = program ? 0 : shaders->pipeline;
	uint16_t place = (uint16_t)((program - pipeline) % GPUTOP_SHADER_SLOTS);
	struct gputop_shader_slot *slot = &shaders->slots[place];
	uint32_t generation =
		atomic_load_explicit(&gputop_gl_shader_generation, memory_order_relaxed);

	for (uint32_t i = 0; generation != shaders->generation && i < shaders->listed_count; i++)
		look_again_at(shaders, shaders->listed[i]);
	shaders->generation = generation;
	if (!slot->is_known || slot->program != program || slot->pipeline != pipeline ||
	    slot->generation != generation) {
		struct gputop_shader_identity identity;

		queue_count(probe, slot);
		gputop_gl_identify_shader(&probe->tracked, program, pipeline, &identity);
		*slot = (struct gputop_shader_slot){
			.program = program,
			.pipeline = pipeline,
			.generation = generation,
			.shader = number_of(probe, &identity),
			.is_known = true,
			.is_listed = slot->is_listed,
		};
		look_again_at(shaders, place);
	}
	if (!slot->is_listed)
		shaders->listed[shaders->listed_count++] = place;
	slot->is_listed = true;
	return slot;
}

static void
time_run(struct gputop_probe *probe, uint32_t weight, bool is_dispatch)
{
	struct gputop_shaders *shaders = &probe->shaders;
	uint16_t from = GPUTOP_NO_PLACE;

	if (probe->timer.frame.stamp_count < GPUTOP_MAX_FRAME_STAMPS - SPARE_STAMPS)
		shaders->timed = gputop_shader_times_add(&shaders->times, SPARE_RUNS);
	if (!shaders->timed) {
		if (!shaders->times.frame.is_untimed)
			gputop_output_notice(
				&probe->writer.output, GPUTOP_TOPIC_PASSES,
				"Some frames have no GPU time by shader: gputop times up to "
				"%u draws or changes of program in a frame, and %u that "
				"wait for the GPU.",
				GPUTOP_MAX_FRAME_STAMPS - SPARE_STAMPS,
				GPUTOP_MAX_WAITING_RUNS - SPARE_RUNS);
		shaders->times.frame.is_untimed = true;
		return;
	}
	if (!(probe->gl.quirks &
	      (GPUTOP_QUIRK_STAMP_SUBMITS | (is_dispatch ? GPUTOP_QUIRK_COMPUTE_UNTIMED : 0))))
		from = gputop_timer_mark(&probe->timer);
	*shaders->timed = (struct gputop_shader_run){
		.shader = shaders->current->shader,
		.pass = gputop_passes_innermost_exact(&probe->passes),
		.from = from,
		.weight = (uint16_t)weight,
		.call = GPUTOP_NO_NAME,
		.draws = shaders->current->draws,
	};
}

/*
 * Every run uses up the slice, even one with no draw, as the quick ways cannot tell. If the long
 * way did otherwise, the slice would settle on a few of a frame's runs.
 */
static void
weigh_run(struct gputop_probe *probe)
{
	struct gputop_slice *slice = &probe->budget.shaders;

	probe->shaders.weight = gputop_slice_skips(slice) ? 0 : gputop_slice_take(slice);
	probe->shaders.has_weight = true;
}

void
gputop_shaders_begin_run(struct gputop_probe *probe, bool is_dispatch)
{
	struct gputop_shaders *shaders = &probe->shaders;
	struct gputop_slice *slice = &probe->budget.shaders;
	struct gputop_shader_slot *slot = shaders->current = find_slot(probe);

	if (!shaders->has_weight)
		weigh_run(probe);
	shaders->timed_turns += shaders->weight > 0;
	if (slot->shader == GPUTOP_NO_NAME)
		return;

	bool is_new = shaders->first_draws[slot->shader] > 0;
	if (shaders->times_draws || (is_new && slice->stride != GPUTOP_SLICE_NEVER))
		time_run(probe, 1, is_dispatch);
	else if (shaders->weight)
		time_run(probe, shaders->weight, is_dispatch);
	if (is_new)
		return;
	if (slot->program)
		slot->quick_program = slot->program;
	shaders->is_quick = !shaders->weight && !shaders->times_draws;
	if (shaders->is_quick && probe->borrower)
		gputop_current.runs = gputop_slice_lend(slice);
}

void
gputop_shaders_end_run(struct gputop_probe *probe)
{
	struct gputop_shaders *shaders = &probe->shaders;

	gputop_probe_unready(probe);
	probe->budget.shaders.left += gputop_current.runs;
	gputop_current.runs = 0;
	if (shaders->timed)
		shaders->timed->draws = shaders->current->draws - shaders->timed->draws;
	if (shaders->timed && shaders->timed->from != GPUTOP_NO_PLACE)
		shaders->timed->to = gputop_timer_mark(&probe->timer);
	shaders->current = NULL;
	shaders->timed = NULL;
	shaders->is_quick = false;
	shaders->quick_draws = 0;
}

void
gputop_shaders_next_run(struct gputop_probe *probe)
{
	gputop_probe_end_run(probe);
	if (probe->shaders.has_weight)
		weigh_run(probe);
}

bool
gputop_shaders_is_new(struct gputop_shaders *shaders)
{
	uint16_t shader = shaders->current->shader;

	if (shader == GPUTOP_NO_NAME || shaders->first_draws[shader] == 0)
		return false;
	shaders->first_draws[shader]--;
	return true;
}

void
gputop_shaders_use(struct gputop_probe *probe, GLuint program, GLuint pipeline)
{
	struct gputop_shaders *shaders = &probe->shaders;

	probe->counts[GPUTOP_COUNTED_PROGRAM_BINDS]++;
	if (probe->gl.blocked & GPUTOP_GL_ONLY_COMPILING ||
	    (program == shaders->program && pipeline == shaders->pipeline))
		return;
	gputop_shaders_next_run(probe);
	shaders->program = program;
	shaders->pipeline = pipeline;
}

struct gputop_shader_frame
gputop_shaders_end_frame(struct gputop_probe *probe)
{
	struct gputop_shaders *shaders = &probe->shaders;
	uint32_t kept = 0;

	gputop_probe_end_run(probe);
	shaders->has_weight = false; /* a plan may come next */
	for (uint32_t i = 0; i < shaders->listed_count; i++) {
		uint16_t place = shaders->listed[i];
		struct gputop_shader_slot *slot = &shaders->slots[place];

		slot->is_listed = slot->draws > 0;
		if (slot->is_listed)
			shaders->listed[kept++] = place;
		else
			look_again_at(shaders, place);
		queue_count(probe, slot);
	}
	shaders->listed_count = kept;

	struct gputop_shader_frame frame = shaders->times.frame;
	frame.is_sampled = probe->budget.shaders.stride > 1 && !shaders->times_draws;
	frame.is_untimed |= probe->gl.quirks & GPUTOP_QUIRK_STAMP_SUBMITS;
	shaders->times.frame = (struct gputop_shader_frame){ 0 };
	return frame;
}

void
gputop_shaders_hold(struct gputop_probe *probe)
{
	struct gputop_shaders *shaders = &probe->shaders;

	for (uint32_t back = probe->closed.shaders.run_count; back > 0; back--) {
		const struct gputop_shader_run *run =
			&shaders->times
				 .waiting[(shaders->times.head - back) % GPUTOP_MAX_WAITING_RUNS];

		if (!run->weight)
			shaders->held_draws[run->shader] += run->draws;
	}
}

void
gputop_shaders_publish_held(struct gputop_probe *probe, uint64_t number, uint32_t frames)
{
	gputop_shader_times_publish_counts(&probe->writer.output, probe->shaders.held_draws,
					   probe->shaders.count, number, frames);
}

void
gputop_shaders_forget_held(struct gputop_shaders *shaders)
{
	memset(shaders->held_draws, 0, shaders->count * sizeof(*shaders->held_draws));
}
