/* What surrounds the open tab. */
#pragma once

#include "tui/tab.h"

/* The program, its renderer, and the state of the view. */
void gputop_draw_title(const struct gputop_view *view, struct gputop_area row);

void gputop_draw_tab_bar(const struct gputop_tab *const *tabs, size_t count,
			 const struct gputop_tab *open, struct gputop_area row);

/* The keys that matter now, as many as fit. With no tab, those of the help screen. */
void gputop_draw_footer(const struct gputop_view *view, const struct gputop_tab *tab,
			struct gputop_area row);

/* Draws from row `top` on, and returns how many rows there are in all. */
int gputop_draw_help(const struct gputop_tab *const *tabs, size_t count, int top,
		     struct gputop_area area);
