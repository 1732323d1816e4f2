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
