/* The order in which views list passes: a tree, with the costliest first and start-up last. */
#pragma once

#include "model/summary.h"

struct gputop_pass_order {
	const struct gputop_stream_summary *summary;
	bool by_gpu;  /* else by CPU time, as the GPU's is unknown or doubted */
	size_t *rows; /* indexes into the summary's passes; to be freed */
	size_t count;
};

/* Of more than `most` passes, it keeps the costliest, and those that enclose them. */
struct gputop_pass_order gputop_order_passes(const struct gputop_stream_summary *summary,
					     size_t most);

/* What the order goes by: the pass's share of all GPU time, or of all frame time; or 0. */
double gputop_pass_share(const struct gputop_pass_order *order, size_t row);
