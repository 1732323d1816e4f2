/* One kind of data in the capture and the JSON report: one constant table, one line in section.c.
 */
#pragma once

#include "capture/table.h"
#include "model/summary.h"

#include <jansson.h>

struct gputop_writing {
	const struct gputop_session *session;
	struct gputop_batch *batch;
	bool everything; /* write all that is in memory, not only what is fresh or changed */
	void *state;     /* the section's, zeroed at the start of the file */
	int64_t from_ns; /* earlier rows of timed tables are dropped for you; usually INT64_MIN */
};

/* Every entry is optional. */
struct gputop_section {
	const struct gputop_stored_table *const *tables; /* ends with NULL */
	/* Called in each commit. */
	void (*write)(struct gputop_writing *writing);
	/* Each file that is written or loaded gets this much state. */
	size_t state_size;
	/* After the last row has loaded, and before the last commit. */
	void (*loaded)(struct gputop_loading *loading);
	/* Frees what the state points to, after writing or loading, even if that failed. */
	void (*release)(void *state);
	/* Adds keys to the report's top-level object. */
	void (*add_json)(json_t *report, const struct gputop_summary *summary);
};

/* Ends with NULL. */
extern const struct gputop_section *const gputop_sections[];

/* The index of the first item of a series that write() has to write. */
static inline size_t
gputop_writing_first(const struct gputop_writing *writing, const struct gputop_series *series)
{
	return writing->everything ? 0 : series->fresh;
}
