#include "query/gl/counters.h"

#include "protocol/device_records.h"
#include "util/clock.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_DESCRIPTION_BYTES 1024U
#define RETRY_NS GPUTOP_NS_PER_S
/* A context that has ended no frame for this long has stopped drawing. */
#define STOPPED_NS GPUTOP_NS_PER_S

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
	run->is_pct[run->counter_count] = strcmp(description->unit, "%") == 0;
	record.counter = (struct gputop_counter_record){
		.header = { GPUTOP_RECORD_COUNTER, sizeof(record.counter), run->set },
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

/*
 * Mesa 25's i915_perf_stream_open() returns 0 for a failure, and intel_perf_open() tests for -1.
 * Mesa then takes the program's standard input for its stream: it opens no other until the last
 * query is deleted, and then closes that one. So a set that fails is closed, under a copy.
 */
struct input_copy {
	int fd, flags;
};

static struct input_copy
copy_input(void)
{
	return (struct input_copy){ fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
				    fcntl(STDIN_FILENO, F_GETFD) };
}

static void
restore_input(struct input_copy copy)
{
	if (copy.fd < 0)
		return;

	/* Unlike dup2(), this cannot replace a file that another thread has just opened. */
	int fd = fcntl(copy.fd, copy.flags & FD_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, STDIN_FILENO);
	if (fd > STDIN_FILENO)
		close(fd);
	close(copy.fd);
}

static void
close_set(struct gputop_counters *counters)
{
	struct input_copy input =
		counters->backend->is_vendor ? copy_input() : (struct input_copy){ -1 };
	bool muted = guard(counters);

	if (counters->sampling != GPUTOP_NO_SAMPLE)
		counters->backend->end(&counters->run, counters->sampling);
	counters->backend->close(&counters->run);
	unguard(counters, muted);
	restore_input(input);

	free(counters->run.state);
	counters->run.state = NULL;
	counters->backend = NULL;
	counters->sampling = GPUTOP_NO_SAMPLE;
	counters->sample = (struct gputop_counter_sample){ GPUTOP_NO_SAMPLE };
	counters->is_paused = counters->holds_unit = counters->has_failed = false;
	counters->outstanding = 0;
	counters->generation++;
	for (uint32_t slot = 0; slot < GPUTOP_MAX_SAMPLES; slot++)
		counters->busy[slot] = false;
}

static void
fail(struct gputop_counters *counters)
{
	counters->retry_ns = gputop_now_ns() + RETRY_NS;
	counters->has_failed = counters->holds_unit;
	gputop_output_notice(
		counters->run.output, GPUTOP_TOPIC_COUNTERS,
		"The driver gave no values for \"%s\" in some frames. Hardware counters "
		"serve one context at a time: stop any other profiler, or gputop -m.",
		counters->sets[counters->run.set].name);
}

static void
open_set(struct gputop_counters *counters)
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
		fail(counters);
	}
}

void
gputop_counters_want(struct gputop_counters *counters, int32_t set)
{
	if (set != GPUTOP_NO_COUNTER_SET)
		gputop_counters_list_all(counters);
	counters->wanted = (uint32_t)set < counters->set_count ? set : GPUTOP_NO_COUNTER_SET;
	counters->retry_ns = 0;
}

static bool
begin_sample(struct gputop_counters *counters, uint32_t slot)
{
	bool muted = guard(counters);
	bool began = counters->backend->begin(&counters->run, slot);

	return unguard(counters, muted) && began;
}

/* Without a threaded driver a failure shows at once, and Mesa itself deletes a monitor's queries.
 */
static bool
take_unit(struct gputop_counters *counters, uint32_t slot)
{
	struct input_copy input = copy_input();

	counters->holds_unit = begin_sample(counters, slot);
	restore_input(input);
	if (!counters->holds_unit)
		close_set(counters);
	return counters->holds_unit;
}

static bool
begin_piece(struct gputop_counters *counters)
{
	uint32_t slot = 0;

	if (counters->outstanding == GPUTOP_MAX_SAMPLES) {
		gputop_output_notice(
			counters->run.output, GPUTOP_TOPIC_COUNTERS,
			"The GPU fell more than %u samples behind, so some frames have no "
			"counters. gputop never waits for it.",
			GPUTOP_MAX_SAMPLES);
		return false;
	}
	while (counters->busy[slot])
		slot++;

	if (!(counters->backend->is_vendor && !counters->holds_unit
		      ? take_unit(counters, slot)
		      : begin_sample(counters, slot))) {
		fail(counters);
		return false;
	}
	counters->sampling = (int32_t)slot;
	return true;
}

static void
end_piece(struct gputop_counters *counters)
{
	int32_t slot = counters->sampling;
	bool muted = guard(counters);

	counters->backend->end(&counters->run, slot);
	unguard(counters, muted);
	counters->busy[slot] = true;
	counters->outstanding++;
	counters->earlier_piece[slot] = counters->sample.slot;
	counters->sample.slot = slot;
	counters->sampling = GPUTOP_NO_SAMPLE;
}

/*
 * A context that is left may never be current again, and only while current can it free the unit.
 * That waits for its last samples: see _mesa_DeletePerfQueryINTEL(). Closing the stream under them
 * instead could hang the GPU: see Mesa's dec_n_users(). So one that has come back keeps the unit
 * until it stops drawing.
 */
static void
give_way(struct gputop_counters *counters)
{
	if (counters->run.gl->blocked || (counters->has_given_way && !counters->has_failed &&
					  gputop_now_ns() - counters->frame_begin_ns < STOPPED_NS))
		return;
	counters->has_given_way = true;
	close_set(counters);
}

