/* The changes that gputop makes to rendering on request, and what they did to the frame time. */
#pragma once

#include "model/frames/frame.h"

#include <stdbool.h>

#define GPUTOP_EXPERIMENT_COUNT 2
#define GPUTOP_EXPERIMENT_TURN_NS (500 * GPUTOP_NS_PER_MS)

struct gputop_experiment_info {
	enum gputop_experiment bit;
	const char *key;   /* in JSON and in requests: "scissor" */
	const char *label; /* "1x1 scissor" */
	char shortcut;
	const char *purpose; /* one sentence on how to read the result */
	/* A viewer switches it on and off in turn, so that drift is not taken for its effect. */
	bool alternates;
};

extern const struct gputop_experiment_info gputop_experiments[GPUTOP_EXPERIMENT_COUNT];

/* From each switch on or off: the change in frame time, against the frames on its other side. */
struct gputop_experiment_effect {
	int64_t switches;
	double change_pct;        /* NAN with no switch */
	double low_pct, high_pct; /* the 95% interval; NAN with fewer than three */
};

/* A run of frames with the same experiments. */
struct gputop_experiment_turn {
	uint8_t experiments;
	int64_t frames;
	double frame_ms; /* the sum, without the first few, which overlap the turn before */
};

/* A zeroed struct has seen no frame. */
struct gputop_experiment_tally {
	struct gputop_experiment_turn last, current;
	struct {
		double count, sum, squares; /* of the logarithms of on over off */
	} ratios[GPUTOP_EXPERIMENT_COUNT];
};

void gputop_experiment_tally_add(struct gputop_experiment_tally *tally,
				 const struct gputop_frame *frame);

/* `experiment` indexes gputop_experiments. */
struct gputop_experiment_effect gputop_experiment_effect(struct gputop_experiment_tally tally,
							 int experiment);

/* Returns "frames take 42% less time (39% to 45%)", to be freed, or NULL with no switch. */
char *gputop_experiment_describe(const struct gputop_experiment_effect *effect);
