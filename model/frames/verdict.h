/* What limits the frame rate, judged for each half second. */
#pragma once

#include "model/frames/context.h"

#define GPUTOP_VERDICT_WINDOW_NS (500 * GPUTOP_NS_PER_MS)

enum gputop_verdict {
	GPUTOP_VERDICT_UNKNOWN,
	GPUTOP_VERDICT_CPU,
	GPUTOP_VERDICT_GPU,
	GPUTOP_VERDICT_VSYNC,
	GPUTOP_VERDICT_WAITING,
	GPUTOP_VERDICT_MIXED,
	GPUTOP_VERDICT_COUNT,
};

/* For JSON: "cpu". For people: "CPU-bound". */
extern const char *const gputop_verdict_names[GPUTOP_VERDICT_COUNT];
extern const char *const gputop_verdict_labels[GPUTOP_VERDICT_COUNT];

struct gputop_judgement {
	enum gputop_verdict verdict;
	uint64_t windows[GPUTOP_VERDICT_COUNT]; /* how many windows had each verdict */
	/* "limiter", "io", "lock", "idle", "starved", "turns", "program", "driver", or NULL. */
	const char *detail;
	const char *label;           /* the verdict's, or a closer word: "Capped" */
	double cap_fps, headroom_ms; /* under a limiter or vsync; else NAN */
	char evidence[512];
	const char *advice;
};

/* A tally takes a stream's frames in order, and judges each window as it fills. */
struct gputop_verdict_tally *gputop_verdict_tally_new(void);
void gputop_verdict_tally_add(struct gputop_verdict_tally *tally,
			      const struct gputop_context *context,
			      const struct gputop_frame *frame);
/* The verdict so far. `idle_s` is the time of the rests, which a tally is not given, and
 * `median_ms` the median frame time. */
struct gputop_judgement gputop_verdict_tally_judgement(struct gputop_verdict_tally *tally,
						       const struct gputop_context *context,
						       double idle_s, double median_ms);
void gputop_verdict_tally_free(struct gputop_verdict_tally *tally);
