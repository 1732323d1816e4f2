/* A run reduced to named numbers, which budgets and comparisons work on. */
#pragma once

#include "model/summary.h"

#include <stdlib.h>
#include <string.h>

/* Why a measure that is GPUTOP_MEASURE_UNRELIABLE cannot be judged. */
#define GPUTOP_UNRELIABLE_REASON                                                                   \
	"this renderer's GPU times are not reliable; judge frame_ms instead"

/* A single run is cut into this many blocks to estimate its noise. */
#define GPUTOP_BLOCKS 10U
/* A run with more streams than this is represented by its busiest. */
#define GPUTOP_MAX_COMPARED_STREAMS 256U

enum gputop_group {
	GPUTOP_GROUP_FRAMES,
	GPUTOP_GROUP_PASSES,
	GPUTOP_GROUP_SHADERS,
	GPUTOP_GROUP_COUNTERS,
	GPUTOP_GROUP_HITCHES,
	GPUTOP_GROUP_CALLS,
	/* The rest of a run has these. */
	GPUTOP_GROUP_DEVICES,
	GPUTOP_GROUP_MEMORY,
	GPUTOP_GROUP_CPU,
	GPUTOP_GROUP_HOTSPOTS,
	GPUTOP_GROUP_TASKS,
	GPUTOP_GROUP_COUNT,
};

/* For JSON: "passes". For people: "Passes". */
extern const char *const gputop_group_names[GPUTOP_GROUP_COUNT];
extern const char *const gputop_group_labels[GPUTOP_GROUP_COUNT];

enum gputop_measure_flag {
	GPUTOP_MEASURE_LISTED = 1 << 0, /* a comparison shows it without being asked */
	GPUTOP_MEASURE_HIGHER_IS_BETTER = 1 << 1,
	GPUTOP_MEASURE_NEUTRAL = 1 << 2,        /* neither direction is better */
	GPUTOP_MEASURE_TOTAL = 1 << 3,          /* grows with the length of the run */
	GPUTOP_MEASURE_ABSENT_IS_ZERO = 1 << 4, /* in a run that measured its group */
	GPUTOP_MEASURE_UNRELIABLE = 1 << 5,     /* GPU time that is in doubt: never judged */
	GPUTOP_MEASURE_SECONDARY = 1 << 6,      /* listed in JSON, but in no table */
	GPUTOP_MEASURE_PEAK = 1 << 7, /* of two with one key, the larger counts, not their sum */
	GPUTOP_MEASURE_WHOLE =
		1 << 8, /* a fact of the whole run, which its blocks say nothing of */
};

struct gputop_measure {
	char *key;   /* "frame_ms.p99", "passes.shadows.gpu_ms.mean" */
	char *name;  /* of the pass, counter, function, ... that it is about; else NULL */
	char *label; /* "Frame p99", "shadows GPU" */
	char *unit;  /* for gputop_format_value() */
	enum gputop_group group;
	unsigned flags;
	double value;                 /* always known */
	double blocks[GPUTOP_BLOCKS]; /* NAN where unknown */
};

/* The measures of one stream, or of what a run has besides its streams. */
struct gputop_measures {
	char *title;                       /* "glxgears, context 1"; NULL for the rest of a run */
	struct gputop_properties settings; /* what should be the same in runs that are compared */
	int64_t frames;
	double slow_start_s; /* until when start-up has hitches, or 0 */
	bool measured[GPUTOP_GROUP_COUNT];
	struct gputop_measure *items;
	size_t count;
	struct gputop_index keys;
};

/* Owns all that it points to, so it outlives its session. */
struct gputop_run {
	char *name;
	struct gputop_measures *streams; /* those with frames, by command and context number */
	size_t stream_count;
	struct gputop_measures rest;
};

/* `process` is a command or a pid whose streams alone count, or NULL for all. */
struct gputop_run *gputop_run_measure(const struct gputop_summary *summary, const char *name,
				      const char *process);

/*
 * Measures each block of the summary's range, which has to be in memory. A run that is alone on
 * its side of a comparison needs this to get an interval.
 */
void gputop_run_measure_blocks(struct gputop_run *run, const struct gputop_summary *summary,
			       const char *process);

void gputop_run_free(struct gputop_run *run);

/* A run's parts, one at a time. Totals are also given for each of `frames`, unless that is 0. */
struct gputop_measures gputop_measure_stream(const struct gputop_stream_summary *summary);
struct gputop_measures gputop_measure_rest(const struct gputop_summary *summary, int64_t frames,
					   const char *process);
void gputop_measures_free(struct gputop_measures *measures);

/* The value of `like`'s key here, or NAN. */
double gputop_measures_value(const struct gputop_measures *measures,
			     const struct gputop_measure *like);

/* 1 for a time in ms, 1000 for one in s, and NAN for anything else. */
double gputop_measure_ms_per_unit(const struct gputop_measure *measure);

/* Returns NULL if the run did not measure it. */
const struct gputop_measure *gputop_measures_find(const struct gputop_measures *measures,
						  const char *key);

/* Is `process` NULL, or the context's command or pid? */
bool gputop_process_matches(const struct gputop_context *context, const char *process);

/* The same for a process that is known by these. */
static inline bool
gputop_process_is(int32_t pid, const char *command, const char *process)
{
	char *end;

	return !process || strcmp(process, command) == 0 ||
	       (pid && strtol(process, &end, 10) == pid && !*end);
}

/* Is the stream in `process`, and does it have a frame time? */
bool gputop_stream_is_measured(const struct gputop_stream_summary *summary, const char *process);

/* Of those streams, the one with the most frames; or NULL. */
const struct gputop_stream_summary *gputop_busiest_stream(const struct gputop_summary *summary,
							  const char *process);
