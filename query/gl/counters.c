#include "query/gl/counters.h"

#include "protocol/clock.h"

#include <math.h>
#include <stdlib.h>

#define MAX_DESCRIPTION_BYTES 1024U
#define RETRY_NS GPUTOP_NS_PER_S

static bool
guard(struct gputop_counters *counters)
{
	return counters->backend->is_vendor && gputop_gl_guard(counters->run.gl);
}

static bool
unguard(struct gputop_counters *counters, bool muted)
{
	return !counters->backend->is_vendor || gputop_gl_unguard(counters->run.gl, muted);
}

bool
gputop_counters_describe(struct gputop_counter_run *run,
			 const struct gputop_counter_description *description)
{
	union gputop_record_buffer record;

	if (run->counter_count == GPUTOP_MAX_SET_COUNTERS) {
		gputop_output_notice(run->output, GPUTOP_TOPIC_COUNTERS,
				     "Only the first %u counters of a set are collected.",
				     GPUTOP_MAX_SET_COUNTERS);
		return false;
	}
	record.counter = (struct gputop_gl_counter_record){
		.header = { GPUTOP_GL_COUNTER, sizeof(record.counter), run->set },
		.maximum = description->maximum,
		.index = run->counter_count++,
		.aggregate = description->aggregate,
	};
	gputop_record_append(&record, description->name, GPUTOP_MAX_NAME_BYTES - 1);
	gputop_record_append(&record, description->unit, GPUTOP_MAX_NAME_BYTES - 1);
	gputop_record_append(&record, description->description, MAX_DESCRIPTION_BYTES);
	if (!run->is_described)
		gputop_output_describe(run->output, gputop_record_finish(&record));
	return true;
}

static void
close_set(struct gputop_counters *counters)
{
	bool muted = guard(counters);

	if (counters->sampling != GPUTOP_NO_SAMPLE)
		counters->backend->end(&counters->run, counters->sampling);
	counters->backend->close(&counters->run);
	unguard(counters, muted);

	free(counters->run.state);
	counters->run.state = NULL;
	counters->backend = NULL;
	counters->sampling = GPUTOP_NO_SAMPLE;
	counters->outstanding = 0;
	counters->generation++;
	for (uint32_t slot = 0; slot < GPUTOP_MAX_SAMPLES; slot++)
		counters->busy[slot] = false;
}

static void
fail(struct gputop_counters *counters, int64_t now_ns)
{
	counters->retry_ns = now_ns + RETRY_NS;
	gputop_output_notice(
		counters->run.output, GPUTOP_TOPIC_COUNTERS,
		"The driver gave no values for \"%s\" in some frames. Hardware counters "
		"serve one context at a time: stop any other profiler, or gputop -m.",
		counters->sets[counters->run.set].name);
}

static void
open_set(struct gputop_counters *counters, int64_t now_ns)
{
	struct gputop_counter_set_entry *set = &counters->sets[counters->wanted];
	struct gputop_counter_run *run = &counters->run;

	if (set->backend->is_vendor && counters->program_uses_vendor) {
		gputop_output_notice(
			run->output, GPUTOP_TOPIC_COUNTERS,
			"The program uses the GPU's hardware counters itself, so gputop "
			"leaves them alone. Try --counters pipeline.");
		counters->wanted = GPUTOP_NO_COUNTER_SET;
		return;
	}
	run->state = calloc(1, set->backend->state_bytes);
	if (!run->state)
		return;
	run->set = counters->wanted;
	run->set_id = set->id;
	run->counter_count = 0;
	run->is_described = set->is_described;
	set->is_described = true;
	counters->backend = set->backend;

	bool muted = guard(counters);
	bool opened = set->backend->open(run);
	if (!unguard(counters, muted) || !opened) {
		close_set(counters);
		fail(counters, now_ns);
	}
}

void
gputop_counters_want(struct gputop_counters *counters, int32_t set)
{
	counters->wanted = (uint32_t)set < counters->set_count ? set : GPUTOP_NO_COUNTER_SET;
	counters->retry_ns = 0;
}

static void
begin_sample(struct gputop_counters *counters, int64_t now_ns)
{
	uint32_t slot = 0;

	if (counters->outstanding == GPUTOP_MAX_SAMPLES) {
		gputop_output_notice(
			counters->run.output, GPUTOP_TOPIC_COUNTERS,
			"The GPU fell more than %u frames behind, so some frames have no "
			"counters. gputop never waits for it.",
			GPUTOP_MAX_SAMPLES);
		return;
	}
	while (counters->busy[slot])
		slot++;

	bool muted = guard(counters);
	bool began = counters->backend->begin(&counters->run, slot);
	if (!unguard(counters, muted) || !began) {
		fail(counters, now_ns);
		return;
	}
	counters->sampling = (int32_t)slot;
	counters->overran = false;
}

