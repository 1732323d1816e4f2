#include "tui/tabs/frame_panel.h"

#include "model/cpu/cpu.h"
#include "model/format.h"
#include "tui/frames.h"
#include "tui/kit/table.h"
#include "tui/kit/widgets.h"
#include "tui/phrases.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PART_COLUMNS 36
#define PART_GAP 2
#define MAX_PARTS 4

struct subject {
	const struct gputop_context *context;
	const struct gputop_frame *frame;
	const struct gputop_hitch *hitch; /* or NULL */
	struct gputop_frame_call *calls;  /* most time first */
};

static void
time_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct subject *subject = data;
	enum gputop_metric metric = GPUTOP_METRIC_CPU + (int)row;
	double value_ms = gputop_frame_metric(subject->frame, metric);

	cell->style = gputop_metric_style(metric);
	if (column == 0)
		gputop_cell_text(cell, "%s%s", gputop_metrics[metric].label,
				 metric == GPUTOP_METRIC_GPU &&
						 gputop_context_is_software(subject->context)
					 ? "*"
					 : "");
	else if (column == 1)
		gputop_cell_value(cell, value_ms, "ms");
	else if (!isnan(value_ms))
		gputop_cell_share(cell, cell->style,
				  value_ms / gputop_ns_to_ms(subject->frame->frame_ns));
}

static void
call_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct subject *subject = data;
	const struct gputop_frame_call *call = &subject->calls[row];

	if (subject->hitch && subject->hitch->call == call->name)
		cell->style = GPUTOP_STYLE_BAD;
	if (column == 0)
		gputop_cell_text(cell, "%s", gputop_context_name(subject->context, call->name));
	else if (column == 1)
		gputop_cell_count(cell, call->count);
	else if (column == 2)
		gputop_cell_value(cell, gputop_ns_to_ms(call->total_ns), "ms");
	else if (call->bytes != GPUTOP_UNKNOWN)
		gputop_cell_value(cell, (double)call->bytes, "B");
}

static void
pass_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct subject *subject = data;
	const struct gputop_frame_pass *run = &subject->frame->detail->passes[row];
	const struct gputop_pass *pass = &subject->context->passes[run->pass];

	if (subject->hitch && subject->hitch->pass == run->pass)
		cell->style = GPUTOP_STYLE_BAD;
	if (column == 0) {
		gputop_cell_text(cell, "%s", gputop_context_name(subject->context, pass->name));
		cell->indent = (int)pass->depth;
	} else {
		gputop_cell_value(cell, gputop_ns_to_ms(column == 1 ? run->cpu_ns : run->gpu_ns),
				  "ms");
	}
}

static void
stack_cell(const void *data, size_t row, __attribute__((unused)) size_t column,
	   struct gputop_cell *cell)
{
	const struct subject *subject = data;

	gputop_cell_text(cell, "%s", subject->hitch->stack[row]);
	cell->style = row == 0 ? GPUTOP_STYLE_BAD : GPUTOP_STYLE_PLAIN;
}

static const struct gputop_column time_columns[] = {
	{ "Time", 5 },
	{ "", 8, true },
	{ "of the frame", 0, true },
};
static const struct gputop_column call_columns[] = {
	{ "GL function", 0 },
	{ "calls", 5, true },
	{ "time", 8, true },
	{ "bytes", 9, true, 48 },
};
static const struct gputop_column pass_columns[] = {
	{ "Pass", 0 },
	{ "CPU", 8, true },
	{ "GPU", 8, true },
};
static const struct gputop_column stack_columns[] = { { "Hot in this frame, innermost first", 0 } };

#define PART(columns, rows, cell)                                                                  \
	((struct gputop_table){ columns, GPUTOP_COUNT(columns), rows, cell, subject })

static size_t
list_parts(const struct subject *subject, struct gputop_table *parts)
{
	const struct gputop_frame_detail *detail = subject->frame ? subject->frame->detail : NULL;
	size_t count = 0;

	if (subject->frame)
		parts[count++] = PART(time_columns, GPUTOP_METRIC_GPU, time_cell);
	if (detail && detail->call_count > 0)
		parts[count++] = PART(call_columns, detail->call_count, call_cell);
	if (subject->hitch && subject->hitch->stack_depth > 0)
		parts[count++] = PART(stack_columns, subject->hitch->stack_depth, stack_cell);
	if (detail && detail->pass_count > 0)
		parts[count++] = PART(pass_columns, detail->pass_count, pass_cell);
	return count;
}

static void
draw_part(struct gputop_area area, const struct gputop_table *part)
{
	if (part->row_count >= (size_t)area.height && area.height > 3)
		gputop_draw_text(gputop_take_bottom(&area, 1), 0, 0, GPUTOP_STYLE_DIM,
				 "and %zu more", part->row_count + 2 - (size_t)area.height);
	gputop_draw_table(area, part, NULL);
}

/* Side by side where they fit. Otherwise the last, which is often the longest, gets a column to
 * itself. */
