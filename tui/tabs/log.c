/* The driver's messages, and gputop's notices in full. */
#include "tui/kit/table.h"
#include "tui/kit/widgets.h"
#include "tui/phrases.h"
#include "tui/tabs/figures.h"
#include "tui/tabs/tabs.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* The messages come first. */
struct rows {
	const struct gputop_message **messages;
	size_t message_count;
	const struct gputop_notice *notices;
};

static const char *
text_of(const struct rows *rows, size_t row)
{
	return row < rows->message_count ? rows->messages[row]->text
					 : rows->notices[row - rows->message_count].text;
}

static void
log_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct rows *rows = data;
	const struct gputop_message *message =
		row < rows->message_count ? rows->messages[row] : NULL;
	const char *text = text_of(rows, row);

	if (column == 0) {
		gputop_cell_text(cell, "%s", message ? gputop_message_kind(message) : "gputop");
		cell->style = !message                       ? GPUTOP_STYLE_DIM
			      : !strcmp(cell->text, "error") ? GPUTOP_STYLE_BAD
							     : GPUTOP_STYLE_WARNING;
	} else if (column == 3) {
		gputop_cell_text(cell, " %.*s", (int)strcspn(text, "\n"), text);
	} else if (message && column == 1) {
		gputop_cell_count(cell, message->count);
	} else if (message) {
		gputop_cell_text(cell, "%s", strchr(gputop_message_frames(message).text, ' ') + 1);
		cell->value = (double)message->last_frame;
	}
}

static struct rows
gather(const struct gputop_view *view)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	const struct gputop_range *filter = gputop_view_filter(view);
	struct rows rows = { .notices = view->session->notices };

	for (uint32_t i = 0; stream && i < stream->context->message_count; i++) {
		const struct gputop_message *message = &stream->context->messages[i];

		if (!filter ||
		    (message->first_ns < filter->end_ns && message->last_ns >= filter->begin_ns))
			*GPUTOP_APPEND(rows.messages, rows.message_count) = message;
	}
	return rows;
}

static void
draw(struct gputop_view *view, void *state, struct gputop_area area)
{
	static const struct gputop_column columns[] = {
		{ "Kind", 11 },
		{ "times", 7, true },
		{ "frames", 13, true, 60 },
		{ " message", 0 },
	};
	struct gputop_table_state *table_state = state;
	struct rows rows = gather(view);
	struct gputop_table table = { columns,
				      GPUTOP_COUNT(columns),
				      rows.message_count + view->session->notice_count,
				      log_cell,
				      &rows,
				      true };
	struct gputop_area whole = gputop_take_history(&area, table.row_count + 1);

	area = gputop_draw_panel(area, "Driver messages, with repeats folded, and notices");
	if (rows.message_count == 0 && !gputop_view_filter(view) &&
	    !strstr(gputop_properties_get(&view->session->run, GPUTOP_RUN_OPTIONS, ""),
		    "--debug-context"))
		gputop_draw_text(gputop_take_bottom(&area, 1), 0, 0, GPUTOP_STYLE_DIM,
				 "No driver messages. They are collected with --debug-context.");
	gputop_draw_table(area, &table, table_state);
	if (table.row_count > 0) {
		whole = gputop_draw_panel(whole, "In full");
		gputop_draw_paragraph(&whole, GPUTOP_STYLE_PLAIN, "%s",
				      text_of(&rows, table_state->row));
	}
	free(rows.messages);
}

static bool
key(struct gputop_view *view, void *state, int pressed)
{
	const struct gputop_table_state *table_state = state;
	struct rows rows;

	if (pressed != GPUTOP_KEY_ENTER)
		return gputop_table_key(state, pressed);
	rows = gather(view);
	if (table_state->row < rows.message_count) {
		gputop_view_point_at(view, rows.messages[table_state->row]->last_ns);
		view->next_tab = &gputop_overview_tab;
	}
	free(rows.messages);
	return true;
}

static bool
available(const struct gputop_view *view)
{
	const struct gputop_stream *stream = gputop_view_stream(view);

	return view->session->notice_count > 0 || (stream && stream->context->message_count > 0);
}

const struct gputop_tab gputop_log_tab = {
	.name = "Log",
	.help = "the driver's warnings (--debug-context), and gputop's notices",
	.keys = (const struct gputop_key_help[]){ { "up/down", "select" },
						  { "enter", "show its last frame" },
						  { "s", "sort" },
						  { NULL } },
	.state_size = sizeof(struct gputop_table_state),
	.available = available,
	.draw = draw,
	.key = key,
};
