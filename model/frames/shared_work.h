/*
 * A process's work belongs to its frames. What a context does while it ends no frame, such as a
 * widget's scene or a loader thread's uploads, arrives in pieces. Each is added to the frame that
 * was in progress when it ended.
 */
#pragma once

#include "model/frames/context.h"

/* Starts a piece from its record, with the detail that came before that, which it takes over. */
void gputop_shared_work_add(struct gputop_context *context,
			    const struct gputop_frame_record *record,
			    struct gputop_frame_detail *detail);

/* Returns the piece of that number if it still awaits its GPU results, else NULL. */
struct gputop_frame *gputop_shared_work_find(const struct gputop_context *context, uint64_t number);

/* No more GPU results will come for pieces up to this one. */
void gputop_shared_work_settle_gpu(struct gputop_context *context, uint64_t number);

/* Before a commit: moves finished pieces to their frames, and lowers `hold_ns` for the others. */
void gputop_shared_work_place(struct gputop_session *session);