static void
draw_parts(const struct subject *subject, struct gputop_area area)
{
	struct gputop_table parts[MAX_PARTS];
	int count = (int)list_parts(subject, parts);
	int columns = gputop_clamp((area.width + PART_GAP) / (PART_COLUMNS + PART_GAP), 1, count);
	int width =
		gputop_clamp((area.width + PART_GAP) / columns - PART_GAP, 0, 2 * PART_COLUMNS + 4);

	for (int next = 0; columns > 0; columns--) {
		struct gputop_area column = gputop_take_left(&area, width);

		gputop_take_left(&area, PART_GAP);
		for (int left = (count - next + columns - 1) / columns; left > 0; left--, next++) {
			int wanted = (int)parts[next].row_count + 1;
			int share = gputop_clamp(column.height / left, 5, column.height);
			struct gputop_area place = gputop_take_top(
				&column, left > 1 && wanted > share ? share : wanted);

			if (place.height > 1)
				draw_part(place, &parts[next]);
		}
	}
}

static void
draw_cause(const struct subject *subject, struct gputop_area *area)
{
	char *words = gputop_hitch_describe(subject->context, subject->hitch);
	const char *advice = gputop_cause_advice(subject->hitch->cause);

	gputop_draw_paragraph(area, GPUTOP_STYLE_BAD, "Hitch at %s", words);
	if (area->height - gputop_text_rows(advice, area->width) >= 5 || !subject->frame)
		gputop_draw_paragraph(area, GPUTOP_STYLE_PLAIN, "%s", advice);
	free(words);
}

static void
draw_facts(const struct subject *subject, struct gputop_area row)
{
	const struct gputop_frame *frame = subject->frame;
	int x = gputop_draw_field(row, 0, "took", gputop_format_ns(frame->frame_ns).text);

	if (subject->hitch)
		x = gputop_draw_field(row, x, "neighbours",
				      gputop_format_ns(subject->hitch->typical_ns).text);
	if (frame->draws != GPUTOP_UNKNOWN)
		x = gputop_draw_field(row, x, "draws",
				      gputop_format_number((double)frame->draws).text);
	if (frame->dispatches > 0)
		x = gputop_draw_field(row, x, "dispatches",
				      gputop_format_number((double)frame->dispatches).text);
	if (frame->experiments)
		x = gputop_draw_field(row, x, "with", gputop_experiments_name(frame->experiments));
	if (gputop_context_is_software(subject->context) && x + 24 <= row.width)
		gputop_draw_text(row, x, 0, GPUTOP_STYLE_DIM, "* GPU time is unreliable");
}

static void
find_hitch(struct gputop_frame_panel *breakdown, const struct gputop_view *view,
	   const struct gputop_frame *frame)
{
	const struct gputop_stream *stream = gputop_view_stream(view);

	if (breakdown->frame == frame->number && breakdown->revision == view->revision)
		return;
	gputop_frame_panel_release(breakdown);
	breakdown->frame = frame->number;
	breakdown->revision = view->revision;
	breakdown->is_hitch =
		gputop_hitch_find(stream, gputop_frame_index(stream, frame), &breakdown->hitch);
	if (breakdown->is_hitch)
		gputop_cpu_explain_hitch(view->session->cpu, stream, &breakdown->hitch);
}

static int
compare_calls(const void *first, const void *second)
{
	const struct gputop_frame_call *a = first, *b = second;

	return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

void
gputop_draw_frame_panel(struct gputop_frame_panel *breakdown, const struct gputop_view *view,
			struct gputop_area area, const char *what, const struct gputop_frame *frame)
{
	struct subject subject = { gputop_view_stream(view)->context, frame };
	size_t call_count = frame->detail ? frame->detail->call_count : 0;

	find_hitch(breakdown, view, frame);
	subject.hitch = breakdown->is_hitch ? &breakdown->hitch : NULL;
	if (call_count > 0) {
		subject.calls = gputop_alloc(call_count, sizeof(*subject.calls));
		memcpy(subject.calls, frame->detail->calls, call_count * sizeof(*subject.calls));
		qsort(subject.calls, call_count, sizeof(*subject.calls), compare_calls);
	}
	area = gputop_draw_panel(area, "%s %" PRId64 ", at %.3f s", what, frame->number,
				 (double)(frame->end_ns - view->session->start_ns) / 1e9);
	if (subject.hitch)
		draw_cause(&subject, &area);
	draw_facts(&subject, gputop_take_top(&area, 1));
	draw_parts(&subject, area);
	free(subject.calls);
}

void
gputop_draw_past_hitch(const struct gputop_view *view, struct gputop_area area,
		       const struct gputop_hitch *hitch)
{
	struct subject subject = { gputop_view_stream(view)->context, NULL, hitch };

	area = gputop_draw_panel(area, "Frame %" PRId64, hitch->frame);
	draw_cause(&subject, &area);
	gputop_draw_paragraph(
		&area, GPUTOP_STYLE_DIM,
		"The rest of this frame has left memory. `gputop record` keeps every frame.");
	draw_parts(&subject, area);
}

void
gputop_frame_panel_release(struct gputop_frame_panel *breakdown)
{
	for (size_t i = 0; breakdown->is_hitch && i < breakdown->hitch.stack_depth; i++)
		free(breakdown->hitch.stack[i]);
	if (breakdown->is_hitch)
		free(breakdown->hitch.stack);
	*breakdown = (struct gputop_frame_panel){ 0 };
}
