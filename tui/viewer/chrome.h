/* What surrounds the open tab. */
#pragma once

#include "tui/kit/table.h"
#include "tui/viewer/tab_bar.h"

/* The program, its renderer, and the state of the view. */
void gputop_draw_title(const struct gputop_view *view, struct gputop_area row);

/*
 * The keys that matter now, as many as fit. With no tab, those of the help screen. `table` is the
 * tab's, or NULL.
 */
void gputop_draw_footer(const struct gputop_view *view, const struct gputop_tab *tab,
			const struct gputop_table_state *table, struct gputop_area row);

/* Draws from row `top` on, and returns how many rows there are in all. */
int gputop_draw_help(const struct gputop_tab_bar *bar, int top, struct gputop_area area);
