/* Who uses the GPUs. */
#include "tui/device/processes.h"
#include "tui/device/tabs.h"
#include "tui/kit/widgets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct processes_tab {
	struct gputop_table_state table;
	char filter[64];
	bool typing;
};

static void
draw_use(struct gputop_view *view, struct gputop_area area, const struct gputop_process_row *row)
{
	struct gputop_area axis = gputop_take_bottom(&area, 1);
	struct gputop_area scale = gputop_take_left(&area, GPUTOP_SCALE_COLUMNS);
	struct gputop_plot plot;

	gputop_take_left(&axis, GPUTOP_SCALE_COLUMNS);
	gputop_plot_init(&plot, view->range, area.width);
	for (size_t i = gputop_device_search(row->device, view->range.begin_ns);
	     i < row->device->samples.count; i++) {
		const struct gputop_device_sample *sample =
			gputop_series_at(&row->device->samples, i);

		for (uint32_t j = 0; j < sample->use_count; j++)
			if (sample->uses[j].pid == row->pid)
				gputop_plot_add(&plot, sample->begin_ns, sample->end_ns,
						sample->uses[j].busy_pct, GPUTOP_STYLE_GPU);
	}
	gputop_draw_scale(scale, gputop_draw_plot(area, &plot, 100), "%");
	gputop_draw_time_axis(view, area, axis);
}

static void
draw_selected(struct gputop_view *view, struct gputop_area area,
	      const struct gputop_process_row *row)
{
	const struct gputop_device_process *process = row->use.process;
	struct gputop_area words;

	area = gputop_draw_panel(area, "Process %d%s%s%s%s", row->pid, row->device ? " on " : "",
				 row->device ? gputop_device_name(row->device) : "",
				 process && *process->engines ? ": " : "",
				 process ? process->engines : "");
	words = gputop_take_top(&area, gputop_clamp(gputop_text_rows(row->command, area.width), 1,
						    area.height / 3 + 1));
	gputop_draw_paragraph(&words, GPUTOP_STYLE_PLAIN, "%s", row->command);
	if (!process || !row->device)
		gputop_draw_paragraph(
			&area, GPUTOP_STYLE_DIM,
			"It is probed, and no GPU lists it: it may render in software.");
	else if (process->shares_client && isnan(row->use.busy_pct))
		gputop_draw_paragraph(
			&area, GPUTOP_STYLE_DIM,
			"It holds another process's GPU descriptor. The use is counted "
			"once, under the holder with the lowest pid.");
	else
		draw_use(view, area, row);
}

static void
draw(struct gputop_view *view, void *data, struct gputop_area area)
{
	struct processes_tab *state = data;
	struct gputop_devices_summary *all = gputop_device_figures(view);
	struct gputop_process_list list = gputop_process_list(all, state->filter);
	struct gputop_area detail;
	struct gputop_table table;

	gputop_process_list_add_probed(&list, view, state->filter);
	table = gputop_process_table(&list, area.width);
	detail = gputop_take_bottom(&area, list.count && area.height >= 14 ? area.height / 3 : 0);
	area = gputop_draw_panel(area, "%zu process%s, %s%s%s%s", list.count,
				 list.count == 1 ? "" : "es", gputop_device_figures_name(view),
				 state->typing || *state->filter ? "  filter: " : "", state->filter,
				 state->typing ? "_" : "");
	if (list.count) {
		gputop_draw_table(area, &table, &state->table);
		draw_selected(view, detail, &list.rows[state->table.row]);
	} else if (*state->filter) {
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM,
				      "No process matches. Escape clears the filter.");
	} else {
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM, "No process in sight uses a GPU.");
		gputop_draw_notices(view, &area, GPUTOP_TOPIC_DEVICES);
	}
	free(list.rows);
	gputop_devices_summary_free(all);
}

static bool
key(__attribute__((unused)) struct gputop_view *view, void *data, int pressed)
{
	struct processes_tab *state = data;
	size_t length = strlen(state->filter);

	if (pressed == GPUTOP_KEY_ESCAPE && (state->typing || length)) {
		memset(state->filter, 0, sizeof(state->filter));
		state->typing = false;
	} else if (pressed == (state->typing ? GPUTOP_KEY_ENTER : '/')) {
		state->typing = !state->typing;
	} else if (state->typing && pressed == GPUTOP_KEY_BACKSPACE) {
		state->filter[length ? length - 1 : 0] = '\0';
	} else if (state->typing && pressed >= ' ' && pressed <= '~') {
		if (length + 1 < sizeof(state->filter))
			state->filter[length] = (char)pressed;
	} else {
		return gputop_table_key(&state->table, pressed);
	}
	return true;
}

static bool
typing(const void *state)
{
	return ((const struct processes_tab *)state)->typing;
}

static void
leave(__attribute__((unused)) struct gputop_view *view, void *state)
{
	((struct processes_tab *)state)->typing = false;
}

static bool
available(const struct gputop_view *view)
{
	return view->session->devices->count > 0;
}

const struct gputop_tab gputop_processes_tab = {
	.name = "Processes",
	.help = "each process's GPU and CPU load, its memory, and its fps if it is probed",
	.keys = (const struct gputop_key_help[]){ { "up/down", "select" },
						  { "s", "sort" },
						  { "r", "reverse" },
						  { "/", "filter" },
						  { NULL } },
	.timeline = true,
	.state_size = sizeof(struct processes_tab),
	.available = available,
	.typing = typing,
	.draw = draw,
	.key = key,
	.leave = leave,
};
