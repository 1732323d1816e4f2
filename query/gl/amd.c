/*
 * GL_AMD_performance_monitor: each group is a set. One with more counters than can be active at
 * once is cut into several. A set's id holds the group and its first counter's place.
 */
#include "query/gl/backend.h"
#include "util/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A result is a list of group, counter and a value of one or two words. */
#define MAX_ENTRY_WORDS 4U
#define MAX_GROUPS 2048U

struct monitor_group {
	GLint counter_count;
	GLint set_size;
};

struct monitor_state {
	GLuint group;
	GLuint counters[GPUTOP_MAX_SET_COUNTERS];
	GLenum types[GPUTOP_MAX_SET_COUNTERS];
	GLuint monitors[GPUTOP_MAX_SAMPLES];
	GLuint data[GPUTOP_MAX_SET_COUNTERS * MAX_ENTRY_WORDS];
};

static struct monitor_group
group_size(const struct gputop_gl *gl, GLuint id)
{
	struct monitor_group group = { 0 };

	gl->GetPerfMonitorCountersAMD(id, &group.counter_count, &group.set_size, 0, NULL);
	if (group.set_size > (GLint)GPUTOP_MAX_SET_COUNTERS)
		group.set_size = GPUTOP_MAX_SET_COUNTERS;
	return group;
}

static void
list_group(struct gputop_counters *counters, const struct gputop_gl *gl, GLuint id)
{
	struct monitor_group group = group_size(gl, id);
	char group_name[GPUTOP_MAX_NAME_BYTES - 48] = "";

	gl->GetPerfMonitorGroupStringAMD(id, sizeof(group_name) - 1, NULL, group_name);
	for (GLint first = 0; group.set_size > 0 && first < group.counter_count;
	     first += group.set_size) {
		char name[GPUTOP_MAX_NAME_BYTES];
		int length = snprintf(name, sizeof(name), "AMD monitor: %s", group_name);

		if (group.counter_count > group.set_size)
			snprintf(name + length, sizeof(name) - length, " (part %d)",
				 first / group.set_size + 1);
		gputop_counters_add_set(counters, (uint64_t)id << 32 | (uint32_t)first, name, 0);
	}
}

static void
list(struct gputop_counters *counters, struct gputop_counter_run *run)
{
	GLuint groups[MAX_GROUPS];
	GLint count = 0;

	run->gl->GetPerfMonitorGroupsAMD(&count, GPUTOP_COUNT(groups), groups);
	for (GLint i = 0; i < count && i < (GLint)GPUTOP_COUNT(groups); i++)
		list_group(counters, run->gl, groups[i]);
}

static void
add_counter(struct gputop_counter_run *run, GLuint id)
{
	struct monitor_state *state = run->state;
	char name[GPUTOP_MAX_NAME_BYTES] = "";
	GLenum type = GL_UNSIGNED_INT;

	run->gl->GetPerfMonitorCounterStringAMD(state->group, id, sizeof(name) - 1, NULL, name);
	run->gl->GetPerfMonitorCounterInfoAMD(state->group, id, GL_COUNTER_TYPE_AMD, &type);
	state->counters[run->counter_count] = id;
	state->types[run->counter_count] = type;

	/* The extension has no descriptions, and its ranges are mostly those of the data type. */
	bool is_percent = type == GL_PERCENTAGE_AMD;
	bool is_level = is_percent || type == GL_FLOAT || strstr(name, "Frequency");
	gputop_counters_describe(run,
				 &(struct gputop_counter_description){
					 name, is_percent ? "%" : "", "",
					 is_level ? GPUTOP_AGGREGATE_MEAN : GPUTOP_AGGREGATE_SUM,
					 is_percent ? 100 : 0 });
}

