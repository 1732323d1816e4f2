/*
 * The records of a context's channel: a GL context's, or a Vulkan device's.
 *
 * A frame ends at the context's Nth boundary (usually a swap), counted from 1. There the probe
 * writes its CALLS, then its FRAME. If that has GPUTOP_FRAME_AWAITS_GPU, its PASSES and COUNTERS
 * follow when the GPU is done, and last a GPU record, which settles this frame and all before it.
 * Without that flag, any PASSES come before the FRAME.
 *
 * A context that ends no frames writes the same records for each piece of its work, with
 * GPUTOP_FRAME_IS_WORK. The viewer adds that to the process's frame in progress.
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
#define GPUTOP_MAX_SHADERS 16384U /* in one context */
#define GPUTOP_MAX_FRAME_DRAWS 16384U
#define GPUTOP_NO_NAME UINT16_MAX /* also for no shader */
#define GPUTOP_MAX_COUNTER_SETS 8192U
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
	GPUTOP_RECORD_CALL_OBJECT,
	GPUTOP_RECORD_SHADER_TIMES,
	GPUTOP_RECORD_DRAWS,
	GPUTOP_RECORD_SPANS,
	GPUTOP_RECORD_MARK,
	/* In the catalog. */
	GPUTOP_RECORD_SHADER,
};

enum gputop_info {
	GPUTOP_INFO_COMMAND, /* the program's name, without its folder */
	GPUTOP_INFO_API,     /* "glx", "egl" or "vulkan" */
	GPUTOP_INFO_RENDERER,
	GPUTOP_INFO_VENDOR,
	GPUTOP_INFO_VERSION,
	GPUTOP_INFO_PCI_ID,      /* "8086:9A49" */
	GPUTOP_INFO_DEVICE_NODE, /* "/dev/dri/renderD128" */
	GPUTOP_INFO_DEVICE_UUID, /* 32 lower-case hex digits */
	GPUTOP_INFO_REFRESH_MILLIHERTZ,
	GPUTOP_INFO_BOUNDARY,         /* what ends a frame, as --frame spells it */
	GPUTOP_INFO_AUTO_COUNTER_SET, /* the name of the set that "auto" stands for */
	GPUTOP_INFO_DETAIL,           /* as --detail spells it */
	GPUTOP_INFO_PRESENT_MODE,     /* "fifo", "fifo_relaxed", "mailbox" or "immediate" */
	GPUTOP_INFO_GPU_TIME_DOUBT,   /* why this driver's GPU times are not frame times */
	GPUTOP_INFO_COUNT,
};

/* What a notice is about. Captures store these: add values only at the end. */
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

/* Captures store these: add values only at the end. */
enum gputop_experiment {
	GPUTOP_EXPERIMENT_SCISSOR = 1 << 0,
	GPUTOP_EXPERIMENT_NO_VSYNC = 1 << 1,
};
#define GPUTOP_EXPERIMENT_COMBINATIONS 4

#define GPUTOP_FRAME_AWAITS_GPU (1U << 0)
/* No frame, but work from `swap_begin_ns` to `swap_end_ns`. It takes a frame's number. */
#define GPUTOP_FRAME_IS_WORK (1U << 1)
#define GPUTOP_SWAP_INTERVAL_UNKNOWN INT8_MIN

/* What the probe counts in each frame. */
enum gputop_counted {
	GPUTOP_COUNTED_DRAWS,
	GPUTOP_COUNTED_DISPATCHES,
	GPUTOP_COUNTED_PROGRAM_BINDS,
	GPUTOP_COUNTED_TEXTURE_BINDS,
	GPUTOP_COUNTED_FRAMEBUFFER_BINDS,
	GPUTOP_COUNTED_COUNT,
};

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
	union {
		uint32_t counts[GPUTOP_COUNTED_COUNT];
		struct {
			uint32_t draws;
			uint32_t dispatches;
		};
	};
	uint32_t spin_us;  /* CPU time inside the frame's sync and readback calls */
	uint32_t probe_ns; /* what the probe itself took */
	uint16_t width;    /* 0: unknown */
	uint16_t height;
	uint8_t flags;
	uint8_t experiments;
	int8_t swap_interval;
	uint8_t measured; /* GPUTOP_MEASURED_* bits; the rest is unknown */
	uint32_t reserved;
};

