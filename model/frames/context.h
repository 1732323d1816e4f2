/* A GL context or a Vulkan device, and its frames: one stream for each drawable that it swaps. */
#pragma once

#include "model/counter.h"
#include "model/frames/frame.h"
#include "model/properties.h"
#include "util/index.h"
#include "util/series.h"

#include <stdbool.h>

#define GPUTOP_MAX_STREAMS 256U   /* in one context */
#define GPUTOP_MAX_PASSES 4096U   /* distinct paths in one context */
#define GPUTOP_MAX_MESSAGES 1024U /* distinct texts in one context */
#define GPUTOP_MAX_CONTEXT_NAMES 32768U

/* Property keys, by enum gputop_info: "command", "api", "renderer", ... */
extern const char *const gputop_info_keys[GPUTOP_INFO_COUNT];

struct gputop_counter_set {
	char *name;
	char *source;       /* the extension behind it */
	uint32_t *counters; /* indexes into the context's counters; none until the set has run */
	uint32_t counter_count;
};

struct gputop_pass {
	uint32_t name;   /* for gputop_context_name() */
	uint32_t parent; /* a lower index, or GPUTOP_NONE */
	uint32_t depth;
};

/* A GL program or a pipeline. Those with the same source are one. */
struct gputop_shader {
	uint64_t hash;
	char *name; /* its label, or else the start of its hash */
	int64_t build_ns;
	bool changed; /* since the last commit */
};

/* A driver message, with its repeats folded into it. */
struct gputop_message {
	char *text;
	uint32_t gl_type;     /* GL_DEBUG_TYPE_* */
	uint32_t gl_severity; /* GL_DEBUG_SEVERITY_* */
	int64_t count;
	int64_t first_frame, last_frame;
	int64_t first_ns, last_ns;
};

/* What a view asks of a live context. Each is GPUTOP_CONTROL_UNSET until then. */
struct gputop_controls {
	int32_t counter_set;
	int32_t experiments;
	int32_t draw_requests; /* raising it has every draw of one frame timed */
};

/* A stream is what a report lists under "contexts". */
struct gputop_stream {
	uint32_t id; /* unique in the session, from 1, and never reused */
	struct gputop_context *context;
	uint64_t drawable;
	struct gputop_series frames; /* of struct gputop_frame, in order of number and of time */
	/*
	 * The last `unsettled` frames still await GPU results or a CPU reading, and can change.
	 * Views show them. A frame is fresh, for consumers, from when it settles to the next
	 * commit.
	 */
	size_t unsettled;
	int64_t hold_ns; /* in a commit: frames that ended since may gain work or waits, and stay */
	int64_t first_number; /* frames before it were not lost, only before our time */
	size_t forgotten;     /* how many frames have left memory */
	size_t searched; /* how many, those included, the run's totals have searched for hitches */
	/* The last frame that the display server told of, and when it last showed one. */
	int64_t reported_number, shown_ns;
	int64_t loading_frames;           /* the number of the last frame of start-up, or 0 */
	int64_t loading_ns;               /* how long that took, or GPUTOP_UNKNOWN */
	struct gputop_analysis *analysis; /* the run's totals; NULL until start-up is over */
};

struct gputop_context {
	uint32_t id;     /* unique in the session, from 1, and never reused */
	int32_t pid;     /* 0: unknown */
	uint32_t number; /* in its process, from 1 */
	int64_t created_ns;
	bool ended;
	bool changed; /* something in here other than frames did, since the last commit */
	struct gputop_properties info;
	struct gputop_controls controls;

	struct gputop_stream **streams; /* never empty */
	size_t stream_count;
	bool has_drawable;
	struct gputop_series work; /* pieces that await a frame: see shared_work.h */
	bool shares_work, hosts_work;
	struct gputop_counter *counters; /* one for each name, whichever sets have it */
	uint32_t counter_count;
	struct gputop_counter_set *sets;
	uint32_t set_count;
	struct gputop_pass *passes;
	uint32_t pass_count;
	struct gputop_message *messages;
	uint32_t message_count;
	struct gputop_shader *shaders;
	uint32_t shader_count;

	struct gputop_index names; /* of passes, functions and objects */
	struct gputop_index shader_index;
	struct gputop_index counter_index;
	struct gputop_index pass_index;
	struct gputop_index message_index;
	struct gputop_session *session;
	size_t position; /* among the session's contexts */
};

