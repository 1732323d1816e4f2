/* Per-frame counters. Collecting them costs the program time, so a set runs only while it is
 * wanted. */
#include "tui/frames.h"
#include "tui/kit/widgets.h"
#include "tui/tabs/figures.h"
#include "tui/tabs/frame_graph.h"
#include "tui/tabs/tabs.h"

#include <inttypes.h>
#include <string.h>

/* How far back to look for a frame with counters: results lag, and some are dropped. */
#define LOOK_BACK_FRAMES 256

struct counters {
	struct gputop_figures figures;
	struct gputop_table_state table;
	struct gputop_table_state menu;
	bool choosing;
	uint32_t context_id; /* what the rest is about; 0 while the tab is closed */
	uint32_t set;
	int32_t control_before;
};

struct rows {
	const struct gputop_stream_summary *summary;
	const struct gputop_counter_set *set;
	const struct gputop_frame *frame; /* or NULL */
};

static bool
can_switch(const struct gputop_context *context)
{
	return context->session->live && !context->ended;
}

/* Returns NULL if no frame shortly before that time has counters. */
static const struct gputop_frame *
latest_counted(const struct gputop_view *view, int64_t before_ns)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	size_t index = gputop_stream_search(stream, before_ns);

	for (int tries = 0; index > 0 && tries < LOOK_BACK_FRAMES; tries++) {
		const struct gputop_frame *frame = gputop_stream_frame(stream, --index);

		if (frame->detail && frame->detail->counter_count > 0)
			return frame;
	}
	return NULL;
}

/* The set that is running, or else the one that "auto" stands for, or else one that has run. */
static uint32_t
first_set(const struct gputop_view *view, const struct gputop_context *context)
{
	const struct gputop_frame *frame = latest_counted(view, INT64_MAX);
	const char *automatic = gputop_context_info(context, GPUTOP_INFO_AUTO_COUNTER_SET, "");

	if (frame && (uint32_t)frame->detail->counter_set < context->set_count)
		return (uint32_t)frame->detail->counter_set;
	for (uint32_t i = 0; i < context->set_count; i++) {
		if (can_switch(context) ? !strcmp(context->sets[i].name, automatic)
					: context->sets[i].counter_count > 0)
			return i;
	}
	return 0;
}

static void
leave(struct gputop_view *view, void *state)
{
	struct counters *counters = state;

	for (size_t i = 0; i < view->session->context_count; i++) {
		if (view->session->contexts[i]->id == counters->context_id)
			view->session->contexts[i]->controls.counter_set = counters->control_before;
	}
	counters->context_id = 0;
	counters->choosing = false;
}

static void
take_control(struct gputop_view *view, struct counters *counters, struct gputop_context *context)
{
	if (counters->context_id != context->id) {
		leave(view, counters);
		counters->context_id = context->id;
		counters->control_before = context->controls.counter_set;
		counters->set = first_set(view, context);
	}
	if (can_switch(context))
		context->controls.counter_set = (int32_t)counters->set;
}

static struct gputop_stat
stat_of(const struct gputop_stream_summary *summary, uint32_t counter)
{
	for (size_t i = 0; i < summary->counter_count; i++) {
		if (summary->counters[i].counter == counter)
			return summary->counters[i].stat;
	}
	return (struct gputop_stat){ .mean = NAN, .max = NAN };
}

static void
counter_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct rows *rows = data;
	const struct gputop_context *context = rows->summary->stream->context;
	uint32_t index = rows->set->counters[row];
	const struct gputop_counter *counter = &context->counters[index];
	struct gputop_stat stat = stat_of(rows->summary, index);
	double value =
		rows->frame ? gputop_context_counter_value(context, rows->frame, index) : NAN;
	double top = counter->maximum > 0 ? counter->maximum : fmax(stat.max, value);

	if (column == 0) {
		gputop_cell_text(cell, "%s", counter->name);
	} else if (column == 2) {
		cell->bar = cell->value = value == 0 ? 0 : value / top;
		cell->style = counter->maximum > 0 ? GPUTOP_STYLE_GPU : GPUTOP_STYLE_CPU;
	} else {
		cell->style = column == 1 ? GPUTOP_STYLE_STRONG : GPUTOP_STYLE_PLAIN;
		gputop_cell_value(cell,
				  column == 1   ? value
				  : column == 3 ? stat.mean
						: stat.max,
				  counter->unit);
	}
}

static void
draw_history(struct gputop_view *view, const struct gputop_context *context, uint32_t index,
	     struct gputop_area area)
{
	const struct gputop_counter *counter = &context->counters[index];
	struct gputop_frame_series series = { gputop_context_counter_value, index, counter->unit,
					      counter->maximum, GPUTOP_STYLE_GPU };
	struct gputop_area words;

	area = gputop_draw_panel(area, "%s", counter->name);
	words = gputop_take_top(&area,
				gputop_clamp(gputop_text_rows(counter->description, area.width), 1,
					     area.height / 3));
	gputop_draw_paragraph(&words, GPUTOP_STYLE_PLAIN, "%s", counter->description);
	gputop_draw_frame_series(view, area, &series);
}