static bool
open_set(struct gputop_counter_run *run)
{
	struct monitor_state *state = run->state;
	GLint first = (GLint)(run->set_id & INT32_MAX);

	state->group = (GLuint)(run->set_id >> 32);

	struct monitor_group group = group_size(run->gl, state->group);
	GLuint *ids = group.counter_count > 0 ? calloc(group.counter_count, sizeof(*ids)) : NULL;
	if (!ids)
		return false;
	run->gl->GetPerfMonitorCountersAMD(state->group, NULL, NULL, group.counter_count, ids);
	for (GLint i = first; i < group.counter_count && i < first + group.set_size; i++)
		add_counter(run, ids[i]);
	free(ids);
	return run->counter_count > 0;
}

static void
close_set(struct gputop_counter_run *run)
{
	struct monitor_state *state = run->state;

	for (uint32_t slot = 0; slot < GPUTOP_MAX_SAMPLES; slot++)
		if (state->monitors[slot])
			run->gl->DeletePerfMonitorsAMD(1, &state->monitors[slot]);
}

static bool
begin(struct gputop_counter_run *run, uint32_t slot)
{
	struct monitor_state *state = run->state;
	GLuint *monitor = &state->monitors[slot];

	if (!*monitor) {
		run->gl->GenPerfMonitorsAMD(1, monitor);
		if (!*monitor)
			return false;
		run->gl->SelectPerfMonitorCountersAMD(*monitor, GL_TRUE, state->group,
						      (GLint)run->counter_count, state->counters);
	}
	run->gl->BeginPerfMonitorAMD(*monitor);
	return true;
}

static void
end(struct gputop_counter_run *run, uint32_t slot)
{
	run->gl->EndPerfMonitorAMD(((struct monitor_state *)run->state)->monitors[slot]);
}

static double
decode(const GLuint *words, GLenum type)
{
	uint64_t wide;
	float real;

	if (type == GL_UNSIGNED_INT)
		return words[0];
	if (type == GL_UNSIGNED_INT64_AMD) {
		memcpy(&wide, words, sizeof(wide));
		return (double)wide;
	}
	memcpy(&real, words, sizeof(real));
	return real;
}

/* Returns the words that the entry takes up, or 0 if it makes no sense. */
static size_t
read_entry(const struct gputop_counter_run *run, const GLuint *entry, size_t room, double *values)
{
	const struct monitor_state *state = run->state;

	for (uint32_t i = 0; i < run->counter_count && room > 2; i++) {
		size_t size = state->types[i] == GL_UNSIGNED_INT64_AMD ? 4 : 3;

		if (entry[0] == state->group && entry[1] == state->counters[i] && size <= room) {
			values[i] = decode(entry + 2, state->types[i]);
			return size;
		}
	}
	return 0;
}

static enum gputop_sample_status
read_sample(struct gputop_counter_run *run, uint32_t slot, __attribute__((unused)) int64_t age_ns,
	    double *values)
{
	struct monitor_state *state = run->state;
	GLuint ready = GL_FALSE;
	GLint written = 0;
	size_t at = 0;

	run->gl->GetPerfMonitorCounterDataAMD(state->monitors[slot],
					      GL_PERFMON_RESULT_AVAILABLE_AMD, sizeof(ready),
					      &ready, NULL);
	if (!ready)
		return GPUTOP_SAMPLE_LATER;
	run->gl->GetPerfMonitorCounterDataAMD(state->monitors[slot], GL_PERFMON_RESULT_AMD,
					      sizeof(state->data), state->data, &written);

	size_t words = (size_t)written <= sizeof(state->data) ? written / sizeof(GLuint) : 0;
	for (size_t size; (size = read_entry(run, state->data + at, words - at, values));)
		at += size;
	return at > 0 ? GPUTOP_SAMPLE_READ : GPUTOP_SAMPLE_FAILED;
}

const struct gputop_counter_backend gputop_amd_monitor_backend = {
	.source = "GL_AMD_performance_monitor",
	.feature = GPUTOP_GL_HAS_AMD_MONITOR,
	.is_vendor = true,
	.is_listed_on_demand = true,
	.state_bytes = sizeof(struct monitor_state),
	.list = list,
	.open = open_set,
	.close = close_set,
	.begin = begin,
	.end = end,
	.read = read_sample,
};
