/* The whole viewer, short of a terminal: it takes keys, and draws on a canvas. */
#pragma once

#include "model/session.h"
#include "tui/kit/canvas.h"

/* The session must outlive the viewer. */
struct gputop_viewer *gputop_viewer_new(struct gputop_session *session);
void gputop_viewer_free(struct gputop_viewer *viewer);

/* `screen` is blank. */
void gputop_viewer_draw(struct gputop_viewer *viewer, struct gputop_area screen);

/* Takes an enum gputop_key. Returns false if the user asked to quit. */
bool gputop_viewer_key(struct gputop_viewer *viewer, int key);
