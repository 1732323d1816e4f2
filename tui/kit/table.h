/* A table asks for its cells one at a time. The same one serves a tab and the text report. */
#pragma once

#include "tui/kit/canvas.h"
#include "tui/kit/keys.h"

#include <stddef.h>

#define GPUTOP_MAX_COLUMNS 16

struct gputop_column {
	const char *title;
	int width;  /* 0: shares what the others leave */
	bool right; /* for numbers */
	int needs;  /* it is left out of a table narrower than this */
};

struct gputop_cell {
	char text[512];
	enum gputop_style style;
	double value; /* sorts the column, largest first; with NAN, the default, the text does */
	double bar;   /* from 0 to 1: a bar, left of the text; NAN by default */
	int indent;   /* in a tree: the depth, */
	enum gputop_glyph marker; /* and DOWN for an open node, RIGHT for a closed one */
};

void gputop_cell_text(struct gputop_cell *cell, const char *format, ...) GPUTOP_PRINTF(2, 3);

/* Sets the text and the value, with a unit as gputop_format_value() takes it. NAN is "n/a". */
void gputop_cell_value(struct gputop_cell *cell, double value, const char *unit);

/* Likewise for a whole number, which may be GPUTOP_UNKNOWN. */
void gputop_cell_count(struct gputop_cell *cell, int64_t count);

/* Sets a bar, its percentage and the value, from a fraction. */
void gputop_cell_share(struct gputop_cell *cell, enum gputop_style style, double fraction);

struct gputop_table {
	const struct gputop_column *columns;
	size_t column_count;
	size_t row_count;
	void (*cell)(const void *data, size_t row, size_t column, struct gputop_cell *cell);
	const void *data;
	bool sortable; /* a tree is not */
};

/* What the user did to a table. A zeroed struct is at the top, in the rows' own order. */
struct gputop_table_state {
	size_t position; /* of the selection, in the order shown */
	size_t top;
	size_t sort; /* the column, counted from 1; 0: none */
	bool reversed;
	struct gputop_search {
		char text[48];
		bool typing;
		bool missed;
		bool due; /* the next draw moves the selection to a match, */
		int step; /* looking from this many rows on, and backwards if that is negative */
	} search;
	/* From the last draw. */
	size_t row; /* the selected row, as cell() counts */
	size_t row_count;
	size_t page_rows;
	uint32_t sortable_columns;
	struct gputop_area rows; /* its titles are on the row above */
	int column_ends[GPUTOP_MAX_COLUMNS];
};

/* Draws the titles and the rows that fit. With no state, nothing scrolls or is selected. */
void gputop_draw_table(struct gputop_area area, const struct gputop_table *table,
		       struct gputop_table_state *state);

/* Up, down, page up and down, home and end; `s` sorts by the next column and `r` reverses. */
bool gputop_table_key(struct gputop_table_state *state, int key);

/* `/` begins a search, which then takes every key but the mouse's. The viewer calls this. */
bool gputop_table_search_key(struct gputop_table_state *state, int key);

/* A press selects a row, or sorts by a title. The viewer calls this. */
bool gputop_table_press(struct gputop_table_state *state, int x, int y);
