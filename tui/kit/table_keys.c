/* What keys and the mouse do to a table. */
#include "tui/kit/table.h"

#include <string.h>

static void
sort_by_next(struct gputop_table_state *state)
{
	do
		state->sort = (state->sort + 1) % (GPUTOP_MAX_COLUMNS + 1);
	while (state->sort > 0 && !(state->sortable_columns >> (state->sort - 1) & 1));
	state->reversed = false;
	state->position = 0;
}

bool
gputop_table_key(struct gputop_table_state *state, int key)
{
	size_t last = state->row_count ? state->row_count - 1 : 0;
	size_t step = key == GPUTOP_KEY_UP || key == GPUTOP_KEY_DOWN ? 1 : state->page_rows;

	switch (key) {
	case GPUTOP_KEY_UP:
	case GPUTOP_KEY_PAGE_UP:
		state->position = state->position > step ? state->position - step : 0;
		return true;
	case GPUTOP_KEY_DOWN:
	case GPUTOP_KEY_PAGE_DOWN:
		state->position = state->position + step < last ? state->position + step : last;
		return true;
	case GPUTOP_KEY_HOME:
	case GPUTOP_KEY_END:
		state->position = key == GPUTOP_KEY_HOME ? 0 : last;
		return true;
	case 's':
		if (state->sortable_columns)
			sort_by_next(state);
		return state->sortable_columns != 0;
	case 'r':
		state->reversed = state->sortable_columns && !state->reversed;
		return state->sortable_columns != 0;
	default:
		return false;
	}
}

bool
gputop_table_search_key(struct gputop_table_state *state, int key)
{
	struct gputop_search *search = &state->search;
	size_t length = strlen(search->text);

	if (!search->typing) {
		if (key == '/')
			*search = (struct gputop_search){ .typing = true };
		return search->typing;
	}
	search->step = (key == GPUTOP_KEY_DOWN) - (key == GPUTOP_KEY_UP);
	if (key == GPUTOP_KEY_ENTER || key == GPUTOP_KEY_ESCAPE) {
		search->typing = false;
		return true;
	}
	if (key == GPUTOP_KEY_BACKSPACE && length > 0)
		search->text[length - 1] = '\0';
	else if (key >= ' ' && key <= '~' && length + 1 < sizeof(search->text))
		search->text[length] = (char)key;
	search->due = true;
	return true;
}

bool
gputop_table_press(struct gputop_table_state *state, int x, int y)
{
	size_t column = 0;

	if (gputop_area_holds(state->rows, x, y)) {
		size_t position = state->top + (size_t)(y - state->rows.y);

		state->position = position < state->row_count ? position : state->position;
		return true;
	}
	if (y + 1 != state->rows.y || !gputop_area_holds(state->rows, x, y + 1))
		return false;
	while (column < GPUTOP_MAX_COLUMNS && x >= state->column_ends[column])
		column++;
	if (state->sortable_columns >> column & 1) {
		state->reversed = state->sort == column + 1 && !state->reversed;
		state->sort = column + 1;
		state->position = 0;
	}
	return true;
}