void
gputop_counters_pause(struct gputop_counters *counters)
{
	if (counters->holds_unit)
		give_way(counters);
	if (counters->sampling == GPUTOP_NO_SAMPLE || !counters->backend ||
	    !counters->backend->is_additive || counters->run.gl->blocked)
		return;
	end_piece(counters);
	counters->is_paused = true;
}

void
gputop_counters_resume(struct gputop_counters *counters)
{
	counters->is_paused = false;
	if (counters->run.gl->blocked || !begin_piece(counters))
		counters->sample.is_spoiled = true;
}

void
gputop_counters_begin_frame(struct gputop_counters *counters, int64_t now_ns)
{
	bool is_blocked = counters->run.gl->blocked, is_first = counters->is_in_first_frame;

	counters->is_in_first_frame = false;
	counters->frame_begin_ns = now_ns;
	if (counters->sampling != GPUTOP_NO_SAMPLE)
		return;
	/* Mesa cannot begin one hardware set while another has results outstanding. */
	if (counters->backend &&
	    ((int32_t)counters->run.set != counters->wanted || counters->has_failed)) {
		if (counters->outstanding > 0 || is_blocked)
			return;
		close_set(counters);
	}
	if (counters->wanted == GPUTOP_NO_COUNTER_SET || now_ns < counters->retry_ns)
		return;
	/* Many contexts never end a frame, and must not take the unit from one that does. */
	if (is_first && counters->sets[counters->wanted].backend->is_vendor)
		return;
	if (!counters->backend && !is_blocked)
		open_set(counters);
	if (counters->backend && counters->backend->is_additive)
		counters->is_paused = true;
	else if (counters->backend && !is_blocked)
		begin_piece(counters);
}

struct gputop_counter_sample
gputop_counters_end_frame(struct gputop_counters *counters)
{
	/* A frame with no work has values too. */
	if (counters->is_paused && counters->sample.slot == GPUTOP_NO_SAMPLE)
		gputop_counters_resume(counters);
	counters->is_paused = false;

	bool overruns = counters->sampling != GPUTOP_NO_SAMPLE && counters->run.gl->blocked;
	if (counters->sampling != GPUTOP_NO_SAMPLE && !overruns)
		end_piece(counters);

	struct gputop_counter_sample sample = counters->sample;
	sample.generation = counters->generation;
	sample.is_spoiled |= overruns;
	counters->sample =
		(struct gputop_counter_sample){ .slot = GPUTOP_NO_SAMPLE, .is_spoiled = overruns };
	return sample;
}

static enum gputop_sample_status
read_pieces(struct gputop_counters *counters, int32_t slot, int64_t age_ns, double *totals)
{
	enum gputop_sample_status status = GPUTOP_SAMPLE_READ;
	uint32_t count = counters->run.counter_count;
	double values[GPUTOP_MAX_SET_COUNTERS];
	bool muted = guard(counters);

	for (uint32_t i = 0; i < count; i++)
		totals[i] = 0;
	for (; slot != GPUTOP_NO_SAMPLE && status == GPUTOP_SAMPLE_READ;
	     slot = counters->earlier_piece[slot]) {
		for (uint32_t i = 0; i < count; i++)
			values[i] = NAN;
		status = counters->backend->read(&counters->run, slot, age_ns, values);
		for (uint32_t i = 0; i < count; i++)
			totals[i] += values[i];
	}
	/* Some equations subtract one counter from another. */
	for (uint32_t i = 0; i < count; i++)
		if (totals[i] < 0 ||
		    (counters->run.is_pct[i] && !gputop_is_possible_pct(totals[i])))
			totals[i] = NAN;
	return unguard(counters, muted) ? status : GPUTOP_SAMPLE_FAILED;
}

bool
gputop_counters_collect(struct gputop_counters *counters, struct gputop_counter_sample sample,
			uint64_t frame, int64_t age_ns)
{
	uint32_t count = counters->run.counter_count;
	union gputop_record_buffer record;

	if (sample.generation != counters->generation)
		return true;
	record.counters = (struct gputop_counters_record){
		.header = { GPUTOP_RECORD_COUNTERS,
			    (uint16_t)(sizeof(record.counters) + count * sizeof(double)), count },
		.frame = frame,
		.set = counters->run.set,
	};

	enum gputop_sample_status status =
		read_pieces(counters, sample.slot, age_ns, record.counters.values);
	if (status == GPUTOP_SAMPLE_LATER)
		return false;
	for (int32_t slot = sample.slot; slot != GPUTOP_NO_SAMPLE;
	     slot = counters->earlier_piece[slot]) {
		counters->busy[slot] = false;
		counters->outstanding--;
	}
	if (status == GPUTOP_SAMPLE_FAILED)
		fail(counters);
	else if (frame && !sample.is_spoiled)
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
		return GPUTOP_NO_QUERY;
	return counters->backend->active_object(&counters->run, target);
}

void
gputop_counters_interrupt(struct gputop_counters *counters, uint32_t targets)
{
	for (uint32_t i = 0; !counters->run.gl->blocked && gputop_pipeline_target(i); i++) {
		uint16_t object = active_object(counters, gputop_pipeline_target(i));

		if (targets & 1U << i && object != GPUTOP_NO_QUERY)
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

	if (active_object(counters, target) == GPUTOP_NO_QUERY)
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

	if (name && object != GPUTOP_NO_QUERY &&
	    (GLuint)*name == counters->run.pool->all[object].name)
		*name = 0;
}
