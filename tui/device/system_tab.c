/* System-wide hardware counters. A set holds the GPU's counter unit, so it runs only if wanted. */
#include "tui/device/figures.h"
#include "tui/device/tabs.h"
#include "tui/kit/widgets.h"
#include "util/clock.h"

#include <stdlib.h>
#include <string.h>

struct system_tab {
	size_t device; /* in the session's order */
	size_t set;
	bool in_control;
	bool keeps_set; /* it was running before the tab opened */
	bool choosing;
	struct gputop_table_state table;
	struct gputop_table_state menu;
};

static bool
has_counters(const struct gputop_view *view, const struct gputop_device *device)
{
	if (view->session->live)
		return device->sets.count > 0;
	for (uint32_t i = device->reading_count; i-- > 0;)
		if (device->readings[i].kind == GPUTOP_READING_COUNTER)
			return true;
	return false;
}

/* Returns the first device with counters from `start` on, going round; or the count. */
static size_t
find_device(const struct gputop_view *view, size_t start)
{
	const struct gputop_devices *devices = view->session->devices;

	for (size_t i = 0; i < devices->count; i++)
		if (has_counters(view, devices->items[(start + i) % devices->count]))
			return (start + i) % devices->count;
	return devices->count;
}

static void
leave(struct gputop_view *view, void *data)
{
	struct system_tab *state = data;

	if (state->in_control && !state->keeps_set)
		gputop_device_want_set(view->session->devices->items[state->device], "");
	state->in_control = false;
	state->choosing = false;
}

static void
take_control(struct system_tab *state, struct gputop_device *device)
{
	if (!state->in_control) {
		state->keeps_set = *device->wanted_set != '\0';
		for (size_t i = 0; i < device->sets.count; i++)
			if (strcmp(device->sets.items[i].key, device->wanted_set) == 0)
				state->set = i;
	}
	state->in_control = true;
	if (state->set >= device->sets.count)
		state->set = 0;
	gputop_device_want_set(device, device->sets.items[state->set].key);
}

static void
draw_trace(struct gputop_view *view, struct gputop_area area,
	   const struct gputop_device_summary *summary, uint32_t index)
{
	const struct gputop_counter *counter = &summary->device->readings[index].counter;
	struct gputop_area words;

	area = gputop_draw_panel(area, "%s%s", counter->name,
				 counter->aggregate == GPUTOP_AGGREGATE_SUM ? ", per second" : "");
	words = gputop_take_top(&area,
				gputop_clamp(gputop_text_rows(counter->description, area.width), 1,
					     area.height / 3));
	gputop_draw_paragraph(&words, GPUTOP_STYLE_PLAIN, "%s", counter->description);
	gputop_draw_reading_graph(view, area, summary, index);
}

static void
draw_counters(struct gputop_view *view, struct system_tab *state, struct gputop_area area,
	      const struct gputop_device_summary *summary)
{
	const struct gputop_column columns[] = {
		{ "Counter", 0 },
		{ gputop_device_figures_name(view), 13, true },
		{ "", area.width / 3, false, 50 },
	};
	const struct gputop_device *device = summary->device;
	bool live = view->session->live;
	bool switching = live && strcmp(device->set, device->wanted_set) != 0;
	struct gputop_reading_list list = gputop_device_counters(summary);
	struct gputop_table table = { columns,    GPUTOP_COUNT(columns),
				      list.count, gputop_reading_cell,
				      &list,      true };
	struct gputop_area trace = gputop_take_bottom(
		&area, list.count && !switching && area.height >= 14 ? area.height * 2 / 5 : 0);

	if (live)
		area = gputop_draw_panel(area, "%s (set %zu of %zu) on GPU %u, %s",
					 device->wanted_set, state->set + 1, device->sets.count,
					 device->number, gputop_device_name(device));
	else
		area = gputop_draw_panel(area, "%s on GPU %u, %s",
					 *device->set ? device->set : "Counters", device->number,
					 gputop_device_name(device));
	if (summary->state != GPUTOP_DEVICE_ACTIVE)
		gputop_draw_paragraph(&area, GPUTOP_STYLE_WARNING, "%s",
				      device->readings[GPUTOP_READING_BUSY].problem);
	else if (switching)
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM,
				      "Waiting for this set's first sample.");
	else
		gputop_draw_paragraph(&area, GPUTOP_STYLE_WARNING, "%s", device->set_problem);
	if (list.count && !switching) {
		gputop_draw_table(area, &table, &state->table);
		draw_trace(view, trace, summary, list.items[state->table.row]);
	}
	free(list.items);
}

static void
set_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_property *set = &((const struct gputop_properties *)data)->items[row];

	gputop_cell_text(cell, "%s", column == 0 ? set->key : set->value);
}

static void
draw(struct gputop_view *view, void *data, struct gputop_area area)
{
	static const struct gputop_column columns[] = { { "Set", 26 }, { "description", 0 } };
	struct gputop_devices_summary *all = gputop_device_figures(view);
	struct system_tab *state = data;
	struct gputop_device *device;

	state->device = find_device(view, state->device);
	device = view->session->devices->items[state->device];
	if (view->session->live)
		take_control(state, device);
	if (state->choosing)
		gputop_draw_table(gputop_draw_panel(area, "Choose a set with enter"),
				  &(struct gputop_table){ columns, GPUTOP_COUNT(columns),
							  device->sets.count, set_cell,
							  &device->sets },
				  &state->menu);
	else
		draw_counters(view, state, area, &all->items[state->device]);
	gputop_devices_summary_free(all);
}

static bool
menu_key(struct system_tab *state, int pressed)
{
	if (pressed == GPUTOP_KEY_ENTER)
		state->set = state->menu.position;
	else if (pressed != GPUTOP_KEY_ESCAPE && pressed != 'm')
		return gputop_table_key(&state->menu, pressed);
	state->choosing = false;
	return true;
}

static bool
key(struct gputop_view *view, void *data, int pressed)
{
	struct system_tab *state = data;

	if (state->choosing)
		return menu_key(state, pressed);
	if (pressed == 'd') {
		leave(view, state);
		state->device = find_device(view, state->device + 1);
	} else if (pressed == 'm' && state->in_control) {
		state->choosing = true;
		state->menu.position = state->set;
	} else if ((pressed == '<' || pressed == '>') && state->in_control) {
		size_t count = view->session->devices->items[state->device]->sets.count;

		state->set = (state->set + (pressed == '>' ? 1 : count - 1)) % count;
		state->table.position = 0;
	} else {
		return gputop_table_key(&state->table, pressed);
	}
	return true;
}

static bool
available(const struct gputop_view *view)
{
	return find_device(view, 0) < view->session->devices->count;
}

/* As with -m, and no program to look at. */
static bool
opens_first(const struct gputop_view *view)
{
	const struct gputop_devices *devices = view->session->devices;

	for (size_t i = 0; view->session->context_count == 0 && i < devices->count; i++)
		if (*devices->items[i]->wanted_set)
			return true;
	return false;
}

const struct gputop_tab gputop_system_tab = {
	.name = "System",
	.help = "the whole GPU's hardware counters; a set runs while this is open",
	.keys = (const struct gputop_key_help[]){ { "< >", "change set" },
						  { "m", "list sets" },
						  { "d", "next GPU" },
						  { "s", "sort" },
						  { NULL } },
	.timeline = true,
	.state_size = sizeof(struct system_tab),
	.available = available,
	.opens_first = opens_first,
	.draw = draw,
	.key = key,
	.leave = leave,
};
