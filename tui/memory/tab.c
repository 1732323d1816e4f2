/* The GPU objects of the process in view. */
#include "model/device/devices.h"
#include "tui/kit/widgets.h"
#include "tui/memory/memory.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

#define KINDS_COLUMNS 34
#define LABEL_COLUMNS 8

struct state {
	struct gputop_memory_summary *summary;
	uint64_t revision;
	struct gputop_table_state table;
};

/* The summary outlasts commits: of the session, only its `process` is used here. */
static const struct gputop_process_memory *
process_in_view(const struct gputop_view *view, struct state *state)
{
	const struct gputop_stream *stream = gputop_view_stream(view);

	if (state->revision != view->revision || state->summary->count == 0) {
		gputop_memory_summary_free(state->summary);
		state->summary =
			gputop_memory_summarize(view->session->memory, gputop_view_filter(view));
		state->revision = view->revision;
	}
	for (size_t i = 0; i < state->summary->count; i++)
		if (!stream || state->summary->items[i].process->pid == stream->context->pid)
			return &state->summary->items[i];
	return NULL;
}

static void
draw_line(struct gputop_area *area, const char *label, enum gputop_style style, const char *text)
{
	struct gputop_area rows =
		gputop_take_top(area, gputop_text_rows(text, area->width - LABEL_COLUMNS));

	gputop_draw_text(gputop_take_left(&rows, LABEL_COLUMNS), 0, 0, GPUTOP_STYLE_DIM, "%s",
			 label);
	gputop_draw_paragraph(&rows, style, "%s", text);
}

/* The first has its stack too. */
static void
draw_findings(struct gputop_area *area, const char *label, enum gputop_style style,
	      const struct gputop_memory_finding *findings, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		draw_line(area, label, style, findings[i].text);
		if (i > 0 || findings[i].stack_depth < 2)
			continue;

		char *stack = gputop_memory_stack_phrase(&findings[i]);
		draw_line(area, "", GPUTOP_STYLE_DIM, stack);
		free(stack);
	}
}

/* The words get at most half of the rows. */
static void
draw_words(struct gputop_area *area, const struct gputop_process_memory *summary)
{
	struct gputop_area words = gputop_area_part(*area, 0, 0, area->width, area->height / 2 + 1);
	char *totals = gputop_memory_totals_phrase(summary);

	draw_line(&words, "In use", GPUTOP_STYLE_STRONG, totals);
	free(totals);
	if (summary->leak_count == 0)
		draw_line(&words, "Leaks", GPUTOP_STYLE_PLAIN,
			  gputop_memory_no_leak_phrase(summary));
	draw_findings(&words, "Leak", GPUTOP_STYLE_BAD, summary->leaks, summary->leak_count);
	draw_findings(&words, "Churn", GPUTOP_STYLE_WARNING, summary->churn, summary->churn_count);
	gputop_take_top(area, words.y - area->y + 1);
}

/* Returns false if the driver gives no figure for the process. */
static bool
plot_driver(struct gputop_plot *plot, const struct gputop_session *session, int32_t pid)
{
	for (size_t i = 0; i < session->devices->count; i++) {
		const struct gputop_device *device = session->devices->items[i];

		for (size_t j = gputop_device_search(device, plot->range.begin_ns);
		     j < device->samples.count; j++) {
			const struct gputop_device_sample *sample =
				gputop_series_at(&device->samples, j);

			gputop_plot_add(plot, sample->begin_ns, sample->end_ns,
					gputop_driver_memory_bytes(sample, pid), GPUTOP_STYLE_SWAP);
		}
	}
	return !isnan(plot->top);
}

static void
plot_estimate(struct gputop_plot *plot, const struct gputop_memory_process *process)
{
	for (size_t i = gputop_memory_level_at(process, plot->range.begin_ns);
	     i < process->levels.count; i++) {
		const struct gputop_memory_level *level = gputop_series_at(&process->levels, i);

		gputop_plot_add(plot, level->time_ns, gputop_memory_level_end_ns(process, i),
				(double)level->bytes, GPUTOP_STYLE_GPU);
	}
}

static void
draw_graph(struct gputop_area area, const char *title, const struct gputop_plot *plot, double top)
{
	struct gputop_area scale = gputop_take_left(&area, GPUTOP_SCALE_COLUMNS);

	gputop_draw_scale(scale, gputop_draw_plot(area, plot, top), "B");
	gputop_draw_text(area, 0, 0, GPUTOP_STYLE_DIM, "%s", title);
}

/* To a round number of KiB, MiB or GiB. */
static double
round_up_bytes(double bytes)
{
	double unit = pow(1024, floor(log2(bytes) / 10));

	return gputop_round_up(bytes / unit) * unit;
}

static void
draw_history(struct gputop_view *view, struct gputop_area area,
	     const struct gputop_memory_process *process)
{
	area = gputop_draw_panel(area, "Over time");

	struct gputop_area axis = gputop_take_bottom(&area, 1), lanes = area;
	struct gputop_plot estimate, driver;

	gputop_take_left(&axis, GPUTOP_SCALE_COLUMNS);
	gputop_take_left(&lanes, GPUTOP_SCALE_COLUMNS);
	gputop_plot_init(&estimate, view->range, lanes.width);
	gputop_plot_init(&driver, view->range, lanes.width);
	plot_estimate(&estimate, process);

	bool has_driver = plot_driver(&driver, view->session, process->pid);
	double top = round_up_bytes(fmax(fmax(estimate.top, driver.top), 1));
	if (has_driver)
		draw_graph(gputop_take_bottom(&area, area.height / 2), "the driver's figure ",
			   &driver, top);
	draw_graph(area, has_driver ? "estimate " : "", &estimate, top);
	gputop_draw_time_axis(view, lanes, axis);
}

static void
draw(struct gputop_view *view, void *data, struct gputop_area area)
{
	struct state *state = data;
	const struct gputop_process_memory *summary = process_in_view(view, state);

	if (!summary) {
		area = gputop_draw_panel(area, "GPU memory");
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM,
				      "This process has made no GPU objects.");
		return;
	}

	struct gputop_table kinds = gputop_memory_kinds_table(summary);
	struct gputop_table largest = gputop_memory_largest_table(summary);
	struct gputop_area history =
		gputop_take_bottom(&area, area.height >= 20 ? area.height / 3 : 0);

	area = gputop_draw_panel(area, "GPU memory of pid %d, estimated from the sizes asked for",
				 summary->process->pid);
	draw_words(&area, summary);
	if (area.width >= 2 * KINDS_COLUMNS) {
		gputop_draw_table(gputop_take_left(&area, KINDS_COLUMNS), &kinds, NULL);
		gputop_take_left(&area, 3);
	}
	gputop_draw_table(area, &largest, &state->table);
	draw_history(view, history, summary->process);
}

static bool
key(__attribute__((unused)) struct gputop_view *view, void *state, int pressed)
{
	return gputop_table_key(&((struct state *)state)->table, pressed);
}

static void
release(void *state)
{
	gputop_memory_summary_free(((struct state *)state)->summary);
}

static bool
available(const struct gputop_view *view)
{
	return view->session->memory->process_count > 0;
}

const struct gputop_tab gputop_memory_tab = {
	.name = "Memory",
	.help = "textures, buffers and other GPU objects: sizes, leaks and churn",
	.keys = (const struct gputop_key_help[]){ { "up/down", "select" },
						  { "s", "sort" },
						  { NULL } },
	.timeline = true,
	.state_size = sizeof(struct state),
	.available = available,
	.draw = draw,
	.key = key,
	.release = release,
};
