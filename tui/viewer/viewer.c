#include "tui/viewer.h"

#include "tui/viewer/chrome.h"
#include "util/memory.h"

#include <stdlib.h>

#define WHEEL_ROWS 3

struct gputop_viewer {
	struct gputop_view view;
	void *states[GPUTOP_MAX_TABS]; /* as gputop_tabs is ordered */
	struct gputop_tab_bar bar;
	const struct gputop_tab *open;
	struct gputop_table_state *table; /* the open tab's, once drawn; or NULL */
	bool tab_chosen;                  /* until the user presses a key, the viewer picks */
	bool helping;
	struct gputop_table_state help_scroll;
};

static void *
state_of(const struct gputop_viewer *viewer, const struct gputop_tab *tab)
{
	size_t index = 0;

	while (gputop_tabs[index].tab != tab)
		index++;
	return viewer->states[index];
}

static void
open_tab(struct gputop_viewer *viewer, const struct gputop_tab *tab)
{
	if (viewer->open == tab)
		return;
	if (viewer->open && viewer->open->leave)
		viewer->open->leave(&viewer->view, state_of(viewer, viewer->open));
	if (viewer->table)
		viewer->table->search.typing = false;
	viewer->open = tab;
	viewer->table = NULL;
}

static const struct gputop_tab *
first_tab(const struct gputop_viewer *viewer)
{
	for (size_t i = 0; i < viewer->bar.count; i++) {
		const struct gputop_tab *tab = viewer->bar.tabs[i].tab;

		if (tab->opens_first && tab->opens_first(&viewer->view))
			return tab;
	}
	return viewer->bar.tabs[0].tab;
}

/* Afterwards the open tab is one that has something to show. */
static void
catch_up(struct gputop_viewer *viewer)
{
	struct gputop_tab_bar *bar = &viewer->bar;

	gputop_view_update(&viewer->view, gputop_now_ns());
	if (viewer->view.next_tab)
		open_tab(viewer, viewer->view.next_tab);
	viewer->view.next_tab = NULL;
	bar->count = 0;
	for (const struct gputop_tab_entry *entry = gputop_tabs; entry->tab; entry++) {
		if (!entry->tab->available || entry->tab->available(&viewer->view))
			bar->tabs[bar->count++] = *entry;
	}
	/* The overview can say that there is nothing. */
	if (bar->count == 0)
		bar->tabs[bar->count++] = (struct gputop_tab_entry){ '1', &gputop_overview_tab };
	if (!viewer->tab_chosen || gputop_tab_bar_find(bar, viewer->open) == bar->count)
		open_tab(viewer, first_tab(viewer));
}

struct gputop_viewer *
gputop_viewer_new(struct gputop_session *session)
{
	struct gputop_viewer *viewer = gputop_alloc(1, sizeof(*viewer));

	gputop_view_init(&viewer->view, session);
	for (size_t i = 0; gputop_tabs[i].tab; i++)
		viewer->states[i] = gputop_alloc(1, gputop_tabs[i].tab->state_size + 1);
	return viewer;
}

void
gputop_viewer_free(struct gputop_viewer *viewer)
{
	open_tab(viewer, NULL);
	for (size_t i = 0; gputop_tabs[i].tab; i++) {
		if (gputop_tabs[i].tab->release)
			gputop_tabs[i].tab->release(viewer->states[i]);
		free(viewer->states[i]);
	}
	free(viewer);
}

static void
draw_help(struct gputop_viewer *viewer, struct gputop_area area)
{
	struct gputop_table_state *scroll = &viewer->help_scroll;
	int rows = gputop_draw_help(&viewer->bar, (int)scroll->position, area);

	scroll->page_rows = (size_t)area.height;
	scroll->row_count = (size_t)gputop_clamp(rows - area.height, 0, rows) + 1;
}

static void
draw_tab(struct gputop_viewer *viewer, struct gputop_area area)
{
	void *state = state_of(viewer, viewer->open);

	viewer->open->draw(&viewer->view, state, area);
	/* A table whose state was on the stack is gone by now. */
	if ((uintptr_t)area.canvas->table - (uintptr_t)state < viewer->open->state_size)
		viewer->table = area.canvas->table;
}

void
gputop_viewer_draw(struct gputop_viewer *viewer, struct gputop_area screen)
{
	struct gputop_area footer;

	catch_up(viewer);
	viewer->table = NULL;
	viewer->view.lanes = (struct gputop_area){ 0 };
	gputop_draw_title(&viewer->view, gputop_take_top(&screen, 1));
	gputop_draw_tab_bar(&viewer->bar, viewer->open,
			    gputop_take_top(&screen, screen.height >= 5));
	footer = gputop_take_bottom(&screen, screen.height >= 6);
	if (viewer->helping)
		draw_help(viewer, screen);
	else
		draw_tab(viewer, screen);
	gputop_draw_footer(&viewer->view, viewer->helping ? NULL : viewer->open, viewer->table,
			   footer);
}

static void
tab_key(struct gputop_viewer *viewer, int key)
{
	struct gputop_view *view = &viewer->view;
	const struct gputop_tab *tab = viewer->open;

	if (viewer->helping) {
		viewer->helping = gputop_table_key(&viewer->help_scroll, key);
		return;
	}
	if (!(tab->key && tab->key(view, state_of(viewer, tab), key)) &&
	    !(viewer->table && gputop_table_search_key(viewer->table, key)))
		gputop_view_key(view, key);
}

/* Off a graph, the wheel stands for the arrow keys. */
static void
use_mouse(struct gputop_viewer *viewer, struct gputop_pointer pointer)
{
	if (gputop_view_mouse(&viewer->view, pointer))
		return;
	if (pointer.action == GPUTOP_MOUSE_PRESS && viewer->table)
		gputop_table_press(viewer->table, pointer.x, pointer.y);
	for (int i = 0; pointer.action >= GPUTOP_MOUSE_WHEEL_UP && i < WHEEL_ROWS; i++)
		tab_key(viewer,
			pointer.action == GPUTOP_MOUSE_WHEEL_UP ? GPUTOP_KEY_UP : GPUTOP_KEY_DOWN);
}

static bool
types(struct gputop_viewer *viewer, int key)
{
	const struct gputop_tab *tab = viewer->open;

	if (viewer->table && viewer->table->search.typing)
		return gputop_table_search_key(viewer->table, key);
	return tab->typing && tab->typing(state_of(viewer, tab)) &&
	       tab->key(&viewer->view, state_of(viewer, tab), key);
}

bool
gputop_viewer_key(struct gputop_viewer *viewer, int key)
{
	struct gputop_pointer pointer = gputop_key_pointer(key);
	const struct gputop_tab *next;

	catch_up(viewer);
	viewer->tab_chosen = true;
	viewer->view.remark.until_ns = 0;
	if (pointer.action == GPUTOP_MOUSE_NONE && types(viewer, key))
		return true;
	if (key == 'q' || key == 'Q')
		return false;
	next = gputop_tab_bar_key(&viewer->bar, viewer->open, key);
	if (next) {
		open_tab(viewer, next);
		viewer->helping = false;
	} else if (pointer.action != GPUTOP_MOUSE_NONE) {
		use_mouse(viewer, pointer);
	} else if (key >= '1' && key <= '9') {
		gputop_view_remark(&viewer->view, "Tab %c has nothing to show in this run.", key);
	} else if (key == '?' && !viewer->helping) {
		viewer->helping = true;
		viewer->help_scroll.position = 0;
	} else {
		tab_key(viewer, key);
	}
	return true;
}
