/* Metric sets and their equations, from IGT's libi915_perf or libxe_oa. */
#pragma once

#include "query/device/backend.h"
#include "query/device/intel/oa/format.h"

#define GPUTOP_OA_UUID_LENGTH 36

struct gputop_oa_counter {
	const char *symbol; /* "GpuBusy" */
	const char *name;   /* "GPU Busy" */
	const char *description;
	const char *unit;
	bool is_amount; /* it grows with the length of the interval */
	bool is_float;
	void *read;
	void *maximum; /* optional */
};

/* Pairs of a register's address and its value. */
struct gputop_oa_registers {
	const uint32_t *pairs;
	uint32_t count;
};

enum {
	GPUTOP_OA_MUX,
	GPUTOP_OA_BOOLEAN,
	GPUTOP_OA_FLEX,
	GPUTOP_OA_REGISTER_KINDS
};

struct gputop_oa_set {
	const char *symbol; /* "RenderBasic" */
	const char *name;
	const char *uuid;
	const struct gputop_oa_format *format;
	struct gputop_oa_registers registers[GPUTOP_OA_REGISTER_KINDS];
	struct gputop_oa_counter *counters;
	size_t counter_count;
	const void *library_set;
};

struct gputop_oa_metrics {
	void *library_device; /* its struct intel_perf */
	void (*free_device)(void *library_device);
	/*
	 * Of the reports' own timestamps, as I915_PARAM_OA_TIMESTAMP_FREQUENCY and xe's OA unit
	 * give it. That already covers the doubled rate of Alchemist and Meteor Lake
	 * (Wa_18013179988 in i915_perf.c), so IGT's timestamp_shift is not applied as well.
	 */
	uint64_t timestamp_hz;
	struct gputop_oa_set *sets;
	size_t set_count;
};

/*
 * Fills in `metrics` from its library_device. IGT ships no headers, and has changed its structures
 * without changing the soname, so nothing is used before it has been checked. Returns -EPROTO for
 * an unknown layout. Sets in a report format that gputop does not know are left out.
 */
int gputop_oa_metrics_read(struct gputop_oa_metrics *metrics, bool is_xe, uint32_t device_id);

void gputop_oa_metrics_free(struct gputop_oa_metrics *metrics);

/* Calls the counter's `read` or `maximum`. */
double gputop_oa_evaluate(const struct gputop_oa_metrics *metrics, const struct gputop_oa_set *set,
			  const struct gputop_oa_counter *counter, void *equation,
			  struct gputop_oa_deltas *deltas);
