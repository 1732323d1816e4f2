#include "model/frames/experiment.h"

const struct gputop_experiment_info gputop_experiments[GPUTOP_EXPERIMENT_COUNT] = {
	{ GPUTOP_EXPERIMENT_SCISSOR, "scissor", "1x1 scissor", 's',
	  "Draws one pixel. If frames get faster, the cost is in shading pixels.", true },
	{ GPUTOP_EXPERIMENT_NO_VSYNC, "no_vsync", "vsync off", 'y',
	  "Stops waiting for the display. Shows how much room a frame has.", false },
};
