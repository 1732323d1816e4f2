/* The summary is taller than most screens, so it is drawn on a page of its own that scrolls. */
#include "tui/cpu/cpu.h"
#include "tui/cpu/figures.h"
#include "tui/cpu/tables.h"
#include "tui/kit/widgets.h"

#include <string.h>
#include <sys/param.h>

#define PAGE_ROWS 400
#define LABEL_COLUMNS 10
#define FEW_ROWS 8U
#define MANY_ROWS 64U

struct state {
	struct gputop_cpu_figures figures;
	int top;
	int screen_rows;
};

static void
draw_facts(const struct gputop_cpu_summary *summary, struct gputop_area *page)
{
	struct gputop_cpu_fact facts[GPUTOP_CPU_FACT_COUNT];
	size_t count = gputop_cpu_facts(summary, facts);

	for (size_t i = 0; i < count; i++) {
		struct gputop_area rows = gputop_take_top(
			page, gputop_text_rows(facts[i].text, MAX(1, page->width - LABEL_COLUMNS)));

		gputop_draw_text(gputop_take_left(&rows, LABEL_COLUMNS), 0, 0, GPUTOP_STYLE_DIM,
				 "%s", facts[i].label);
		gputop_draw_paragraph(&rows, i ? GPUTOP_STYLE_PLAIN : GPUTOP_STYLE_STRONG, "%s",
				      facts[i].text);
	}
	for (size_t i = 0; i < summary->finding_count; i++) {
		gputop_draw_paragraph(page, GPUTOP_STYLE_WARNING, "%s",
				      summary->findings[i].evidence);
		gputop_draw_paragraph(page, GPUTOP_STYLE_DIM, "%s", summary->findings[i].advice);
	}
}

static void
draw_part(struct gputop_area *page, const char *title, struct gputop_table table, size_t max_rows)
{
	size_t all_rows = table.row_count;

	if (!all_rows)
		return;
	table.row_count = MIN(all_rows, max_rows);
	if (all_rows > max_rows)
		gputop_draw_heading(page, "%s: the top %zu of %zu", title, max_rows, all_rows);
	else
		gputop_draw_heading(page, "%s", title);
	gputop_draw_table(gputop_take_top(page, (int)table.row_count + 1), &table, NULL);
}

/* Returns the rows used. */
static int
draw_page(struct gputop_view *view, const struct gputop_cpu_summary *summary,
	  struct gputop_area page)
{
	struct gputop_cpu_hotspot_rows hotspots = gputop_cpu_hotspot_rows(summary, false);

	draw_facts(summary, &page);
	draw_part(&page, "Hotspots", gputop_cpu_hotspots_table(&hotspots), FEW_ROWS);
	draw_part(&page, "Time in the driver", gputop_cpu_driver_table(summary), FEW_ROWS);
	draw_part(&page, "CPUs busy at once", gputop_cpu_concurrency_table(summary), MANY_ROWS);
	draw_part(&page, "ITT tasks", gputop_cpu_tasks_table(summary), MANY_ROWS);
	draw_part(&page, "ITT frames", gputop_cpu_frames_table(summary), MANY_ROWS);
	draw_part(&page, "Threads", gputop_cpu_threads_table(summary), MANY_ROWS);
	gputop_draw_notices(view, &page, GPUTOP_TOPIC_CPU);
	return page.y;
}

static void
draw(struct gputop_view *view, void *data, struct gputop_area area)
{
	struct state *state = data;
	struct gputop_canvas page = { .charset = area.canvas->charset };

	gputop_cpu_figures_update(&state->figures, view);
	area = gputop_draw_panel(area, "CPU, %s", state->figures.covers.text);
	if (area.width <= 0 || area.height <= 0)
		return;

	int rows = draw_page(view, state->figures.summary,
			     gputop_canvas_reset(&page, area.width, PAGE_ROWS));
	state->screen_rows = area.height;
	state->top = MAX(0, MIN(state->top, rows - area.height));
	if (state->top + area.height < rows)
		gputop_draw_right(gputop_take_bottom(&area, 1), 0, GPUTOP_STYLE_DIM, "more below");
	for (int y = 0; y < area.height && state->top + y < rows; y++)
		memcpy(&area.canvas->cells[(area.y + y) * area.canvas->width + area.x],
		       &page.cells[(state->top + y) * page.width],
		       area.width * sizeof(*page.cells));
	gputop_canvas_free(&page);
}

static bool
on_key(struct gputop_view *view, void *data, int key)
{
	struct state *state = data;

	(void)view;
	if (key == GPUTOP_KEY_UP || key == GPUTOP_KEY_DOWN)
		state->top += key == GPUTOP_KEY_UP ? -1 : 1;
	else if (key == GPUTOP_KEY_PAGE_UP || key == GPUTOP_KEY_PAGE_DOWN)
		state->top += (key == GPUTOP_KEY_PAGE_UP ? -1 : 1) * (state->screen_rows - 1);
	else if (key == GPUTOP_KEY_HOME || key == GPUTOP_KEY_END)
		state->top = key == GPUTOP_KEY_HOME ? 0 : PAGE_ROWS;
	else
		return false;
	return true;
}

static bool
has_no_frames(const struct gputop_view *view)
{
	return view->session->context_count == 0;
}

const struct gputop_tab gputop_cpu_tab = {
	.name = "CPU",
	.help = "CPU time, waits, top hotspots, tasks and threads, with advice",
	.keys = (const struct gputop_key_help[]){ { "up/down", "scroll" }, { NULL } },
	.state_size = sizeof(struct state),
	.available = gputop_view_has_cpu,
	.opens_first = has_no_frames,
	.draw = draw,
	.key = on_key,
	.release = gputop_cpu_figures_release,
};
