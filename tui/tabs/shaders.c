/* GPU time by shader, and the selected one's source. */
#include "model/memory/memory.h"
#include "tui/frames/tables.h"
#include "tui/kit/widgets.h"
#include "tui/tabs/figures.h"
#include "tui/tabs/tabs.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct shaders {
	struct gputop_figures figures;
	struct gputop_table_state table, source;
	bool reading;  /* the source has the whole tab, and the keys */
	uint64_t hash; /* of the selected one */
};

/* A line of source, or with a number of 0 the name of a stage. */
struct source_line {
	const char *text;
	int length, number;
};

static struct source_line *
split_source(const struct gputop_session *session, uint64_t hash, size_t *count)
{
	size_t stage_count;
	const struct gputop_shader_source *stages =
		gputop_shader_sources_find(&session->memory->sources, hash, &stage_count);
	struct source_line *lines = NULL;

	for (size_t i = 0; i < stage_count; i++) {
		const char *text = stages[i].text;

		*GPUTOP_APPEND(lines, *count) =
			(struct source_line){ stages[i].stage, (int)strlen(stages[i].stage) };
		for (int number = 1; *text; number++) {
			int length = (int)strcspn(text, "\n");

			*GPUTOP_APPEND(lines, *count) =
				(struct source_line){ text, length, number };
			text += length + (text[length] != 0);
		}
	}
	return lines;
}

static void
line_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct source_line *line = (const struct source_line *)data + row;

	cell->style = column == 0    ? GPUTOP_STYLE_DIM
		      : line->number ? GPUTOP_STYLE_PLAIN
				     : GPUTOP_STYLE_TITLE;
	if (column == 1)
		gputop_cell_text(cell, "%.*s", line->length, line->text);
	else if (line->number)
		gputop_cell_count(cell, line->number);
	for (char *blank = cell->text; (blank = strpbrk(blank, "\t\r"));)
		*blank = ' ';
}

static void
draw_source(const struct gputop_view *view, struct shaders *shaders, struct gputop_area area)
{
	static const struct gputop_column columns[] = { { "line", 5, true }, { "Source", 0 } };
	struct gputop_table table = { columns, GPUTOP_COUNT(columns), 0, line_cell };
	struct source_line *lines = split_source(view->session, shaders->hash, &table.row_count);
	const char *options = gputop_properties_get(&view->session->run, GPUTOP_RUN_OPTIONS, "");

	table.data = lines;
	if (lines)
		gputop_draw_table(area, &table, shaders->reading ? &shaders->source : NULL);
	else
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM,
				      strstr(options, "--shader-source")
					      ? "The program gave no source for this one."
					      : "--shader-source keeps each shader's source.");
	free(lines);
}

static void
draw(struct gputop_view *view, void *state, struct gputop_area area)
{
	struct shaders *shaders = state;
	const struct gputop_stream_summary *summary =
		gputop_figures_get(&shaders->figures, view, GPUTOP_SCOPE_RECENT);
	const struct gputop_context *context = summary->stream->context;
	struct gputop_table table = gputop_shaders_table(summary);
	const struct gputop_shader_summary *selected;
	struct gputop_area detail;

	if (shaders->reading) {
		draw_source(view, shaders,
			    gputop_draw_panel(area, "Shader %016" PRIx64 " (esc: back)",
					      shaders->hash));
		return;
	}
	detail = gputop_take_history(&area, table.row_count + 2);
	area = gputop_draw_panel(area, "Shaders, mean per frame, %s", shaders->figures.covers.text);
	if (!gputop_context_trusts_gpu_time(context))
		gputop_draw_text(gputop_take_top(&area, 1), 0, 0, GPUTOP_STYLE_DIM,
				 "GPU unreliable: %s.", gputop_context_gpu_time_doubt(context));
	if (summary->shaders_are_sampled)
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM, "%s", gputop_sampled_note);
	if (table.row_count == 0) {
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM, "No shader was timed here.");
		return;
	}
	gputop_draw_table(area, &table, &shaders->table);
	selected = &summary->shaders[shaders->table.row];
	shaders->hash = context->shaders[selected->shader].hash;
	detail = gputop_draw_panel(detail, "%s, from frame %" PRId64,
				   context->shaders[selected->shader].name, selected->first_frame);
	if (selected->pass_count > 0)
		gputop_draw_field(gputop_take_top(&detail, 1), 0, "in passes",
				  gputop_shader_passes(context, selected).text);
	draw_source(view, shaders, detail);
}

static bool
key(__attribute__((unused)) struct gputop_view *view, void *state, int pressed)
{
	struct shaders *shaders = state;

	if (pressed != GPUTOP_KEY_ENTER && !(shaders->reading && pressed == GPUTOP_KEY_ESCAPE))
		return gputop_table_key(shaders->reading ? &shaders->source : &shaders->table,
					pressed);
	shaders->reading = !shaders->reading;
	shaders->source = (struct gputop_table_state){ 0 };
	return true;
}

static bool
available(const struct gputop_view *view)
{
	return gputop_view_has_frames(view) && gputop_view_stream(view)->context->shader_count > 0;
}

const struct gputop_tab gputop_shaders_tab = {
	.name = "Shaders",
	.help = "draws and GPU time by shader, and its source (--shader-source)",
	.keys = (const struct gputop_key_help[]){ { "enter", "source" },
						  { "D", "time every draw" },
						  { "s", "sort" },
						  { NULL } },
	.state_size = sizeof(struct shaders),
	.available = available,
	.draw = draw,
	.key = key,
	.release = gputop_figures_release,
};
