/* What a report says of GPU memory. It points into the session, and is good until the next commit.
 */
#pragma once

#include "model/memory/memory.h"
#include "model/memory/trend.h"

/* For JSON: "vertex_arrays". */
extern const char *const gputop_object_kind_keys[GPUTOP_OBJECT_KIND_COUNT];

struct gputop_memory_amount {
	int64_t count, bytes;
};

struct gputop_memory_share {
	char *description; /* "4096x2048 RGBA8 'terrain'", or a heap's name */
	enum gputop_object_kind kind;
	struct gputop_memory_amount amount;
};

/* A leak, or churn: objects that are made and freed in nearly every frame. */
struct gputop_memory_finding {
	char *description;
	char *text; /* "250 x 512x512 RGBA8, 250 MiB, 1.00 MiB a frame, created in new_canvas" */
	enum gputop_object_kind kind;
	bool is_placed; /* its bytes lie in allocations */
	struct gputop_trend trend;
	char *creator; /* the program's function that made them, or NULL */
	char **stack;  /* of the objects' creation, leaf first */
	size_t stack_depth;
};

/* The amounts are those at the end of the last frame; with no frames, at the highest census. */
struct gputop_process_memory {
	const struct gputop_memory_process *process;
	const char *command; /* or "" */
	int64_t bytes, peak_bytes;
	int64_t leaked_bytes; /* GPUTOP_UNKNOWN if the run was too short to tell */
	double driver_bytes;  /* the driver's own figure at about that time, or NAN */
	struct gputop_memory_amount kinds[GPUTOP_OBJECT_KIND_COUNT];
	struct gputop_memory_share *groups, *heaps; /* largest first, as are the findings */
	size_t group_count, heap_count;
	struct gputop_memory_finding *leaks, *churn;
	size_t leak_count, churn_count;
};

struct gputop_memory_summary {
	struct gputop_process_memory *items; /* the highest peak first */
	size_t count;
	int64_t peak_bytes, leaked_bytes; /* the highest, and the sum; unknown with no items */
};

/* For NULL, over the session's range. Never returns NULL. */
struct gputop_memory_summary *gputop_memory_summarize(const struct gputop_memory *memory,
						      const struct gputop_range *range);
void gputop_memory_summary_free(struct gputop_memory_summary *summary);