/* For the session, which owns its contexts. */
struct gputop_context *gputop_context_new(struct gputop_session *session);
void gputop_context_free(struct gputop_context *context);

void gputop_context_set_info(struct gputop_context *context, enum gputop_info key,
			     const char *value);

/* Returns `fallback` if it is not known. */
const char *gputop_context_info(const struct gputop_context *context, enum gputop_info key,
				const char *fallback);

/* Does it draw on the CPU? To know whether GPU times mean anything, ask the next two instead. */
bool gputop_context_is_software(const struct gputop_context *context);

/* Does the call that ends its frames wait for the GPU, as glFinish does? */
bool gputop_context_ends_in_wait(const struct gputop_context *context);
/* And is that call, whose time is the frame's `swap_ns`, among the frame's timed calls too? */
bool gputop_context_lists_its_end(const struct gputop_context *context);

/* Returns why its GPU times are not frame times, as a clause, or NULL if they are. */
const char *gputop_context_gpu_time_doubt(const struct gputop_context *context);

/* If not, its GPU times are reported with a warning, and nothing is concluded from them. */
static inline bool
gputop_context_trusts_gpu_time(const struct gputop_context *context)
{
	return !gputop_context_gpu_time_doubt(context);
}

/* May a view or a check rest on this figure of the context's? */
static inline bool
gputop_context_trusts(const struct gputop_context *context, enum gputop_metric metric)
{
	return gputop_metrics[metric].kind != GPUTOP_FIGURE_GPU_TIME ||
	       gputop_context_trusts_gpu_time(context);
}

/* Numbers a name, from 0 in order of arrival, and finds it again. */
uint32_t gputop_context_add_name(struct gputop_context *context, const char *name);
const char *gputop_context_name(const struct gputop_context *context, uint32_t name);

/* The same for what a call worked on. Returns the value of a call's `object`: 0 past the limit. */
uint32_t gputop_context_add_object(struct gputop_context *context, const char *description);

/* Finds or adds the pass `name` inside `parent`. Returns GPUTOP_NONE past the limit. */
uint32_t gputop_context_add_pass(struct gputop_context *context, uint32_t parent, uint32_t name);

/* Returns "outer/inner", to be freed. */
char *gputop_context_pass_path(const struct gputop_context *context, uint32_t pass);

/* Finds or adds a shader, and renames it if there is a label. Returns GPUTOP_NONE past the limit.
 */
uint32_t gputop_context_add_shader(struct gputop_context *context, uint64_t hash,
				   const char *label);

/* Returns the new set's index. */
uint32_t gputop_context_add_set(struct gputop_context *context, const char *name,
				const char *source);

/* Appends a counter to a set, and takes over its texts. */
void gputop_context_add_counter(struct gputop_context *context, uint32_t set,
				struct gputop_counter counter);

/* Returns the frame's value of one of the context's counters, or NAN. */
double gputop_context_counter_value(const struct gputop_context *context,
				    const struct gputop_frame *frame, uint32_t counter);

/* Adds a message, or folds it into an earlier one with the same text. The text is copied. */
void gputop_context_add_message(struct gputop_context *context,
				const struct gputop_message *message);

/*
 * Finds or adds a drawable's stream; the first drawable takes the empty stream that a context
 * starts with. Returns NULL past the limit.
 */
struct gputop_stream *gputop_context_stream(struct gputop_context *context, uint64_t drawable);

/*
 * Appends a settled frame with everything else unknown, for the caller to fill in. The pointer is
 * good until the next append or commit. Returns NULL if the number or the time is out of order.
 */
struct gputop_frame *gputop_stream_add_frame(struct gputop_stream *stream, int64_t number,
					     int64_t end_ns);

static inline struct gputop_frame *
gputop_stream_frame(const struct gputop_stream *stream, size_t index)
{
	return (struct gputop_frame *)stream->frames.items + index;
}

/* The fresh frames run from frames.fresh up to this index. */
static inline size_t
gputop_stream_settled_end(const struct gputop_stream *stream)
{
	return stream->frames.count - stream->unsettled;
}

/* Returns the index of the first frame in memory that ended at or after `time_ns`. */
size_t gputop_stream_search(const struct gputop_stream *stream, int64_t time_ns);
