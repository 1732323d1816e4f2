#include "tui/viewer.h"

#include "tui/kit/table.h"
#include "tui/tabs/tabs.h"
#include "tui/viewer/chrome.h"
#include "util/memory.h"

#include <stdlib.h>

#define MAX_TABS 32

struct gputop_viewer {
	struct gputop_view view;
	void *states[MAX_TABS]; /* as gputop_tabs is ordered */
	const struct gputop_tab *shown[MAX_TABS];
	size_t shown_count;
	const struct gputop_tab *open;
	bool tab_chosen; /* until the user presses a key, the viewer picks */
	bool helping;
	struct gputop_table_state help_scroll;
};

static void *
state_of(const struct gputop_viewer *viewer, const struct gputop_tab *tab)
{
	size_t index = 0;

	while (gputop_tabs[index] != tab)
		index++;
	return viewer->states[index];
}

/* Returns the count if the tab is not shown. */
static size_t
place_of(const struct gputop_viewer *viewer, const struct gputop_tab *tab)
{
	size_t place = 0;

	while (place < viewer->shown_count && viewer->shown[place] != tab)
		place++;
	return place;
}

static void
open_tab(struct gputop_viewer *viewer, const struct gputop_tab *tab)
{
	if (viewer->open && viewer->open != tab && viewer->open->leave)
		viewer->open->leave(&viewer->view, state_of(viewer, viewer->open));
	viewer->open = tab;
}

static const struct gputop_tab *
first_tab(const struct gputop_viewer *viewer)
{
	for (size_t i = 0; i < viewer->shown_count; i++) {
		if (viewer->shown[i]->opens_first && viewer->shown[i]->opens_first(&viewer->view))
			return viewer->shown[i];
	}
	return viewer->shown[0];
}

/* Afterwards the open tab is one that has something to show. */
static void
catch_up(struct gputop_viewer *viewer)
{
	gputop_view_update(&viewer->view, gputop_now_ns());
	viewer->shown_count = 0;
	for (size_t i = 0; gputop_tabs[i]; i++) {
		if (!gputop_tabs[i]->available || gputop_tabs[i]->available(&viewer->view))
			viewer->shown[viewer->shown_count++] = gputop_tabs[i];
	}
	/* The overview can say that there is nothing. */
	if (viewer->shown_count == 0)
		viewer->shown[viewer->shown_count++] = &gputop_overview_tab;
	if (!viewer->tab_chosen || place_of(viewer, viewer->open) == viewer->shown_count)
		open_tab(viewer, first_tab(viewer));
}

struct gputop_viewer *
gputop_viewer_new(struct gputop_session *session)
{
	struct gputop_viewer *viewer = gputop_alloc(1, sizeof(*viewer));

	gputop_view_init(&viewer->view, session);
	for (size_t i = 0; gputop_tabs[i]; i++)
		viewer->states[i] = gputop_alloc(1, gputop_tabs[i]->state_size + 1);
	return viewer;
}

void
gputop_viewer_free(struct gputop_viewer *viewer)
{
	open_tab(viewer, NULL);
	for (size_t i = 0; gputop_tabs[i]; i++) {
		if (gputop_tabs[i]->release)
			gputop_tabs[i]->release(viewer->states[i]);
		free(viewer->states[i]);
	}
	free(viewer);
}

static void
draw_help(struct gputop_viewer *viewer, struct gputop_area area)
{
	struct gputop_table_state *scroll = &viewer->help_scroll;
	int rows =
		gputop_draw_help(viewer->shown, viewer->shown_count, (int)scroll->position, area);

	scroll->page_rows = (size_t)area.height;
	scroll->row_count = (size_t)gputop_clamp(rows - area.height, 0, rows) + 1;
}

void
gputop_viewer_draw(struct gputop_viewer *viewer, struct gputop_area screen)
{
	struct gputop_area footer;

	catch_up(viewer);
	gputop_draw_title(&viewer->view, gputop_take_top(&screen, 1));
	gputop_draw_tab_bar(viewer->shown, viewer->shown_count, viewer->open,
			    gputop_take_top(&screen, screen.height >= 5));
	footer = gputop_take_bottom(&screen, screen.height >= 6);
	if (viewer->helping)
		draw_help(viewer, screen);
	else
		viewer->open->draw(&viewer->view, state_of(viewer, viewer->open), screen);
	gputop_draw_footer(&viewer->view, viewer->helping ? NULL : viewer->open, footer);
}

static bool
tab_bar_key(struct gputop_viewer *viewer, int key)
{
	size_t place = place_of(viewer, viewer->open);

	if (key == GPUTOP_KEY_TAB)
		place = (place + 1) % viewer->shown_count;
	else if (key == GPUTOP_KEY_BACK_TAB)
		place = (place + viewer->shown_count - 1) % viewer->shown_count;
	else if (key >= '1' && key <= '9' && (size_t)(key - '1') < viewer->shown_count)
		place = (size_t)(key - '1');
	else
		return false;
	open_tab(viewer, viewer->shown[place]);
	viewer->helping = false;
	return true;
}

static void
tab_key(struct gputop_viewer *viewer, int key)
{
	struct gputop_view *view = &viewer->view;
	const struct gputop_tab *tab = viewer->open;

	if (!tab->key || !tab->key(view, state_of(viewer, tab), key))
		gputop_view_key(view, key);
	if (view->next_tab)
		open_tab(viewer, view->next_tab);
	view->next_tab = NULL;
}

bool
gputop_viewer_key(struct gputop_viewer *viewer, int key)
{
	const struct gputop_tab *tab;

	catch_up(viewer);
	tab = viewer->open;
	viewer->tab_chosen = true;
	if (tab->typing && tab->typing(state_of(viewer, tab)) &&
	    tab->key(&viewer->view, state_of(viewer, tab), key))
		return true;
	if (key == 'q' || key == 'Q')
		return false;
	if (tab_bar_key(viewer, key))
		return true;
	if (viewer->helping) {
		viewer->helping = gputop_table_key(&viewer->help_scroll, key);
	} else if (key == '?') {
		viewer->helping = true;
		viewer->help_scroll.position = 0;
	} else {
		tab_key(viewer, key);
	}
	return true;
}
