/* A CPU tab's summary, kept from one draw to the next. */
#pragma once

#include "model/cpu/summary.h"
#include "tui/phrases.h"
#include "tui/view.h"

/* A zeroed struct is empty. */
struct gputop_cpu_figures {
	struct gputop_cpu_summary *summary;
	struct gputop_phrase covers; /* "whole run" */
	uint64_t revision;
	uint64_t edits;
	int64_t due_ns;
};

/* Makes the summary again if that is due, and then returns true. The session must have CPU data. */
bool gputop_cpu_figures_update(struct gputop_cpu_figures *figures, const struct gputop_view *view);

/* A tab's release(), for a state that begins with its figures. */
void gputop_cpu_figures_release(void *state);

/* A tab's available(). */
bool gputop_view_has_cpu(const struct gputop_view *view);
