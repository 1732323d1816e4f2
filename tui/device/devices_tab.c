/* Every GPU at a glance, one of them in depth, and the busiest processes. */
#include "tui/device/card.h"
#include "tui/device/processes.h"
#include "tui/device/tabs.h"
#include "tui/kit/widgets.h"
#include "util/clock.h"

#include <math.h>
#include <stdlib.h>

#define MIN_GRAPH_ROWS 4

struct devices_tab {
	size_t device;
	bool showing_info;
	struct gputop_table_state readings;
	struct gputop_table_state info;
};

static void
draw_card(struct gputop_area area, const struct gputop_device_summary *summary, bool selected)
{
	const struct gputop_device *device = summary->device;

	gputop_draw_device_card(
		gputop_draw_panel(area, "%s%u %s  %s %s", selected ? "> " : "", device->number,
				  gputop_device_name(device),
				  gputop_properties_get(&device->info, GPUTOP_DEVICE_DRIVER, ""),
				  device->key),
		summary);
}

/* Cards if they all fit in a third of the screen, and otherwise rows. */
static void
draw_glance(struct gputop_area *area, const struct gputop_devices_summary *all, size_t selected)
{
	int card_rows = GPUTOP_CARD_ROWS + gputop_panel_rows(*area);
	size_t rows = (size_t)gputop_clamp(area->height * 2 / 5, 1, (int)all->count);
	size_t first = selected < rows ? 0 : selected + 1 - rows;

	if (all->count == 1 || (int)all->count * card_rows <= area->height / 3) {
		for (size_t i = 0; i < all->count; i++)
			draw_card(gputop_take_top(area, card_rows), &all->items[i],
				  all->count > 1 && i == selected);
		return;
	}
	for (size_t i = first; i < first + rows; i++)
		gputop_draw_device_row(gputop_take_top(area, 1), &all->items[i], i == selected);
}

static void
draw_processes(const struct gputop_view *view, struct gputop_area *area,
	       const struct gputop_devices_summary *all)
{
	struct gputop_process_list list = gputop_process_list(all, "");
	struct gputop_table table;

	gputop_process_list_add_probed(&list, view, "");
	table = gputop_process_table(&list, area->width);
	if (list.count && area->height >= 12) {
		int rows = gputop_clamp((int)list.count + 1, 2, area->height / 3);

		gputop_draw_table(gputop_take_bottom(area, rows), &table, NULL);
	}
	free(list.rows);
}

/* Under the graph: what the reading means, or why it is missing. */
static void
draw_history(struct gputop_view *view, struct gputop_area area,
	     const struct gputop_device_summary *summary, uint32_t index)
{
	const struct gputop_device_reading *reading = &summary->device->readings[index];
	const struct gputop_counter *counter = &reading->counter;
	struct gputop_area words;

	area = gputop_draw_panel(area, "%s%s%s%s", counter->name, *counter->source ? " (" : "",
				 counter->source, *counter->source ? ")" : "");
	if (isnan(summary->readings[index].mean) && *reading->problem) {
		gputop_draw_paragraph(&area, GPUTOP_STYLE_WARNING, "%s", reading->problem);
		if (reading->total.seconds <= 0 || area.height < MIN_GRAPH_ROWS)
			return;
	} else {
		words = gputop_take_top(&area, area.height > MIN_GRAPH_ROWS);
		gputop_draw_text(words, 0, 0, GPUTOP_STYLE_DIM, "%s", counter->description);
	}
	gputop_draw_reading_graph(view, area, summary, index);
}

/* A tall screen has room for the other main readings too, on the same time axis. */
static void
draw_other_histories(struct gputop_view *view, struct gputop_area *area,
		     const struct gputop_device_summary *summary, uint32_t shown)
{
	static const uint32_t others[] = { GPUTOP_READING_BUSY, GPUTOP_READING_MEMORY_USED,
					   GPUTOP_READING_POWER, GPUTOP_READING_FREQUENCY,
					   GPUTOP_READING_TEMPERATURE };
	int rows = gputop_clamp(area->height / 6, MIN_GRAPH_ROWS - 1, 8) + gputop_panel_rows(*area);
	uint32_t chosen[GPUTOP_COUNT(others)];
	int count = 0;

	for (size_t i = 0; i < GPUTOP_COUNT(others); i++)
		if (others[i] != shown && summary->device->readings[others[i]].total.seconds > 0 &&
		    area->height - (count + 1) * rows >= 10)
			chosen[count++] = others[i];
	while (count-- > 0) {
		const struct gputop_counter *counter =
			&summary->device->readings[chosen[count]].counter;
		struct gputop_area graph =
			gputop_draw_panel(gputop_take_bottom(area, rows), "%s", counter->name);
		struct gputop_area scale = gputop_take_left(&graph, GPUTOP_SCALE_COLUMNS);

		gputop_draw_scale(scale, gputop_draw_reading(view, graph, summary, chosen[count]),
				  counter->unit);
	}
}

