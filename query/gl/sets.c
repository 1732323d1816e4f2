/* The back ends, the counter sets that they offer, and finding a set by name. */
#include "query/gl/counters.h"
#include "util/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where two offer the same counters, the earlier one answers to the name. */
static const struct gputop_counter_backend *const backends[] = {
	&gputop_pipeline_backend,
	&gputop_intel_query_backend,
	&gputop_amd_monitor_backend,
};

enum match {
	MATCH_WHOLE,
	MATCH_START,
	MATCH_PART,
	MATCH_NONE,
};

void
gputop_counters_add_set(struct gputop_counters *counters, uint64_t id, const char *name,
			int preference)
{
	uint32_t number = counters->set_count;
	union gputop_record_buffer record;

	if (number == GPUTOP_MAX_COUNTER_SETS) {
		gputop_output_notice(counters->run.output, GPUTOP_TOPIC_COUNTERS,
				     "Only the driver's first %u counter sets are offered.",
				     GPUTOP_MAX_COUNTER_SETS);
		return;
	}

	struct gputop_counter_set_entry *sets =
		reallocarray(counters->sets, number + 1, sizeof(*sets));
	if (!sets)
		return;
	counters->sets = sets;
	sets[number] = (struct gputop_counter_set_entry){ counters->backend, id, strdup(name) };
	if (!sets[number].name)
		return;
	counters->set_count++;
	if (number == 0 || preference > counters->auto_preference) {
		counters->auto_set = (int32_t)number;
		counters->auto_preference = preference;
	}

	record.header =
		(struct gputop_record){ GPUTOP_RECORD_COUNTER_SET, sizeof(record.text), number };
	gputop_record_append(&record, name, GPUTOP_MAX_NAME_BYTES - 1);
	gputop_record_append(&record, counters->backend->source, GPUTOP_MAX_NAME_BYTES - 1);
	gputop_output_describe(counters->run.output, gputop_record_finish(&record));
}

static void
list_sets(struct gputop_counters *counters, const struct gputop_counter_backend *backend)
{
	struct gputop_gl *gl = counters->run.gl;

	if (backend->is_vendor && gl->no_error) {
		gputop_output_notice(counters->run.output, GPUTOP_TOPIC_COUNTERS,
				     "Hardware counters are not offered in a KHR_no_error context, "
				     "where a failed query could crash the program. Run it with an "
				     "ordinary context.");
		return;
	}

	bool muted = backend->is_vendor && gputop_gl_guard(gl);
	const struct gputop_counter_backend *running = counters->backend;

	counters->backend = backend;
	backend->list(counters, &counters->run);
	counters->backend = running;
	if (backend->is_vendor)
		gputop_gl_unguard(gl, muted);
}

static void
list_backends(struct gputop_counters *counters, bool on_demand)
{
	for (size_t i = 0; i < GPUTOP_COUNT(backends); i++)
		if (counters->run.gl->features & backends[i]->feature &&
		    backends[i]->is_listed_on_demand == on_demand)
			list_sets(counters, backends[i]);
}

void
gputop_counters_list_all(struct gputop_counters *counters)
{
	if (!counters->is_listed_whole)
		list_backends(counters, true);
	counters->is_listed_whole = true;
}

void
gputop_counters_start(struct gputop_counters *counters, struct gputop_query_pool *pool,
		      struct gputop_output *output)
{
	counters->run = (struct gputop_counter_run){ pool->gl, pool, output };
	counters->wanted = counters->auto_set = GPUTOP_NO_COUNTER_SET;
	counters->sampling = counters->sample.slot = GPUTOP_NO_SAMPLE;

	list_backends(counters, false);
	/* With no set to choose, a viewer could never ask. */
	if (counters->set_count == 0)
		gputop_counters_list_all(counters);

	if (counters->set_count > 0)
		gputop_output_info(output, GPUTOP_INFO_AUTO_COUNTER_SET,
				   counters->sets[counters->auto_set].name);
}

void
gputop_counters_free(struct gputop_counters *counters)
{
	for (uint32_t i = 0; i < counters->set_count; i++)
		free(counters->sets[i].name);
	free(counters->sets);
	free(counters->run.state);
}

static enum match
match(const char *set_name, const char *wanted)
{
	const char *at = strcasestr(set_name, wanted);

	if (at != set_name)
		return at ? MATCH_PART : MATCH_NONE;
	return strlen(set_name) == strlen(wanted) ? MATCH_WHOLE : MATCH_START;
}

/* Returns the first of the sets that match best. */
static int32_t
best_match(const struct gputop_counters *counters, const char *name)
{
	int32_t best = GPUTOP_NO_COUNTER_SET;
	enum match best_so_far = MATCH_NONE;

	for (uint32_t i = 0; i < counters->set_count; i++) {
		enum match quality = match(counters->sets[i].name, name);

		if (quality < best_so_far) {
			best = (int32_t)i;
			best_so_far = quality;
		}
	}
	return best;
}

int32_t
gputop_counters_find(struct gputop_counters *counters, const char *name)
{
	counters->is_in_first_frame = true;
	gputop_counters_list_all(counters);
	if (counters->set_count == 0)
		gputop_output_notice(counters->run.output, GPUTOP_TOPIC_COUNTERS,
				     "This context has no per-frame counters. They need "
				     "GL_ARB_pipeline_statistics_query (desktop GL only), "
				     "GL_INTEL_performance_query or GL_AMD_performance_monitor.");
	if (strcasecmp(name, "auto") == 0 || counters->set_count == 0)
		return counters->auto_set;

	int32_t best = best_match(counters, name);
	if (best == GPUTOP_NO_COUNTER_SET) {
		gputop_output_notice(
			counters->run.output, GPUTOP_TOPIC_COUNTERS,
			"No counter set matches \"%s\". gputop --counters list shows them.", name);
		return best;
	}

	const struct gputop_counter_set_entry *first = &counters->sets[best];
	enum match quality = match(first->name, name);
	for (const struct gputop_counter_set_entry *other = first + 1;
	     quality != MATCH_WHOLE && other < counters->sets + counters->set_count; other++) {
		if (other->backend != first->backend || match(other->name, name) != quality)
			continue;
		gputop_output_notice(
			counters->run.output, GPUTOP_TOPIC_COUNTERS,
			"\"%s\" matches several counter sets, such as \"%s\" and \"%s\". "
			"Give more of the name; gputop --counters list shows them.",
			name, first->name, other->name);
		return GPUTOP_NO_COUNTER_SET;
	}
	return best;
}
