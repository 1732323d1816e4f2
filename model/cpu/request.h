/* What the command line asks a report to say about the samples, in text and in JSON alike. */
#pragma once

#include "model/cpu/summary.h"
#include "model/cpu/tree.h"

struct gputop_cpu_request {
	bool slow_frames; /* limit the hotspots and the tree to them */
	bool tree;
	struct gputop_cpu_tree_options options;
};

extern struct gputop_cpu_request gputop_cpu_request;

/* The summary's profile, or its hotspots, for all the time or for the slow frames. */
const struct gputop_cpu_profile *gputop_cpu_chosen_profile(const struct gputop_cpu_summary *summary,
							   bool slow_frames);
const struct gputop_cpu_hotspot *
gputop_cpu_chosen_hotspots(const struct gputop_cpu_summary *summary, bool slow_frames,
			   size_t *count);
