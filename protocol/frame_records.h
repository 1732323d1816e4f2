/*
 * The records of a GL context's channel.
 *
 * A frame ends at the context's Nth boundary (usually a swap), counted from 1. There the probe
 * writes its CALLS, then its FRAME. If that has GPUTOP_FRAME_AWAITS_GPU, its PASSES and COUNTERS
 * follow when the GPU is done, and last a GPU record, which settles this frame and all before it.
 * Without that flag, any PASSES come before the FRAME.
 *
 * Text ends with a NUL. It can hold any other byte.
 */
#pragma once

#include "protocol/counter.h"
#include "protocol/record.h"

#define GPUTOP_RECORD_BLOCK_BYTES 4096U
#define GPUTOP_MAX_NAMES 4096U /* of passes and GL functions, in one context */
#define GPUTOP_MAX_NAME_BYTES 256U
#define GPUTOP_MAX_PASS_DEPTH 32U
#define GPUTOP_MAX_FRAME_PASSES 1024U
#define GPUTOP_MAX_COUNTER_SETS 2048U
#define GPUTOP_MAX_SET_COUNTERS 500U

enum gputop_frame_record_type {
	/* In the catalog. */
	GPUTOP_RECORD_INFO = 1, /* text record; value: a gputop_info; the latest counts */
	GPUTOP_RECORD_NAME,     /* text record; value: the name's number, below GPUTOP_MAX_NAMES */
	GPUTOP_RECORD_NOTICE,   /* text record, with reason and remedy; value: a gputop_topic */
	GPUTOP_RECORD_COUNTER_SET, /* text record: name, then source; value: its number, from 0 up
				    */
	GPUTOP_RECORD_COUNTER,
	/* In the ring. */
	GPUTOP_RECORD_CALLS,
	GPUTOP_RECORD_FRAME,
	GPUTOP_RECORD_PASSES,
	GPUTOP_RECORD_COUNTERS,
	GPUTOP_RECORD_GPU,
	GPUTOP_RECORD_MESSAGE,
};

enum gputop_info {
	GPUTOP_INFO_COMMAND, /* the program's name, without its folder */
	GPUTOP_INFO_API,     /* "glx" or "egl" */
	GPUTOP_INFO_RENDERER,
	GPUTOP_INFO_VENDOR,
	GPUTOP_INFO_VERSION,
	GPUTOP_INFO_PCI_ID,      /* "8086:9A49" */
	GPUTOP_INFO_DEVICE_NODE, /* "/dev/dri/renderD128" */
	GPUTOP_INFO_DEVICE_UUID, /* 32 lower-case hex digits */
	GPUTOP_INFO_REFRESH_MILLIHERTZ,
	GPUTOP_INFO_BOUNDARY,         /* what ends a frame, as --frame spells it */
	GPUTOP_INFO_AUTO_COUNTER_SET, /* the name of the set that "auto" stands for */
	GPUTOP_INFO_COUNT,
};

/* What a notice is about, so that a view can show it where the gap is. */
enum gputop_topic {
	GPUTOP_TOPIC_RUN,
	GPUTOP_TOPIC_GPU_TIME,
	GPUTOP_TOPIC_COUNTERS,
	GPUTOP_TOPIC_PASSES,
	GPUTOP_TOPIC_MESSAGES,
	GPUTOP_TOPIC_EXPERIMENTS,
	GPUTOP_TOPIC_DEVICES,
	GPUTOP_TOPIC_CPU,
	GPUTOP_TOPIC_COUNT,
};

struct gputop_text_record {
	struct gputop_record header;
	char text[];
};

/* A set's counters are described in order, once, before its first COUNTERS record. */
struct gputop_counter_record {
	struct gputop_record header; /* value: the set */
	double maximum;              /* 0: none */
	uint32_t index;
	uint32_t aggregate; /* enum gputop_aggregate */
	char text[];        /* name, unit, description */
};

