#include "wrapper/core/shader_times.h"

#include "util/clock.h"
#include "wrapper/core/list.h"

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
	return run->weight ? clock->busy(clock->timer, run->from, run->to) * run->weight : 0;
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
gputop_shader_times_publish(const struct gputop_shader_times *times, uint32_t first,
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

		add_time(&record,
			 (struct gputop_shader_time_entry){
				 run->shader, pass, run->weight ? 0 : (uint32_t)run->amount,
				 frame.is_untimed ? GPUTOP_UNKNOWN : gpu_ns },
			 output);
		if (run->call != GPUTOP_NO_NAME) {
			struct gputop_draw_entry draw = { .call = run->call,
							  .shader = run->shader,
							  .target = run->target,
							  .vertices = run->amount,
							  .gpu_ns = gpu_ns };

			gputop_list_add(&draws, &draw, sizeof(draw));
		}
	}
	write_times(&record, output);
	gputop_list_end(&draws);
}
