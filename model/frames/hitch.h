/* Times when frames came far later than those around them, and why. */
#pragma once

#include "model/frames/cause.h"
#include "model/frames/context.h"

/* How many frames on each side count as neighbours. */
#define GPUTOP_HITCH_NEIGHBOURS 9U
/* Slow frames that last longer than this are a new level, and no hitch. */
#define GPUTOP_MAX_STRETCH_FRAMES 1000U
#define GPUTOP_MAX_STRETCH_NS (10 * GPUTOP_NS_PER_S)

enum gputop_hitch_kind {
	GPUTOP_HITCH_SPIKE,   /* one slow frame */
	GPUTOP_HITCH_STRETCH, /* a run of them */
	GPUTOP_HITCH_HANG,    /* seconds with no frame */
	GPUTOP_HITCH_KIND_COUNT,
};

/* "spike", "stretch", "hang". */
extern const char *const gputop_hitch_kind_names[GPUTOP_HITCH_KIND_COUNT];

struct gputop_hitch {
	enum gputop_hitch_kind kind;
	int64_t frame;  /* the first */
	int64_t frames; /* 0 for a hang that no frame ended */
	int64_t begin_ns, duration_ns;
	bool loading; /* it fell in start-up */
	bool recurs;  /* it is part of one of its summary's patterns */

	/* The rest is about its one frame, or a stretch's median frame. */
	int64_t end_ns;
	int64_t frame_ns;
	int64_t typical_ns; /* the median of its neighbours */
	enum gputop_cause cause;
	int64_t cause_ns; /* the frame's time in `call`, or else in the cause */
	uint32_t call;    /* the function responsible, for gputop_context_name(), or GPUTOP_NONE */
	enum gputop_call_class call_class;
	uint32_t call_tid; /* the other thread that made the call, or 0 */
	uint32_t object;   /* what the call worked on, likewise a name, or GPUTOP_NONE */
	uint32_t wait;     /* for gputop_waits_place(), or GPUTOP_NONE */
	uint32_t pass;     /* the pass that grew by most of the excess, or GPUTOP_NONE */
	uint32_t tid;
	/* Where it waited or, with CPU samples, what was hot: leaf first, all owned. */
	char **stack;
	size_t stack_depth;
};

/* Does a hitch begin at the frame at `index`? If so, fills in all of `hitch` but the stack. */
bool gputop_hitch_find(const struct gputop_stream *stream, size_t index,
		       struct gputop_hitch *hitch);

/* The same for a frame of a stretch, which has a cause of its own if it is slow even for that. */
bool gputop_hitch_find_inside(const struct gputop_stream *stream, size_t index,
			      const struct gputop_hitch *stretch, struct gputop_hitch *hitch);

/* How many frames the hitch that begins at `index` has, or 0. It looks for no cause. */
size_t gputop_hitch_length(const struct gputop_stream *stream, size_t index);

/*
 * How many frames after `index` decide whether a hitch begins there; 0 if its neighbours already
 * rule that out.
 */
size_t gputop_hitch_reach(const struct gputop_stream *stream, size_t index);

/* Has the program hung since the stream's last frame? `idle_ns` gets that time if it rests. */
bool gputop_hitch_find_last(const struct gputop_stream *stream, struct gputop_hitch *hitch,
			    int64_t *idle_ns);

/* The function responsible, even if it was only seen in the stack of a wait. NULL if none is. */
const char *gputop_hitch_call(const struct gputop_context *context,
			      const struct gputop_hitch *hitch);

/* Returns "frame 812: 41.0 ms, 33.0 ms of it in glLinkProgram", to be freed. */
char *gputop_hitch_describe(const struct gputop_context *context, const struct gputop_hitch *hitch);

/* Returns only its second half, "33.0 ms of it in glLinkProgram", to be freed. */
char *gputop_hitch_describe_cause(const struct gputop_context *context,
				  const struct gputop_hitch *hitch);

/* Returns "the GPU was throttled ...", to be freed, or NULL if nothing held it back then. */
char *gputop_hitch_describe_strain(const struct gputop_context *context,
				   const struct gputop_hitch *hitch);

/* One line on what to do about it. */
const char *gputop_hitch_advice(const struct gputop_context *context,
				const struct gputop_hitch *hitch);