enum gputop_experiment {
	GPUTOP_EXPERIMENT_SCISSOR = 1 << 0,
	GPUTOP_EXPERIMENT_NO_VSYNC = 1 << 1,
};
#define GPUTOP_EXPERIMENT_COMBINATIONS 4

#define GPUTOP_FRAME_AWAITS_GPU (1U << 0)
#define GPUTOP_SWAP_INTERVAL_UNKNOWN INT8_MIN

struct gputop_frame_record {
	struct gputop_record header; /* value: the thread */
	uint64_t frame;
	uint64_t drawable;
	int64_t swap_begin_ns;
	int64_t swap_end_ns;
	/*
	 * The thread's CPU clock on each side of the swap, or GPUTOP_UNKNOWN. Reading it is a
	 * system call, so most frames have only the first and short ones have neither. The model
	 * learns what a swap burns from the occasional frame that has both.
	 */
	int64_t cpu_before_swap_ns;
	int64_t cpu_after_swap_ns;
	uint32_t draws;
	uint32_t dispatches;
	uint16_t width; /* 0: unknown */
	uint16_t height;
	uint8_t flags;
	uint8_t experiments;
	int8_t swap_interval;
	uint8_t reserved;
};

enum gputop_call_class {
	GPUTOP_CALL_SHADER,
	GPUTOP_CALL_UPLOAD,
	GPUTOP_CALL_READBACK,
	GPUTOP_CALL_SYNC,
	GPUTOP_CALL_CLASS_COUNT,
};

/* Every call of one GL function in a frame. */
struct gputop_call_entry {
	uint16_t name;
	uint16_t call_class;
	uint32_t count;
	int64_t total_ns;
	int64_t bytes; /* or GPUTOP_UNKNOWN */
	int64_t longest_begin_ns;
	int64_t longest_ns;
};

/* The three list records: value is the number of entries. CALLS and PASSES can repeat. */
struct gputop_calls_record {
	struct gputop_record header;
	uint64_t frame;
	struct gputop_call_entry calls[];
};

/* Passes come in the order in which they began, so a parent is before its children. */
struct gputop_pass_entry {
	uint32_t name;
	uint32_t depth; /* from 0 */
	int64_t cpu_begin_ns;
	int64_t cpu_ns;       /* elapsed on the calling thread, children included */
	int64_t gpu_begin_ns; /* on CLOCK_MONOTONIC, or GPUTOP_UNKNOWN */
	int64_t gpu_ns;       /* children included, or GPUTOP_UNKNOWN */
};

struct gputop_passes_record {
	struct gputop_record header;
	uint64_t frame;
	struct gputop_pass_entry passes[];
};

struct gputop_counters_record {
	struct gputop_record header;
	uint64_t frame;
	uint32_t set;
	uint32_t reserved;
	double values[]; /* NAN where one was not measured */
};

struct gputop_gpu_record {
	struct gputop_record header;
	uint64_t frame;
	int64_t begin_ns; /* on CLOCK_MONOTONIC, or GPUTOP_UNKNOWN */
	int64_t gpu_ns;   /* the sum of the frame's spans, or GPUTOP_UNKNOWN */
};

/* A KHR_debug message from the driver. */
struct gputop_message_record {
	struct gputop_record header; /* value: GL_DEBUG_SEVERITY_* */
	uint64_t frame;
	int64_t time_ns;
	uint32_t gl_type; /* GL_DEBUG_TYPE_* */
	uint32_t id;
	char text[];
};

_Static_assert(sizeof(struct gputop_counter_record) == 24, "wire size");
_Static_assert(sizeof(struct gputop_frame_record) == 72, "wire size");
_Static_assert(sizeof(struct gputop_call_entry) == 40, "wire size");
_Static_assert(sizeof(struct gputop_pass_entry) == 40, "wire size");
_Static_assert(sizeof(struct gputop_counters_record) == 24, "wire size");
_Static_assert(sizeof(struct gputop_gpu_record) == 32, "wire size");
_Static_assert(sizeof(struct gputop_message_record) == 32, "wire size");
