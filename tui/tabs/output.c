/* What the program printed. It follows the end, and holds a copy while the user scrolls or pauses.
 */
#include "tui/kit/table.h"
#include "tui/kit/widgets.h"
#include "tui/tabs/tabs.h"
#include "util/memory.h"

#include <stdlib.h>
#include <sys/param.h>

struct output {
	char **held;
	size_t held_count;
	size_t back; /* how many lines are hidden below */
	size_t page_lines;
};

static void
release(void *state)
{
	struct output *output = state;

	for (size_t i = 0; i < output->held_count; i++)
		free(output->held[i]);
	free(output->held);
	*output = (struct output){ 0 };
}

static void
hold(struct output *output, const struct gputop_series *lines)
{
	char **line;

	if (output->held)
		return;
	GPUTOP_SERIES_EACH(line, lines)
		*GPUTOP_APPEND(output->held, output->held_count) = gputop_strdup(*line);
}

static void
draw(struct gputop_view *view, void *state, struct gputop_area area)
{
	struct output *output = state;
	char **lines = view->session->output.items;
	size_t end = view->session->output.count;
	size_t begin;

	if (output->back > 0 || view->paused) {
		hold(output, &view->session->output);
		lines = output->held;
		end = output->held_count - MIN(output->back, output->held_count);
		area = gputop_draw_panel(area, "Output, held, %zu lines from its end",
					 output->back);
	} else {
		release(output);
		area = gputop_draw_panel(area, "Output");
	}
	begin = end;
	for (int rows = 0; begin > 0; begin--) {
		rows += MAX(gputop_text_rows(lines[begin - 1], area.width), 1);
		if (rows > area.height && begin < end)
			break;
	}
	output->page_lines = end - begin;
	for (; begin < end; begin++)
		gputop_draw_paragraph(&area, GPUTOP_STYLE_PLAIN, "%s\n", lines[begin]);
}

static bool
key(struct gputop_view *view, void *state, int pressed)
{
	struct output *output = state;
	size_t count = output->held ? output->held_count : view->session->output.count;
	size_t stops = count - MIN(output->page_lines, count) + 1;
	struct gputop_table_state scroll = { .position = stops - 1 - MIN(output->back, stops - 1),
					     .row_count = stops,
					     .page_rows = output->page_lines };

	if (!gputop_table_key(&scroll, pressed))
		return false;
	output->back = stops - 1 - scroll.position;
	return true;
}

static bool
available(const struct gputop_view *view)
{
	return view->session->output.count > 0;
}

const struct gputop_tab gputop_output_tab = {
	.name = "Output",
	.help = "what the program printed",
	.keys = (const struct gputop_key_help[]){ { "up/down", "scroll" },
						  { "end", "follow" },
						  { NULL } },
	.state_size = sizeof(struct output),
	.available = available,
	.draw = draw,
	.key = key,
	.release = release,
};
