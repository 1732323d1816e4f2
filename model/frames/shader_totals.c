#include "model/frames/shader_totals.h"

#include "util/memory.h"

#include <stdlib.h>
#include <sys/param.h>

/* Past this, a shader's work in a further pass is counted as in none. */
#define MAX_PAIRS 65536U

struct gputop_shader_in_pass {
	struct pair_key {
		uint32_t shader, pass;
	} key;
	int64_t first_frame;
	int64_t draws, gpu_ns;
	bool lacks_time; /* in a frame that had it for others, as compute work can */
};

void
gputop_shader_totals_add(struct gputop_shader_totals *totals, const struct gputop_frame *frame)
{
	const struct gputop_frame_detail *detail = frame->detail;
	bool is_timed = false;

	if (!detail || !detail->shader_count) {
		totals->empty_frames += frame->draws == 0 && frame->dispatches <= 0;
		return;
	}
	for (uint32_t i = 0; i < detail->shader_count; i++)
		is_timed |= detail->shaders[i].gpu_ns != GPUTOP_UNKNOWN;
	for (uint32_t i = 0; i < detail->shader_count; i++) {
		const struct gputop_frame_shader *work = &detail->shaders[i];
		struct pair_key key = { work->shader, work->pass };
		uint32_t count = totals->pair_index.count;

		if (count >= MAX_PAIRS &&
		    gputop_index_find(&totals->pair_index, &key, sizeof(key)) == GPUTOP_NONE)
			key.pass = GPUTOP_NONE;

		uint32_t index = gputop_index_add(&totals->pair_index, &key, sizeof(key));
		if (index == count)
			*GPUTOP_APPEND(totals->pairs, count) = (struct gputop_shader_in_pass){
				key, MAX(1, frame->number - MAX(detail->shader_frames, 1) + 1), 0,
				GPUTOP_UNKNOWN
			};
		totals->pairs[index].draws =
			gputop_add_known(totals->pairs[index].draws, work->draws);
		totals->pairs[index].gpu_ns =
			gputop_add_known(totals->pairs[index].gpu_ns, work->gpu_ns);
		totals->pairs[index].lacks_time |= work->gpu_ns == GPUTOP_UNKNOWN &&
						   frame->gpu_ns != GPUTOP_UNKNOWN && is_timed;
	}

	/* Times that cover several frames cover the empty ones among them. */
	int64_t frames = MAX(detail->shader_frames, totals->empty_frames + 1);
	totals->empty_frames = 0;
	totals->frames += frames;
	totals->timed_frames += is_timed ? frames : 0;
	totals->is_sampled |= detail->shaders_are_sampled;
}

static int
compare_pairs(const void *left, const void *right)
{
	const struct gputop_shader_in_pass *a = left, *b = right;

	if (a->key.shader != b->key.shader)
		return a->key.shader < b->key.shader ? -1 : 1;
	if (a->gpu_ns != b->gpu_ns)
		return a->gpu_ns < b->gpu_ns ? 1 : -1;
	if (a->draws != b->draws)
		return a->draws < b->draws ? 1 : -1;
	return (a->key.pass > b->key.pass) - (a->key.pass < b->key.pass);
}

static int
compare_shaders(const void *left, const void *right)
{
	const struct gputop_shader_summary *a = left, *b = right;
	double a_ms = fmax(a->gpu_ms, -1), b_ms = fmax(b->gpu_ms, -1);

	if (a_ms != b_ms)
		return a_ms < b_ms ? 1 : -1;
	if (a->draws != b->draws)
		return a->draws < b->draws ? 1 : -1;
	return (a->shader > b->shader) - (a->shader < b->shader);
}

static void
add_pair(struct gputop_shader_summary *shader, const struct gputop_shader_in_pass *pair)
{
	shader->first_frame = MIN(shader->first_frame, pair->first_frame);
	shader->draws += (double)pair->draws;
	shader->gpu_ms += pair->lacks_time ? NAN : fmax(gputop_ns_to_ms(pair->gpu_ns), 0);
	if (pair->key.pass != GPUTOP_NONE && shader->pass_count++ < GPUTOP_SHADER_PASSES)
		shader->passes[shader->pass_count - 1] = pair->key.pass;
}

void
gputop_shader_totals_summarize(const struct gputop_shader_totals *totals,
			       struct gputop_stream_summary *summary)
{
	size_t count = totals->pair_index.count;
	struct gputop_shader_in_pass *pairs = gputop_alloc(count, sizeof(*pairs));
	struct gputop_shader_summary *shader = NULL;
	double frames = (double)(totals->frames + totals->empty_frames), all_ms = 0;
	double timed_frames = (double)MAX(totals->timed_frames + totals->empty_frames, 1);

	for (size_t i = 0; i < count; i++)
		pairs[i] = totals->pairs[i];
	qsort(pairs, count, sizeof(*pairs), compare_pairs);
	for (size_t i = 0; i < count; i++) {
		if (!shader || shader->shader != pairs[i].key.shader) {
			shader = GPUTOP_APPEND(summary->shaders, summary->shader_count);
			*shader = (struct gputop_shader_summary){ .shader = pairs[i].key.shader,

								  .first_frame = INT64_MAX };
		}
		add_pair(shader, &pairs[i]);
		all_ms += fmax(gputop_ns_to_ms(pairs[i].gpu_ns), 0) / timed_frames;
	}
	free(pairs);

	/* Estimates can add up to a little more than the GPU's time. */
	all_ms = fmax(all_ms, summary->metrics[GPUTOP_METRIC_GPU].mean);
	for (size_t i = 0; i < summary->shader_count; i++) {
		shader = &summary->shaders[i];
		shader->draws /= frames;
		/* No work takes no time: the slice has not reached it. */
		shader->gpu_ms = shader->gpu_ms > 0 ? shader->gpu_ms / timed_frames : NAN;
		shader->gpu_share = all_ms > 0 ? shader->gpu_ms / all_ms : NAN;
	}
	if (summary->shader_count)
		qsort(summary->shaders, summary->shader_count, sizeof(*summary->shaders),
		      compare_shaders);
	summary->shaders_are_sampled = totals->is_sampled;
}

void
gputop_shader_totals_free(struct gputop_shader_totals *totals)
{
	gputop_index_free(&totals->pair_index);
	free(totals->pairs);
}
