#include "wrapper/core/shader_times.h"

#include "util/clock.h"
#include "wrapper/core/list.h"

/* How much of a shader's past is kept at each timed run. */
#define MEMORY 0.99
#define TIMES_PER_RECORD                                                                           \
	((GPUTOP_RECORD_BLOCK_BYTES - sizeof(struct gputop_shader_times_record)) /                 \
	 sizeof(struct gputop_shader_time_entry))

struct gputop_shader_run *
gputop_shader_times_add(struct gputop_shader_times *times, uint32_t spare)
{
	if (times->head - times->tail + spare >= GPUTOP_MAX_WAITING_RUNS)
		return NULL;
	times->frame.run_count++;
	return &times->waiting[times->head++ % GPUTOP_MAX_WAITING_RUNS];
}

static int64_t
time_of(const struct gputop_shader_run *run, const struct gputop_pass_clock *clock)
{
	if (!clock || run->from == GPUTOP_NO_PLACE)
		return GPUTOP_UNKNOWN;
	return run->weight ? clock->busy(clock->timer, run->from, run->to) : 0;
}

/*
 * Where runs are sampled, a shader's time is its exact count of draws at their usual price, plus
 * what the timed runs took beyond that, scaled up. That has the right mean whatever the usual
 * price is, and little noise when it is close. Returns the part that goes with this run.
 */
static int64_t
estimate(struct gputop_shader_estimate *shader, const struct gputop_shader_run *run, int64_t gpu_ns,
	 bool is_sampled)
{
	if (gpu_ns == GPUTOP_UNKNOWN)
		return gpu_ns;
	if (run->weight && run->draws) {
		if (!shader->is_known)
			shader->draw_ns = (double)gpu_ns / run->draws;
		shader->is_known = true;
		shader->gpu_ns = shader->gpu_ns * MEMORY + (double)gpu_ns * run->weight;
		shader->draws = shader->draws * MEMORY + (double)run->draws * run->weight;
		if (is_sampled)
			shader->owed_ns +=
				((double)gpu_ns - shader->draw_ns * run->draws) * run->weight;
	}
	if (run->weight)
		return is_sampled ? 0 : gpu_ns;
	if (!shader->is_known)
		return is_sampled ? GPUTOP_UNKNOWN : 0;

	double total_ns = is_sampled ? shader->owed_ns + shader->draw_ns * run->draws : 0;
	shader->draw_ns = shader->gpu_ns / shader->draws;
	shader->owed_ns = total_ns < 0 ? total_ns : 0;
	return total_ns < 0 ? 0 : (int64_t)(total_ns + 0.5);
}

static void
write_times(union gputop_record_buffer *record, struct gputop_output *output)
{
	record->header.size =
		(uint16_t)(sizeof(record->shader_times) +
			   record->header.value * sizeof(struct gputop_shader_time_entry));
	gputop_output_write(output, &record->header);
	record->header.value = 0;
}

static void
add_time(union gputop_record_buffer *record, struct gputop_shader_time_entry entry,
	 struct gputop_output *output)
{
	uint32_t count = record->header.value;
	struct gputop_shader_time_entry *last = &record->shader_times.times[count - (count > 0)];

	if (count > 0 && last->shader == entry.shader && last->pass == entry.pass &&
	    last->gpu_ns >= 0 && entry.gpu_ns >= 0) {
		last->draws += entry.draws;
		last->gpu_ns += entry.gpu_ns;
		return;
	}
	if (count == TIMES_PER_RECORD)
		write_times(record, output);
	record->shader_times.times[record->header.value++] = entry;
}

void
gputop_shader_times_publish(struct gputop_shader_times *times, uint32_t first,
			    struct gputop_shader_frame frame, uint64_t number,
			    const struct gputop_passes *passes, bool has_gpu)
{
	union gputop_record_buffer record;
	struct gputop_output *output = passes->output;
	struct gputop_list draws;

	if (!number || frame.run_count == 0)
		return;
	record.shader_times = (struct gputop_shader_times_record){
		{ GPUTOP_RECORD_SHADER_TIMES }, number, .frames = 1, .is_sampled = frame.is_sampled
	};
	gputop_list_begin(&draws, output, GPUTOP_RECORD_DRAWS, number);
	for (uint32_t i = 0; i < frame.run_count; i++) {
		const struct gputop_shader_run *run =
			&times->waiting[(first + i) % GPUTOP_MAX_WAITING_RUNS];
		int64_t gpu_ns = time_of(run, has_gpu ? &passes->clock : NULL);
		uint16_t pass = run->pass == GPUTOP_NO_PLACE ? GPUTOP_NO_NAME
							     : passes->waiting[run->pass].name;

		struct gputop_shader_time_entry entry = {
			run->shader,
			pass,
			run->weight ? 0 : run->draws,
			estimate(&times->estimates[run->shader], run,
				 frame.is_untimed ? GPUTOP_UNKNOWN : gpu_ns, frame.is_sampled),
		};

		add_time(&record, entry, output);
		if (run->call != GPUTOP_NO_NAME) {
			struct gputop_draw_entry draw = { .call = run->call,
							  .shader = run->shader,
							  .target = run->target,
							  .vertices = run->vertices,
							  .gpu_ns = gpu_ns };

			gputop_list_add(&draws, &draw, sizeof(draw));
		}
	}
	write_times(&record, output);
	gputop_list_end(&draws);
}

void
gputop_shader_times_publish_counts(struct gputop_output *output, const uint32_t *draws,
				   uint32_t shader_count, uint64_t number, uint32_t frames)
{
	union gputop_record_buffer record;

	record.shader_times = (struct gputop_shader_times_record){ { GPUTOP_RECORD_SHADER_TIMES },
								   number,
								   frames };
	for (uint32_t i = 0; i < shader_count; i++) {
		struct gputop_shader_time_entry entry = { (uint16_t)i, GPUTOP_NO_NAME, draws[i],
							  GPUTOP_UNKNOWN };

		if (draws[i] > 0)
			add_time(&record, entry, output);
	}
	if (record.header.value > 0)
		write_times(&record, output);
}
