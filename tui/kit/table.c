#include "tui/kit/table.h"

#include "model/format.h"
#include "tui/kit/widgets.h"
#include "util/clock.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GAP 1
#define SHARE_COLUMNS 7 /* beside a bar: " 100.0%" */

void
gputop_cell_text(struct gputop_cell *cell, const char *format, ...)
{
	GPUTOP_FORMAT_ARGUMENTS(cell->text, format);
}

void
gputop_cell_value(struct gputop_cell *cell, double value, const char *unit)
{
	gputop_cell_text(cell, "%s", gputop_format_value(value, unit).text);
	/* As a fraction of a nanosecond, this would be too wide for a column. */
	if (value > 0 && value < 1e-6 && !strcmp(unit, "ms"))
		gputop_cell_text(cell, "<1 ns");
	cell->value = value;
	if (isnan(value))
		cell->style = GPUTOP_STYLE_DIM;
}

void
gputop_cell_count(struct gputop_cell *cell, int64_t count)
{
	gputop_cell_value(cell, count == GPUTOP_UNKNOWN ? NAN : (double)count, "");
	if (count >= 0 && count < 10000000)
		gputop_cell_text(cell, "%d", (int)count);
}

void
gputop_cell_share(struct gputop_cell *cell, enum gputop_style style, double fraction)
{
	cell->style = style;
	cell->bar = fraction;
	gputop_cell_value(cell, 100 * fraction, "%");
	if (!isnan(fraction))
		gputop_cell_text(cell, "%.1f%%", cell->value);
}

static void
read_cell(const struct gputop_table *table, size_t row, size_t column, struct gputop_cell *cell)
{
	*cell = (struct gputop_cell){ .value = NAN, .bar = NAN };
	table->cell(table->data, row, column, cell);
}

struct sort_key {
	size_t row;
	double value;
	char *text; /* only without a value */
};

static int
compare_keys(const void *first, const void *second)
{
	const struct sort_key *a = first, *b = second;
	int order;

	if (a->text && b->text)
		order = strcmp(a->text, b->text);
	else if (a->text || b->text)
		order = a->text ? 1 : -1;
	else
		order = (a->value < b->value) - (a->value > b->value);
	return order ? order : (a->row > b->row) - (a->row < b->row);
}

/* Returns the rows in the order of a column, to be freed. */
static struct sort_key *
sort_rows(const struct gputop_table *table, size_t column)
{
	struct sort_key *keys = gputop_alloc(table->row_count, sizeof(*keys));
	struct gputop_cell cell;

	for (size_t row = 0; row < table->row_count; row++) {
		read_cell(table, row, column, &cell);
		keys[row] =
			(struct sort_key){ row, cell.value,
					   isnan(cell.value) ? gputop_strdup(cell.text) : NULL };
	}
	qsort(keys, table->row_count, sizeof(*keys), compare_keys);
	for (size_t row = 0; row < table->row_count; row++)
		free(keys[row].text);
	return keys;
}

/* A column that is left out gets a width of 0. */
static void
lay_out(const struct gputop_table *table, int width, int widths[GPUTOP_MAX_COLUMNS])
{
	int spare = width + GAP;
	int sharers = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct gputop_column *column = &table->columns[i];

		if (width < column->needs)
			continue;
		widths[i] = column->width;
		spare -= column->width + GAP;
		sharers += column->width == 0;
	}
	for (size_t i = 0; i < table->column_count && sharers > 0; i++) {
		if (width < table->columns[i].needs || table->columns[i].width != 0)
			continue;
		widths[i] = gputop_clamp(spare / sharers--, 8, width);
		spare -= widths[i];
	}
}

static void
draw_cell(struct gputop_area area, const struct gputop_cell *cell, bool right)
{
	enum gputop_style style = cell->style;

	gputop_take_left(&area, gputop_clamp(2 * cell->indent, 0, area.width / 2));
	if (cell->marker != GPUTOP_GLYPH_SPACE)
		gputop_draw_glyph(gputop_take_left(&area, 2), 0, 0, GPUTOP_STYLE_DIM, cell->marker);
	if (!isnan(cell->bar)) {
		int text_columns = *cell->text ? gputop_text_columns(cell->text) + 1 : 0;

		if (text_columns > 0 && text_columns < SHARE_COLUMNS)
			text_columns = SHARE_COLUMNS;
		gputop_draw_bar(gputop_take_left(&area, area.width - text_columns), style,
				cell->bar);
		style = GPUTOP_STYLE_PLAIN;
		right = true;
	}
	if (right)
		gputop_draw_right(area, 0, style, "%s", cell->text);
	else
		gputop_draw_text(area, 0, 0, style, "%s", cell->text);
}

static void
draw_titles(struct gputop_area line, const struct gputop_table *table, const int *widths,
	    const struct gputop_table_state *state)
{
	gputop_draw_restyle(line, GPUTOP_STYLE_HEADER);
	for (size_t i = 0; i < table->column_count; i++) {
		struct gputop_cell cell = { .style = GPUTOP_STYLE_HEADER, .bar = NAN };
		struct gputop_area area;

		if (widths[i] == 0)
			continue;
		area = gputop_take_left(&line, widths[i]);
		gputop_take_left(&line, GAP);
		gputop_cell_text(&cell, "%s", table->columns[i].title);
		draw_cell(area, &cell, table->columns[i].right);
		if (state->sort != i + 1)
			continue;
		gputop_draw_restyle(area, GPUTOP_STYLE_SELECTED);
		if (gputop_text_columns(cell.text) < area.width)
			gputop_draw_glyph(area, table->columns[i].right ? 0 : area.width - 1, 0,
					  GPUTOP_STYLE_SELECTED,
					  state->reversed ? GPUTOP_GLYPH_UP : GPUTOP_GLYPH_DOWN);
	}
}

