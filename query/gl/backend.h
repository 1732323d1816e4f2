/* A source of per-frame counters. Each is one constant table, and one line in sets.c. */
#pragma once

#include "query/gl/query_pool.h"
#include "wrapper/core/output.h"

/* How many samples can be in flight. A sample's slot is below this. */
#define GPUTOP_MAX_SAMPLES 256U

struct gputop_counters;

struct gputop_counter_description {
	const char *name;
	const char *unit;
	const char *description;
	enum gputop_aggregate aggregate;
	double maximum; /* 0: none */
};

enum gputop_sample_status {
	GPUTOP_SAMPLE_LATER,
	GPUTOP_SAMPLE_READ,
	GPUTOP_SAMPLE_FAILED,
};

/* What a back end works with while one of its sets runs. */
struct gputop_counter_run {
	struct gputop_gl *gl;
	struct gputop_query_pool *pool;
	struct gputop_output *output;
	uint64_t set_id; /* as given to gputop_counters_add_set() */
	void *state;     /* `state_bytes` of zeros at first */
	uint32_t set;
	uint32_t counter_count;
	bool is_described;
	bool is_pct[GPUTOP_MAX_SET_COUNTERS];
	uint32_t program_targets; /* statistics that are the program's: see below */
};

struct gputop_counter_backend {
	const char *source; /* the extension */
	uint32_t feature;
	/* Its calls can fail, so they are all guarded, and the program cannot share it with us. */
	bool is_vendor;
	/*
	 * A frame can be sampled in pieces that add up. None is then left active in a context that
	 * is not current, which llvmpipe does not survive being destroyed with.
	 */
	bool is_additive;
	/* Its sets can number thousands, so they are listed only when some set is asked for. */
	bool is_listed_on_demand;
	size_t state_bytes;

	/* Calls gputop_counters_add_set() for each set. */
	void (*list)(struct gputop_counters *counters, struct gputop_counter_run *run);
	/* Calls gputop_counters_describe() for each counter, in the order of read()'s values. */
	bool (*open)(struct gputop_counter_run *run);
	void (*close)(struct gputop_counter_run *run);
	/* Low slots are used first, so make a slot's objects at its first begin(). */
	bool (*begin)(struct gputop_counter_run *run, uint32_t slot);
	void (*end)(struct gputop_counter_run *run, uint32_t slot);
	/* Never waits. The frame ended `age_ns` ago. `values` starts as NANs. */
	enum gputop_sample_status (*read)(struct gputop_counter_run *run, uint32_t slot,
					  int64_t age_ns, double *values);

	/* Optional: our query on `target`, or GPUTOP_NO_QUERY. */
	uint16_t (*active_object)(struct gputop_counter_run *run, GLenum target);
	/* Optional: ends and drops the query that uses this object, if it is active. */
	void (*interrupt)(struct gputop_counter_run *run, uint16_t object);
};

/* Of the sets that ask to be what "auto" stands for, the highest `preference` wins. */
void gputop_counters_add_set(struct gputop_counters *counters, uint64_t id, const char *name,
			     int preference);

/* Returns false, and leaves the counter out, when the set is full. */
bool gputop_counters_describe(struct gputop_counter_run *run,
			      const struct gputop_counter_description *description);

/* Returns a different bit for each pipeline statistic, and 0 for any other target. */
uint32_t gputop_pipeline_target_bit(GLenum target);
/* Returns GL_NONE after the last. */
GLenum gputop_pipeline_target(uint32_t bit_number);

extern const struct gputop_counter_backend gputop_pipeline_backend;
extern const struct gputop_counter_backend gputop_intel_query_backend;
extern const struct gputop_counter_backend gputop_amd_monitor_backend;