static void
draw_readings(struct gputop_view *view, struct devices_tab *state, struct gputop_area area,
	      const struct gputop_device_summary *summary)
{
	int width = gputop_clamp(area.width * 9 / 20, 24, 56);
	const struct gputop_column columns[] = {
		{ "Reading", 0 },
		{ gputop_device_figures_name(view), 9, true },
		{ "", width / 5 + 1, false, 30 },
	};
	struct gputop_reading_list list = gputop_device_sensors(summary);
	struct gputop_table table = { columns, GPUTOP_COUNT(columns), list.count,
				      gputop_reading_cell, &list };
	struct gputop_area left = gputop_take_left(&area, width);

	if (gputop_panel_rows(area) > 1)
		left = gputop_draw_panel(left, "GPU %u", summary->device->number);
	else
		gputop_take_left(&area, 1);
	gputop_draw_table(left, &table, &state->readings);
	draw_other_histories(view, &area, summary, list.items[state->readings.row]);
	draw_history(view, area, summary, list.items[state->readings.row]);
	free(list.items);
}

static void
fact_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_property *fact = &((const struct gputop_properties *)data)->items[row];

	gputop_cell_text(cell, "%s", column == 0 ? fact->key : fact->value);
	cell->style = column == 0 ? GPUTOP_STYLE_DIM : GPUTOP_STYLE_PLAIN;
}

static void
draw_info(const struct gputop_view *view, struct devices_tab *state, struct gputop_area area,
	  const struct gputop_device *device)
{
	static const struct gputop_column columns[] = { { "Fact", 24 }, { "", 0 } };
	struct gputop_table table = { columns, GPUTOP_COUNT(columns), device->info.count, fact_cell,
				      &device->info };
	struct gputop_area notices = gputop_take_bottom(
		&area, gputop_clamp(gputop_notice_rows(view, area.width, GPUTOP_TOPIC_DEVICES), 0,
				    area.height / 2));

	gputop_draw_notices(view, &notices, GPUTOP_TOPIC_DEVICES);
	gputop_draw_table(area, &table, &state->info);
}

/* The latest, which `i` shows in full with the others. */
static void
draw_last_notice(const struct gputop_session *session, struct gputop_area *area)
{
	for (size_t i = session->notice_count; area->height >= 10 && i-- > 0;) {
		if (session->notices[i].topic == GPUTOP_TOPIC_DEVICES) {
			gputop_draw_text(gputop_take_bottom(area, 1), 0, 0, GPUTOP_STYLE_WARNING,
					 "%s", session->notices[i].text);
			return;
		}
	}
}

static void
draw(struct gputop_view *view, void *data, struct gputop_area area)
{
	struct gputop_devices_summary *all = gputop_device_figures(view);
	struct devices_tab *state = data;

	if (all->count == 0) {
		draw_processes(view, &area, all);
		if (!gputop_view_stream(view) &&
		    !gputop_properties_get(&view->session->run, GPUTOP_RUN_COMMAND, NULL))
			gputop_draw_paragraph(&area, GPUTOP_STYLE_ADVICE,
					      "To see frames, run `gputop PROGRAM`, or start one "
					      "with the variables from `gputop env`.");
		gputop_draw_no_device(view, gputop_draw_panel(area, "Devices"));
	} else {
		state->device %= all->count;
		draw_glance(&area, all, state->device);
		if (state->showing_info) {
			draw_info(view, state, area, all->items[state->device].device);
		} else {
			draw_last_notice(view->session, &area);
			draw_processes(view, &area, all);
			draw_readings(view, state, area, &all->items[state->device]);
		}
	}
	gputop_devices_summary_free(all);
}

static bool
key(__attribute__((unused)) struct gputop_view *view, void *data, int pressed)
{
	struct devices_tab *state = data;

	if (pressed == 'd')
		state->device++;
	else if (pressed == 'i' || (pressed == GPUTOP_KEY_ESCAPE && state->showing_info))
		state->showing_info = !state->showing_info;
	else
		return gputop_table_key(state->showing_info ? &state->info : &state->readings,
					pressed);
	return true;
}

static bool
available(const struct gputop_view *view)
{
	return view->session->live || view->session->devices->count > 0;
}

const struct gputop_tab gputop_devices_tab = {
	.name = "Devices",
	.help = "every GPU's load, clocks, memory, power and temperatures",
	.keys =
		(const struct gputop_key_help[]){
			{ "up/down", "reading" }, { "d", "next GPU" }, { "i", "info" }, { NULL } },
	.timeline = true,
	.state_size = sizeof(struct devices_tab),
	.available = available,
	.draw = draw,
	.key = key,
};