#define GPUTOP_MEASURED_BINDS (1U << 0) /* the counts after draws and dispatches */
#define GPUTOP_MEASURED_SPIN (1U << 1)
#define GPUTOP_MEASURED_PROBE (1U << 2)

/* Captures store these: add values only at the end. */
enum gputop_call_class {
	GPUTOP_CALL_SHADER,
	GPUTOP_CALL_UPLOAD,
	GPUTOP_CALL_READBACK,
	GPUTOP_CALL_SYNC,
	GPUTOP_CALL_DRIVER,   /* a stall in a call that is not timed otherwise, such as a draw */
	GPUTOP_CALL_ACQUIRE,  /* a wait for the next image to draw into */
	GPUTOP_CALL_ALLOCATE, /* of GPU memory */
	GPUTOP_CALL_CLASS_COUNT,
};

/* Every call of one function by one thread in a frame. */
struct gputop_call_entry {
	uint16_t name;
	uint16_t call_class;
	uint32_t count;
	int64_t total_ns;
	int64_t bytes; /* or GPUTOP_UNKNOWN */
	int64_t longest_begin_ns;
	int64_t longest_ns;
	uint32_t tid; /* 0: the frame's own thread */
	uint32_t reserved;
};

/* What a function's longest call worked on, if that was slow. It follows the frame's CALLS. */
struct gputop_call_object_record {
	struct gputop_record header; /* value: the function's name */
	uint64_t frame;
	char text[]; /* "program water", "4096x2048 RGBA8 'terrain'" */
};

/* In a list record, value is the number of entries. All but COUNTERS can repeat for a frame. */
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
	/* A sampled pass is timed in one frame of so many, and there in one run of so many. */
	uint16_t frame_weight; /* 0 means 1 */
	uint16_t run_weight;   /* 0 means 1 */
	uint32_t queue;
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

/* A GL program or a pipeline, before its first use. A later record for the number renames it. */
struct gputop_shader_record {
	struct gputop_record header; /* value: its number, below GPUTOP_MAX_SHADERS */
	uint64_t hash;               /* of its source; the same in the next run */
	int64_t build_ns;            /* or GPUTOP_UNKNOWN */
	char name[];                 /* its label, or empty */
};

/* One shader's work in one pass, summed over the record's frames. */
struct gputop_shader_time_entry {
	uint16_t shader;
	uint16_t pass;  /* the innermost one's name, or GPUTOP_NO_NAME */
	uint32_t draws; /* and dispatches */
	int64_t gpu_ns; /* or GPUTOP_UNKNOWN; if sampled, already scaled up to all the draws */
};

/* It comes as PASSES do. */
struct gputop_shader_times_record {
	struct gputop_record header;
	uint64_t frame;
	uint32_t frames; /* how many it covers, ending with that one */
	uint32_t is_sampled;
	struct gputop_shader_time_entry times[];
};

/* In a frame whose every draw was timed. These come in order, as PASSES do. */
struct gputop_draw_entry {
	uint16_t call;   /* the function's name */
	uint16_t shader; /* or GPUTOP_NO_NAME, as for the next */
	uint16_t target; /* the framebuffer's name */
	uint16_t reserved;
	int64_t vertices; /* of all instances, or GPUTOP_UNKNOWN */
	int64_t gpu_ns;   /* or GPUTOP_UNKNOWN */
};

struct gputop_draws_record {
	struct gputop_record header;
	uint64_t frame;
	struct gputop_draw_entry draws[];
};

/* When a queue worked for the frame, where there are several. These come as PASSES do. */
struct gputop_span_entry {
	uint32_t name; /* the queue's */
	uint32_t queue;
	int64_t begin_ns;
	int64_t gpu_ns;
};

struct gputop_spans_record {
	struct gputop_record header;
	uint64_t frame;
	struct gputop_span_entry spans[];
};

/* A marker that the program inserted. */
struct gputop_mark_record {
	struct gputop_record header;
	int64_t time_ns;
	char text[];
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
_Static_assert(sizeof(struct gputop_frame_record) == 96, "wire size");
_Static_assert(sizeof(struct gputop_call_entry) == 48, "wire size");
_Static_assert(sizeof(struct gputop_pass_entry) == 48, "wire size");
_Static_assert(sizeof(struct gputop_counters_record) == 24, "wire size");
_Static_assert(sizeof(struct gputop_gpu_record) == 32, "wire size");
_Static_assert(sizeof(struct gputop_message_record) == 32, "wire size");