static void
draw_set(struct gputop_view *view, struct counters *counters, struct gputop_area area)
{
	const struct gputop_frame *selected = gputop_view_frame(view);
	const struct gputop_column columns[] = {
		{ "Counter", 0 },
		{ selected ? "selected" : "latest", 10, true },
		{ "", (area.width - 40) / 4, false, 60 },
		{ "mean", 10, true, 40 },
		{ "max", 10, true, 70 },
	};
	const struct gputop_stream_summary *summary =
		gputop_figures_get(&counters->figures, view, GPUTOP_SCOPE_RECENT);
	const struct gputop_context *context = summary->stream->context;
	struct rows rows = { summary, &context->sets[counters->set],
			     selected ? selected : latest_counted(view, view->range.end_ns) };
	struct gputop_table table = {
		columns, GPUTOP_COUNT(columns), rows.set->counter_count, counter_cell, &rows, true
	};
	struct gputop_area history = gputop_take_history(
		&area,
		table.row_count + gputop_notice_rows(view, area.width - 4, GPUTOP_TOPIC_COUNTERS));
	struct gputop_area notices;

	area = gputop_draw_panel(area, "%s (set %" PRIu32 " of %" PRIu32 "), per frame, %s",
				 rows.set->name, counters->set + 1, context->set_count,
				 counters->figures.covers.text);
	notices = gputop_take_bottom(
		&area, gputop_clamp(gputop_notice_rows(view, area.width, GPUTOP_TOPIC_COUNTERS), 0,
				    area.height / 3));
	gputop_draw_notices(view, &notices, GPUTOP_TOPIC_COUNTERS);
	if (table.row_count == 0) {
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM,
				      can_switch(context) ? "Waiting for this set's first results."
							  : "This set did not run. --counters NAME "
							    "collects a set from the first frame.");
		return;
	}
	gputop_draw_table(area, &table, &counters->table);
	draw_history(view, context, rows.set->counters[counters->table.row], history);
}

static void
set_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_counter_set *set = &((const struct gputop_context *)data)->sets[row];

	if (column < 2)
		gputop_cell_text(cell, "%s", column == 0 ? set->name : set->source);
	else if (set->counter_count > 0)
		gputop_cell_text(cell, "has run");
}

static void
draw(struct gputop_view *view, void *state, struct gputop_area area)
{
	static const struct gputop_column columns[] = { { "Set", 0 },
							{ "source", 34, false, 70 },
							{ "", 7 } };
	struct gputop_context *context = gputop_view_stream(view)->context;
	struct gputop_table menu = { columns, GPUTOP_COUNT(columns), context->set_count, set_cell,
				     context };
	struct counters *counters = state;

	if (context->set_count == 0) {
		area = gputop_draw_panel(area, "Counters");
		gputop_draw_paragraph(&area, GPUTOP_STYLE_PLAIN,
				      "This context offers no counters.");
		gputop_draw_notices(view, &area, GPUTOP_TOPIC_COUNTERS);
		return;
	}
	take_control(view, counters, context);
	if (counters->choosing)
		gputop_draw_table(gputop_draw_panel(area, "Choose a set with enter"), &menu,
				  &counters->menu);
	else
		draw_set(view, counters, area);
}

static bool
menu_key(struct counters *counters, int pressed)
{
	if (pressed == GPUTOP_KEY_ENTER) {
		counters->set = (uint32_t)counters->menu.row;
		counters->table.position = 0;
	} else if (pressed != GPUTOP_KEY_ESCAPE && pressed != 'm') {
		return gputop_table_key(&counters->menu, pressed);
	}
	counters->choosing = false;
	return true;
}

static bool
key(struct gputop_view *view, void *state, int pressed)
{
	const struct gputop_context *context = gputop_view_stream(view)->context;
	struct counters *counters = state;

	if (counters->context_id != context->id)
		return false;
	if (counters->choosing)
		return menu_key(counters, pressed);
	if (pressed == 'm') {
		counters->choosing = true;
		counters->menu.position = counters->set;
	} else if (pressed == '<' || pressed == '>') {
		counters->set = (counters->set + (pressed == '>' ? 1 : context->set_count - 1)) %
				context->set_count;
		counters->table.position = 0;
	} else {
		return gputop_table_key(&counters->table, pressed);
	}
	return true;
}

static bool
available(const struct gputop_view *view)
{
	const struct gputop_context *context;

	if (!gputop_view_has_frames(view))
		return false;
	context = gputop_view_stream(view)->context;
	return context->counter_count > 0 ||
	       (can_switch(context) && (context->set_count > 0 ||
					gputop_notice_rows(view, 80, GPUTOP_TOPIC_COUNTERS) > 0));
}

const struct gputop_tab gputop_counters_tab = {
	.name = "Counters",
	.help = "the driver's per-frame counters; a set runs while this is open",
	.keys = (const struct gputop_key_help[]){ { "up/down", "select" },
						  { "< >", "change set" },
						  { "m", "list sets" },
						  { "s", "sort" },
						  { NULL } },
	.timeline = true,
	.state_size = sizeof(struct counters),
	.available = available,
	.draw = draw,
	.key = key,
	.leave = leave,
	.release = gputop_figures_release,
};
