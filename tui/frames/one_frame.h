/* The tables about one frame that the viewer and the report share. */
#pragma once

#include "model/frames/hitch.h"
#include "tui/kit/table.h"
#include "tui/phrases.h"

#define GPUTOP_MAX_FRAME_TABLES 8

struct gputop_one_frame {
	const struct gputop_context *context;
	const struct gputop_frame *frame; /* NULL if only its hitch is left in memory */
	const struct gputop_hitch *hitch; /* or NULL */
	struct gputop_table tables[GPUTOP_MAX_FRAME_TABLES]; /* the weightiest first */
	size_t table_count;
	struct gputop_frame_call *calls; /* most time first */
	struct gputop_frame_draw *draws; /* likewise */
	struct gputop_frame_shader *shaders;
};

/* Set the first three in a zeroed struct, and this fills in the rest. */
void gputop_one_frame_open(struct gputop_one_frame *subject);
void gputop_one_frame_close(struct gputop_one_frame *subject);

/* "draws 12, program binds 3": the counts that are not 0. */
struct gputop_phrase gputop_frame_counts(const struct gputop_frame *frame);