void
gputop_counters_begin_frame(struct gputop_counters *counters, int64_t now_ns)
{
	if (counters->run.gl->blocked || counters->sampling != GPUTOP_NO_SAMPLE)
		return;
	/* Mesa cannot begin one hardware set while another has results outstanding. */
	if (counters->backend && (int32_t)counters->run.set != counters->wanted) {
		if (counters->outstanding > 0)
			return;
		close_set(counters);
	}
	if (counters->wanted == GPUTOP_NO_COUNTER_SET || now_ns < counters->retry_ns)
		return;
	if (!counters->backend)
		open_set(counters, now_ns);
	if (counters->backend)
		begin_sample(counters, now_ns);
}

struct gputop_sample
gputop_counters_end_frame(struct gputop_counters *counters)
{
	struct gputop_sample sample = { GPUTOP_NO_SAMPLE, counters->generation, counters->overran };

	if (counters->sampling == GPUTOP_NO_SAMPLE)
		return sample;
	if (counters->run.gl->blocked) {
		counters->overran = true;
		return sample;
	}

	bool muted = guard(counters);
	counters->backend->end(&counters->run, counters->sampling);
	unguard(counters, muted);

	sample.slot = counters->sampling;
	counters->sampling = GPUTOP_NO_SAMPLE;
	counters->busy[sample.slot] = true;
	counters->outstanding++;
	return sample;
}

bool
gputop_counters_collect(struct gputop_counters *counters, struct gputop_sample sample,
			uint64_t frame, int64_t age_ns)
{
	uint32_t count = counters->run.counter_count;
	union gputop_record_buffer record;

	if (sample.generation != counters->generation)
		return true;
	record.counters = (struct gputop_gl_counters_record){
		.header = { GPUTOP_GL_COUNTERS,
			    (uint16_t)(sizeof(record.counters) + count * sizeof(double)), count },
		.frame = frame,
		.set = counters->run.set,
	};
	for (uint32_t i = 0; i < count; i++)
		record.counters.values[i] = NAN;

	bool muted = guard(counters);
	enum gputop_sample_status status = counters->backend->read(&counters->run, sample.slot,
								   age_ns, record.counters.values);
	if (!unguard(counters, muted))
		status = GPUTOP_SAMPLE_FAILED;
	if (status == GPUTOP_SAMPLE_LATER)
		return false;

	counters->busy[sample.slot] = false;
	counters->outstanding--;
	if (status == GPUTOP_SAMPLE_FAILED)
		fail(counters, gputop_now_ns());
	else if (frame && !sample.overran)
		gputop_output_write(counters->run.output, &record.header);
	return true;
}

void
gputop_counters_give_object(struct gputop_counters *counters, uint16_t object)
{
	if (counters->backend && counters->backend->interrupt)
		counters->backend->interrupt(&counters->run, object);
}

static uint16_t
active_object(struct gputop_counters *counters, GLenum target)
{
	if (!counters->backend || !counters->backend->active_object)
		return GPUTOP_NO_OBJECT;
	return counters->backend->active_object(&counters->run, target);
}

void
gputop_counters_interrupt(struct gputop_counters *counters, uint32_t targets)
{
	for (uint32_t i = 0; !counters->run.gl->blocked && gputop_pipeline_target(i); i++) {
		uint16_t object = active_object(counters, gputop_pipeline_target(i));

		if (targets & 1U << i && object != GPUTOP_NO_OBJECT)
			gputop_counters_give_object(counters, object);
	}
}

void
gputop_counters_give_target(struct gputop_counters *counters, GLenum target, bool begins)
{
	uint32_t bit = gputop_pipeline_target_bit(target);

	if (!bit)
		return;
	counters->run.program_targets =
		begins ? counters->run.program_targets | bit : counters->run.program_targets & ~bit;
	if (counters->run.gl->blocked & GPUTOP_GL_IN_LIST)
		counters->listed_targets |= bit;
	counters->run.program_targets |= counters->listed_targets;

	if (active_object(counters, target) == GPUTOP_NO_OBJECT)
		return;
	gputop_counters_interrupt(counters, bit);
	gputop_output_notice(counters->run.output, GPUTOP_TOPIC_COUNTERS,
			     "The program queries some pipeline statistics itself. In those frames "
			     "gputop gives way, and has no value for them.");
}

void
gputop_counters_give_up_vendor(struct gputop_counters *counters)
{
	counters->program_uses_vendor = true;
	if (counters->backend && counters->backend->is_vendor)
		close_set(counters);
}

void
gputop_counters_hide(struct gputop_counters *counters, GLenum target, GLint *name)
{
	uint16_t object = active_object(counters, target);

	if (name && object != GPUTOP_NO_OBJECT &&
	    (GLuint)*name == counters->run.objects->all[object].name)
		*name = 0;
}