static void
draw_row(struct gputop_area line, const struct gputop_table *table, const int *widths, size_t row,
	 bool selected)
{
	bool reversed = selected && line.canvas->colours < 256;
	struct gputop_area whole = line;
	struct gputop_cell cell;

	if (reversed)
		gputop_draw_restyle(line, GPUTOP_STYLE_SELECTED);
	for (size_t i = 0; i < table->column_count; i++) {
		struct gputop_area area;

		if (widths[i] == 0)
			continue;
		area = gputop_take_left(&line, widths[i]);
		gputop_take_left(&line, GAP);
		read_cell(table, row, i, &cell);
		draw_cell(area, &cell, table->columns[i].right);
		/* Reverse video would turn a bar inside out. */
		if (reversed && isnan(cell.bar))
			gputop_draw_restyle(area, GPUTOP_STYLE_SELECTED);
		else if (reversed && *cell.text)
			gputop_draw_restyle(gputop_take_right(&area, SHARE_COLUMNS),
					    GPUTOP_STYLE_SELECTED);
	}
	if (selected)
		gputop_draw_mark(whole);
}

static void
scroll(struct gputop_table_state *state, size_t row_count, size_t page_rows)
{
	state->row_count = row_count;
	state->page_rows = page_rows;
	if (state->position >= row_count)
		state->position = row_count ? row_count - 1 : 0;
	if (state->top + page_rows > row_count)
		state->top = row_count > page_rows ? row_count - page_rows : 0;
	if (state->position < state->top)
		state->top = state->position;
	if (page_rows > 0 && state->position >= state->top + page_rows)
		state->top = state->position - page_rows + 1;
}

static void
draw_scrollbar(struct gputop_area bar, const struct gputop_table_state *state)
{
	size_t height = (size_t)bar.height;
	size_t length = height * height / state->row_count + 1;
	size_t offset = (height - length) * state->top / (state->row_count - height);

	gputop_draw_fill(bar, GPUTOP_STYLE_BORDER, GPUTOP_GLYPH_VERTICAL);
	gputop_draw_fill(gputop_area_part(bar, 0, (int)offset, 1, (int)length), GPUTOP_STYLE_DIM,
			 GPUTOP_GLYPH_FULL);
}

static size_t
row_at(const struct gputop_table_state *state, const struct sort_key *order, size_t position)
{
	if (state->reversed)
		position = state->row_count - 1 - position;
	return order ? order[position].row : position;
}

static bool
row_matches(const struct gputop_table *table, size_t row, const char *words)
{
	struct gputop_cell cell;

	for (size_t column = 0; column < table->column_count; column++) {
		read_cell(table, row, column, &cell);
		if (strcasestr(cell.text, words))
			return true;
	}
	return false;
}

/* It moves the selection and hides no row, so that a tree keeps its shape. */
static void
seek(const struct gputop_table *table, struct gputop_table_state *state,
     const struct sort_key *order)
{
	struct gputop_search *search = &state->search;
	size_t count = table->row_count, stride = search->step < 0 ? count - 1 : 1;
	size_t at = (state->position + (search->step ? stride : 0)) % count;

	search->due = false;
	search->missed = true;
	for (size_t tries = 0; tries < count && search->missed;
	     tries++, at = (at + stride) % count) {
		if (row_matches(table, row_at(state, order, at), search->text)) {
			state->position = at;
			search->missed = false;
		}
	}
	scroll(state, count, state->page_rows);
}

static void
note_places(struct gputop_table_state *state, const struct gputop_table *table, const int *widths)
{
	int x = state->rows.x;

	state->sortable_columns = 0;
	for (size_t i = 0; i < GPUTOP_MAX_COLUMNS; i++) {
		x += widths[i] > 0 ? widths[i] + GAP : 0;
		state->column_ends[i] = x;
		if (table->sortable && widths[i] > 0 && *table->columns[i].title)
			state->sortable_columns |= 1U << i;
	}
}

void
gputop_draw_table(struct gputop_area area, const struct gputop_table *table,
		  struct gputop_table_state *state)
{
	struct gputop_table_state fixed = { 0 };
	struct gputop_area titles = gputop_take_top(&area, 1);
	struct gputop_area scrollbar = { 0 };
	int widths[GPUTOP_MAX_COLUMNS] = { 0 };
	struct sort_key *order = NULL;
	bool selectable = state != NULL;

	state = state ? state : &fixed;
	scroll(state, table->row_count, (size_t)area.height);
	if (selectable)
		area.canvas->table = state;
	if (selectable && area.height > 0 && table->row_count > state->page_rows) {
		scrollbar = gputop_take_right(&area, 1);
		gputop_take_right(&area, GAP);
	}
	lay_out(table, area.width, widths);
	state->rows = area;
	note_places(state, table, widths);
	if (!table->sortable || state->sort > table->column_count) {
		state->sort = 0;
		state->reversed = false;
	}
	draw_titles(titles, table, widths, state);
	state->row = 0;
	if (table->row_count == 0)
		return;
	if (state->sort > 0)
		order = sort_rows(table, state->sort - 1);
	if (state->search.due)
		seek(table, state, order);
	if (scrollbar.width > 0)
		draw_scrollbar(scrollbar, state);
	state->row = row_at(state, order, state->position);
	for (size_t at = state->top; at < table->row_count && area.height > 0; at++)
		draw_row(gputop_take_top(&area, 1), table, widths, row_at(state, order, at),
			 selectable && at == state->position);
	free(order);
}
