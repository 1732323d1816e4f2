/* The timeline's graphs: frames, GPU work, device readings, and the CPUs' load and frequency. */
#pragma once

#include "model/cpu/lanes.h"
#include "tui/kit/widgets.h"
#include "tui/view.h"

#define GPUTOP_MAX_GRAPHS 12

struct gputop_graph {
	const char *label;
	const char *unit;
	double top; /* of its scale; NAN: a round number above its values */
	struct gputop_plot plot;
};

struct gputop_graphs {
	struct gputop_graph items[GPUTOP_MAX_GRAPHS]; /* the most telling first */
	size_t count;
};

/* Makes those that have a value in the view's range, in the columns of `lanes`. */
void gputop_graphs_build(struct gputop_graphs *graphs, const struct gputop_view *view,
			 const struct gputop_cpu_lanes *lanes);
