/* A tab's summary of the stream in view, kept from one draw to the next. */
#pragma once

#include "model/summary.h"
#include "tui/kit/table.h"
#include "tui/phrases.h"
#include "tui/view.h"

/* What the figures cover until the user zooms. In a file, both are the whole run. */
enum gputop_scope {
	GPUTOP_SCOPE_RUN,
	GPUTOP_SCOPE_RECENT, /* what the graphs show */
};

/* A zeroed struct is empty. */
struct gputop_figures {
	struct gputop_stream_summary summary;
	struct gputop_phrase covers; /* "last 10.0 s" */
	uint64_t revision;
	uint64_t edits;
	int64_t due_ns;
};

/* Returns the summary, made again if that is due. The view must have a stream. */
const struct gputop_stream_summary *gputop_figures_get(struct gputop_figures *figures,
						       const struct gputop_view *view,
						       enum gputop_scope scope);

/* A tab's release(), for a state that begins with its figures. */
void gputop_figures_release(void *state);

/* The state and the key() of a tab that is one table. */
struct gputop_listing {
	struct gputop_figures figures;
	struct gputop_table_state table;
};

bool gputop_listing_key(struct gputop_view *view, void *listing, int key);

/*
 * Takes the rows for a graph off the bottom of `area`, leaving room for a panel of `table_rows`
 * above it as far as both fit. A low screen has none.
 */
struct gputop_area gputop_take_history(struct gputop_area *area, size_t table_rows);

/* A tab's available(): does the stream in view have frames in memory? */
bool gputop_view_has_frames(const struct gputop_view *view);
