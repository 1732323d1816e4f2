/*
 * As much of IGT's structures as gputop uses, in every layout that it knows. libxe_oa's are copies
 * of libi915_perf's, but for one more field in a set.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct igt_link {
	const struct igt_link *previous;
	const struct igt_link *next;
};

/* The start of struct intel_perf. */
struct igt_device {
	const void *unused[2];
	struct igt_link sets;
	struct {
		char names[120];
		bool unused[2];
		uint32_t device_id;
		uint32_t graphics_version;
		uint32_t revision;
		int32_t timestamp_shift;
		uint64_t timestamp_mask;
		uint64_t timestamp_hz;
	} info;
};

/* A set is this head, six offsets into the deltas (seven in libxe_oa), and the tail. */
struct igt_set_head {
	const char *name;
	const char *symbol;
	const char *uuid;
	const void *counters;
	int counter_count;
	uint64_t config_id;
	int format;
	int report_size;
};

struct igt_set_tail {
	struct igt_registers {
		const uint32_t *pairs;
		uint32_t count;
	} boolean, mux, flex;
	struct igt_link link;
};

struct igt_i915_set {
	struct igt_set_head head;
	int offsets[6];
	struct igt_set_tail tail;
};

struct igt_xe_set {
	struct igt_set_head head;
	int offsets[7];
	struct igt_set_tail tail;
};

enum igt_storage {
	IGT_UINT64,
	IGT_UINT32,
	IGT_DOUBLE,
	IGT_FLOAT,
	IGT_BOOL32
};

struct igt_counter_head {
	const void *set;
	const char *name;
	const char *symbol;
	const char *description;
};

struct igt_counter_tail {
	uint32_t storage;
	uint32_t type;
	uint32_t unit;
	void *maximum;
	void *read;
	struct igt_link link;
};

/* Up to IGT 1.27. */
struct igt_old_counter {
	struct igt_counter_head head;
	struct igt_counter_tail tail;
};

struct igt_new_counter {
	struct igt_counter_head head;
	const char *group;
	bool (*is_available)(const void *device); /* optional */
	struct igt_counter_tail tail;
};
