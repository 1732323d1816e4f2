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
	int64_t untimed_ns; /* the part of total_ns in frames with no frame time; not stored */
};

/* The frames that ran with one combination of experiments. */
struct gputop_experiment_summary {
	int64_t frames;
	double frame_ms; /* means */
	double gpu_ms;
};

/* Plain data, but for `stream`: a capture can store it. The arrays are owned. */
struct gputop_stream_summary {
	const struct gputop_stream *stream;
	int64_t frames; /* the lost ones included */
	int64_t lost;
	double duration_s; /* the sum of the known frame times */
	double fps;
	double low_1pct_fps;
	uint16_t width, height; /* of the last frame */
	int8_t swap_interval;
	struct gputop_stat metrics[GPUTOP_METRIC_COUNT];
	uint64_t histogram[GPUTOP_HISTOGRAM_BINS];
	struct gputop_judgement judgement;
	struct gputop_experiment_summary experiments[GPUTOP_EXPERIMENT_COMBINATIONS];
	struct gputop_call_summary call_classes[GPUTOP_CALL_CLASS_COUNT];
	int64_t hitches_by_cause[GPUTOP_CAUSE_COUNT];

	struct gputop_counter_summary *counters; /* those with a value */
	size_t counter_count;
	struct gputop_pass_summary *passes; /* as a tree: each is followed by its children */
	size_t pass_count;
	struct gputop_call_summary *calls; /* most time first */
	size_t call_count;
	struct gputop_hitch *hitches; /* worst first */
	size_t hitch_count;
};

struct gputop_summary {
	const struct gputop_session *session;
	struct gputop_range range;
	struct gputop_stream_summary *streams; /* in order of creation */
	size_t stream_count;
	struct gputop_devices_summary *devices;
	struct gputop_cpu_summary *cpu; /* NULL without CPU data */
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

void gputop_stream_summary_free(struct gputop_stream_summary *summary);
