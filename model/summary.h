/* What a report says. Every view draws its numbers from here. */
#pragma once

#include "model/distribution.h"
#include "model/frames/experiment.h"
#include "model/frames/hitch.h"
#include "model/frames/verdict.h"
#include "model/session.h"

/* A summary lists the worst this many of a stream's hitches, and counts them all. */
#define GPUTOP_MAX_HITCHES 1000U

/* Bin i counts the frame times from gputop_histogram_edge_ms(i) up to the next edge. */
#define GPUTOP_HISTOGRAM_BINS 192U
double gputop_histogram_edge_ms(unsigned bin);

/* Statistics are per frame, over the frames in which the pass ran. */
struct gputop_pass_summary {
	uint32_t pass; /* indexes the context's passes */
	struct gputop_stat gpu_ms;
	struct gputop_stat cpu_ms;
	double gpu_share; /* of all GPU time, from 0 to 1 */
	double cpu_share; /* of all frame time */
	/* Its total over all frames, those without it included. Tables and comparisons use these.
	 */
	double gpu_ms_per_frame, cpu_ms_per_frame;
	bool is_sampled;    /* the figures are estimates from some of its runs */
	bool only_at_start; /* it has not run since loading */
};

#define GPUTOP_SHADER_PASSES 4U

struct gputop_shader_summary {
	uint32_t shader;      /* indexes the context's shaders */
	double draws, gpu_ms; /* means per frame */
	double gpu_share;     /* of all GPU time, from 0 to 1 */
	int64_t first_frame;
	uint32_t passes[GPUTOP_SHADER_PASSES]; /* the names of the costliest that use it */
	uint32_t pass_count;                   /* of all that do */
};

/* Hitches with one cause that come at a steady interval. */
struct gputop_pattern {
	int64_t count;
	double period_frames, period_ms; /* NAN for one that is not steady */
	bool is_by_frames;               /* which of the two is steadier */
	size_t example;                  /* a typical one, among the summary's hitches */
};

struct gputop_counter_summary {
	uint32_t counter; /* indexes the context's counters */
	struct gputop_stat stat;
};

/* Totals for one GL function or one class of them. */
struct gputop_call_summary {
	uint32_t name; /* for gputop_context_name(); GPUTOP_NONE for a class */
	enum gputop_call_class call_class;
	int64_t count;
	int64_t total_ns;
	int64_t longest_ns;
	int64_t bytes;      /* GPUTOP_UNKNOWN if no call had a size */
	int64_t untimed_ns; /* the part of total_ns in frames with no frame time */
	/* The part after loading, in the summary's `steady_frames`. */
	int64_t steady_count, steady_ns, steady_bytes;
	int64_t other_thread_count, other_thread_ns; /* the part on threads that end no frame */
};

/* The frames that ran with one combination of experiments. */
struct gputop_experiment_summary {
	int64_t frames;
	double frame_ms; /* means */
	double gpu_ms;
};

/* The arrays are owned. Times of frames leave out the rests, but for `duration_s` and `fps`. */
struct gputop_stream_summary {
	const struct gputop_stream *stream;
	int64_t frames; /* the lost ones included */
	int64_t lost;
	double duration_s; /* the sum of the known frame times */
	double fps;
	double active_fps;
	double low_1pct_fps, low_01pct_fps;
	double idle_s;         /* NAN if nothing is known of the thread's waits */
	double loading_s;      /* NAN if the run's start was not seen */
	int64_t steady_frames; /* those after loading */
	double probe_cost_pct;
	int64_t dropped;        /* frames that were never shown, or GPUTOP_UNKNOWN */
	uint16_t width, height; /* of the last frame */
	int8_t swap_interval;
	struct gputop_stat metrics[GPUTOP_METRIC_COUNT];
	uint64_t histogram[GPUTOP_HISTOGRAM_BINS];
	struct gputop_judgement judgement;
	struct gputop_experiment_summary experiments[GPUTOP_EXPERIMENT_COMBINATIONS];
	struct gputop_experiment_effect effects[GPUTOP_EXPERIMENT_COUNT];
	struct gputop_call_summary call_classes[GPUTOP_CALL_CLASS_COUNT];
	int64_t hitches_by_cause[GPUTOP_CAUSE_COUNT];

	struct gputop_counter_summary *counters; /* those with a value */
	size_t counter_count;
	struct gputop_pass_summary *passes; /* as a tree: each is followed by its children */
	size_t pass_count;
	struct gputop_call_summary *calls; /* most time first */
	size_t call_count;
	struct gputop_shader_summary *shaders; /* costliest first */
	size_t shader_count;
	bool shaders_are_sampled;
	struct gputop_hitch *hitches; /* longest first, and those of start-up last */
	size_t hitch_count;
	int64_t loading_hitches; /* how many of all fell in start-up */
	struct gputop_pattern *patterns;
	size_t pattern_count;
};

struct gputop_summary {
	const struct gputop_session *session;
	struct gputop_range range;
	struct gputop_stream_summary *streams; /* in order of creation */
	size_t stream_count;
	struct gputop_devices_summary *devices;
	struct gputop_cpu_summary *cpu; /* NULL without CPU data */
	struct gputop_memory_summary *memory;
};

/* A summary points into its session, and is good until the next commit. */

/* Everything committed within session->range, including what has left memory since. */
struct gputop_summary *gputop_summarize_run(const struct gputop_session *session);

/* What is still in memory within `range`. */
struct gputop_summary *gputop_summarize_range(const struct gputop_session *session,
					      struct gputop_range range);

void gputop_summary_free(struct gputop_summary *summary);

/* One stream's part of gputop_summarize_range(), without the hitches' stacks. */
void gputop_summarize_stream(const struct gputop_stream *stream, struct gputop_range range,
			     struct gputop_stream_summary *summary);

/* One stream's part of gputop_summarize_run(). */
void gputop_summarize_stream_run(const struct gputop_stream *stream,
				 struct gputop_stream_summary *summary);

/* Gives a hitch from gputop_hitch_find() its stack, if one is known. */
void gputop_hitch_add_stack(const struct gputop_stream *stream, struct gputop_hitch *hitch);

/* Returns "a hitch once a second (12 times): 41.0 ms instead of 16.7 ms, ...", to be freed. */
char *gputop_pattern_describe(const struct gputop_stream_summary *summary,
			      const struct gputop_pattern *pattern);

void gputop_stream_summary_free(struct gputop_stream_summary *summary);
