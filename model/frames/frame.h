/* One frame. Any int64_t here can be GPUTOP_UNKNOWN, and any float or double NAN. */
#pragma once

#include "protocol/frame_records.h"
#include "util/clock.h"

#include <math.h>
#include <stddef.h>

/* Every call of one GL function in a frame. */
struct gputop_frame_call {
	uint32_t name; /* for gputop_context_name() */
	enum gputop_call_class call_class;
	int64_t count;
	int64_t total_ns;
	int64_t bytes;
	int64_t longest_begin_ns;
	int64_t longest_ns;
};

/* One run of a pass. Times include the passes inside it. */
struct gputop_frame_pass {
	uint32_t pass; /* indexes the context's passes */
	int64_t cpu_begin_ns;
	int64_t cpu_ns;
	int64_t gpu_begin_ns;
	int64_t gpu_ns;
};

struct gputop_frame_detail {
	struct gputop_frame_call *calls;
	uint32_t call_count;
	struct gputop_frame_pass *passes; /* in the order in which they began */
	uint32_t pass_count;
	int32_t counter_set; /* indexes the context's sets, or is GPUTOP_NO_COUNTER_SET */
	double *counters;    /* one for each counter of that set */
	uint32_t counter_count;
};

struct gputop_frame {
	int64_t number;   /* from 1 in its stream; always known, and a gap is lost frames */
	int64_t end_ns;   /* when its swap returned; always known */
	int64_t frame_ns; /* the sum of the next three */
	int64_t cpu_ns;
	int64_t wait_ns;
	int64_t swap_ns;
	int64_t gpu_begin_ns;
	int64_t gpu_ns;
	int64_t draws;
	int64_t dispatches;
	/*
	 * The process's CPU use, in cores, and how much of the time the busiest of its rendering
	 * and driver threads ran or was ready to. The viewer reads both from outside a few times a
	 * second, so only the occasional frame has them.
	 */
	float process_cores;
	float busiest_thread_cores;
	uint32_t tid;   /* 0: unknown */
	uint16_t width; /* 0: unknown */
	uint16_t height;
	uint8_t experiments;                /* GPUTOP_EXPERIMENT_* bits */
	int8_t swap_interval;               /* or GPUTOP_SWAP_INTERVAL_UNKNOWN */
	struct gputop_frame_detail *detail; /* NULL without calls, passes and counters */
};

/* The numbers that every frame has. */
enum gputop_metric {
	GPUTOP_METRIC_FRAME,
	GPUTOP_METRIC_CPU,
	GPUTOP_METRIC_WAIT,
	GPUTOP_METRIC_SWAP,
	GPUTOP_METRIC_GPU,
	GPUTOP_METRIC_DRAWS,
	GPUTOP_METRIC_DISPATCHES,
	GPUTOP_METRIC_COUNT,
};

struct gputop_metric_info {
	const char *key;   /* in JSON and CSV: "frame_ms" */
	const char *label; /* "Frame" */
	const char *unit;  /* "ms" or "" */
	size_t offset;     /* of its int64_t in a frame */
	double per_unit;   /* what that is divided by */
};

extern const struct gputop_metric_info gputop_metrics[GPUTOP_METRIC_COUNT];

/* "shader", "upload", "readback", "sync". */
extern const char *const gputop_call_class_names[GPUTOP_CALL_CLASS_COUNT];

/* Returns the metric in its unit, or NAN. */
static inline double
gputop_frame_metric(const struct gputop_frame *frame, enum gputop_metric metric)
{
	int64_t value = *(const int64_t *)((const char *)frame + gputop_metrics[metric].offset);

	return value == GPUTOP_UNKNOWN ? NAN : (double)value / gputop_metrics[metric].per_unit;
}

static inline double
gputop_ns_to_ms(int64_t ns)
{
	return ns == GPUTOP_UNKNOWN ? NAN : (double)ns / 1e6;
}

/* The sum of whichever are known, stopping at the largest value instead of overflowing. */
static inline int64_t
gputop_add_known(int64_t a, int64_t b)
{
	int64_t sum;

	if (a == GPUTOP_UNKNOWN || b == GPUTOP_UNKNOWN)
		return a == GPUTOP_UNKNOWN ? b : a;
	return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

/* Each returns a new zeroed entry, good until the next is added. */
struct gputop_frame_call *gputop_frame_add_call(struct gputop_frame *frame);
struct gputop_frame_pass *gputop_frame_add_pass(struct gputop_frame *frame);

/* Copies one value for each counter of the set. */
void gputop_frame_set_counters(struct gputop_frame *frame, int32_t set, const double *values,
			       uint32_t count);

/* The time in one class of GL call. */
int64_t gputop_frame_call_ns(const struct gputop_frame *frame, enum gputop_call_class call_class);

/* Frees the detail of a struct gputop_frame. */
void gputop_frame_release(void *frame);
