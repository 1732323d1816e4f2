/* One frame. Any int64_t here can be GPUTOP_UNKNOWN, and any float or double NAN. */
#pragma once

#include "model/frames/figures.h"
#include "util/clock.h"

#include <math.h>
#include <stdbool.h>

/* Every call of one function by one thread in a frame. */
struct gputop_frame_call {
	uint32_t name; /* for gputop_context_name() */
	enum gputop_call_class call_class;
	int64_t count;
	int64_t total_ns;
	int64_t bytes;
	int64_t longest_begin_ns;
	int64_t longest_ns;
	uint32_t object;  /* the longest call's: one more than its name's number; 0: none */
	uint32_t tid;     /* 0: the frame's own thread */
	uint32_t context; /* the number of the context that it was in; 0: the frame's own */
};

/* One run of a pass. Times include the passes inside it. */
struct gputop_frame_pass {
	uint32_t pass; /* indexes the context's passes */
	uint8_t queue;
	/* If sampled, it was timed in one frame of so many, and there in one run of so many. */
	uint16_t frame_weight; /* 0 means 1 */
	uint16_t run_weight;   /* 0 means 1 */
	int64_t cpu_begin_ns;
	int64_t cpu_ns;
	int64_t gpu_begin_ns;
	int64_t gpu_ns;
};

/* One shader's work in one pass, summed over the detail's `shader_frames`. */
struct gputop_frame_shader {
	uint32_t shader; /* indexes the context's shaders */
	uint32_t pass;   /* for gputop_context_name(), or GPUTOP_NONE */
	int64_t draws;
	int64_t gpu_ns;
};

struct gputop_frame_draw {
	uint32_t call;   /* for gputop_context_name() */
	uint32_t target; /* likewise, or GPUTOP_NONE */
	uint32_t shader; /* or GPUTOP_NONE */
	int64_t vertices;
	int64_t gpu_ns;
};

/* A time for which one queue worked. */
struct gputop_frame_span {
	uint32_t name; /* the queue's, for gputop_context_name() */
	uint8_t queue;
	int64_t begin_ns;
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
	uint32_t shader_count;
	struct gputop_frame_shader *shaders;
	uint32_t shader_frames; /* how many frames the shaders cover, ending with this one */
	bool shaders_are_sampled;
	struct gputop_frame_draw *draws; /* in order; only where every draw was timed */
	uint32_t draw_count;
	uint32_t span_count;
	struct gputop_frame_span *spans;
};

#define GPUTOP_FIGURE_MEMBER(id, member, ...) int64_t member;

struct gputop_frame {
	int64_t number; /* from 1 in its stream; always known, and a gap is lost frames */
	int64_t end_ns; /* when its swap returned; always known */
	GPUTOP_FIGURES(GPUTOP_FIGURE_MEMBER) /* frame_ns = cpu_ns + wait_ns + swap_ns */
	int64_t gpu_begin_ns;
	/*
	 * CPU use, in cores. The viewer reads it from outside a few times a second, so only the
	 * occasional frame has it. A thread is busy while it runs or is ready to.
	 */
	float process_cores;
	float busiest_thread_cores; /* of all the process's threads */
	float other_thread_cores;   /* the same, without the rendering thread */
	float ready_share;          /* the rendering thread was ready, but had no core */
	uint32_t tid;               /* 0: unknown */
	uint16_t width;             /* 0: unknown */
	uint16_t height;
	uint8_t experiments;                /* GPUTOP_EXPERIMENT_* bits */
	int8_t swap_interval;               /* or GPUTOP_SWAP_INTERVAL_UNKNOWN */
	struct gputop_frame_detail *detail; /* NULL if it would be empty */
};

/* "shader", "upload", ... */
extern const char *const gputop_call_class_names[GPUTOP_CALL_CLASS_COUNT];

/* Makes everything unknown. */
void gputop_frame_clear(struct gputop_frame *frame);

/* Copies the figures that the probe counts or measures itself. */
void gputop_frame_take_figures(struct gputop_frame *frame,
			       const struct gputop_frame_record *record);

static inline int64_t *
gputop_frame_figure(const struct gputop_frame *frame, enum gputop_metric metric)
{
	return (int64_t *)((const char *)frame + gputop_metrics[metric].offset);
}

/* Returns the metric in its unit, or NAN. */
static inline double
gputop_frame_metric(const struct gputop_frame *frame, enum gputop_metric metric)
{
	int64_t value = *gputop_frame_figure(frame, metric);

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
struct gputop_frame_shader *gputop_frame_add_shader(struct gputop_frame *frame);
struct gputop_frame_draw *gputop_frame_add_draw(struct gputop_frame *frame);
struct gputop_frame_span *gputop_frame_add_span(struct gputop_frame *frame);

/* Copies one value for each counter of the set. */
void gputop_frame_set_counters(struct gputop_frame *frame, int32_t set, const double *values,
			       uint32_t count);

/* The time of the frame's own thread in one class of call. */
int64_t gputop_frame_call_ns(const struct gputop_frame *frame, enum gputop_call_class call_class);

/* About how much memory it takes. */
size_t gputop_frame_bytes(const struct gputop_frame *frame);

/* Frees the detail of a struct gputop_frame. */
void gputop_frame_release(void *frame);
