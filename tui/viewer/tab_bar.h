/* The row of tabs. Their digits always show; names give way as it gets narrow. */
#pragma once

#include "tui/tabs/tabs.h"

#define GPUTOP_MAX_TABS 32

struct gputop_tab_bar {
	struct gputop_tab_entry tabs[GPUTOP_MAX_TABS]; /* those with something to show */
	size_t count;
	struct gputop_area places[GPUTOP_MAX_TABS]; /* from the last draw */
};

/* Returns the count if the tab is not in the bar. */
size_t gputop_tab_bar_find(const struct gputop_tab_bar *bar, const struct gputop_tab *tab);

void gputop_draw_tab_bar(struct gputop_tab_bar *bar, const struct gputop_tab *open,
			 struct gputop_area row);

/* Returns the tab that a key or a click opens, or NULL. */
const struct gputop_tab *gputop_tab_bar_key(const struct gputop_tab_bar *bar,
					    const struct gputop_tab *open, int key);
