/* Boxes, bars and graphs. NAN is drawn as nothing, never as zero. */
#pragma once

#include "model/range.h"
#include "tui/kit/canvas.h"

/* Draws a border with a title in it, and returns the inside, less a column on each side. */
struct gputop_area gputop_draw_box(struct gputop_area area, const char *format, ...)
	GPUTOP_PRINTF(2, 3);

/* A title and a rule, on a row that it takes off the top of `area`. */
void gputop_draw_heading(struct gputop_area *area, const char *format, ...) GPUTOP_PRINTF(2, 3);

/* A box on a screen with room for it, and otherwise a heading. Returns the inside. */
struct gputop_area gputop_draw_panel(struct gputop_area area, const char *format, ...)
	GPUTOP_PRINTF(2, 3);

/* What a panel takes from the height and from the width of an area. */
int gputop_panel_rows(struct gputop_area area);
int gputop_panel_columns(struct gputop_area area);

/* A dim label and its value, on the area's first row. Returns the column for the next. */
int gputop_draw_field(struct gputop_area area, int x, const char *label, const char *value);

/* Fills `fraction` of the area's first row, and dots the rest. */
void gputop_draw_bar(struct gputop_area area, enum gputop_style style, double fraction);

/* Good, warning or bad, for a level from 0 to 1. */
enum gputop_style gputop_style_of_level(double fraction);

#define GPUTOP_MAX_PLOT_COLUMNS 1024

/* Values over time, one for each column. A column keeps its largest, so that no spike is lost. */
struct gputop_plot {
	struct gputop_range range;
	int columns;
	double top; /* the largest value, or NAN */
	double values[GPUTOP_MAX_PLOT_COLUMNS];
	uint8_t styles[GPUTOP_MAX_PLOT_COLUMNS];
};

void gputop_plot_init(struct gputop_plot *plot, struct gputop_range range, int columns);

/* Adds a value that held from `begin_ns` to `end_ns`, which may be equal or out of range. */
void gputop_plot_add(struct gputop_plot *plot, int64_t begin_ns, int64_t end_ns, double value,
		     enum gputop_style style);

/* The column of a time: -1 before the range, and `columns` after it. */
int gputop_time_column(struct gputop_range range, int columns, int64_t time_ns);
/* How long one column lasts. */
int64_t gputop_column_ns(struct gputop_range range, int columns);
/* The time at which a column begins. */
int64_t gputop_column_time(struct gputop_range range, int columns, int column);

/*
 * Draws a plot, made as wide as `area`, from 0 up to `top`; NAN picks a round number above its
 * values. One row makes a sparkline. Returns the top.
 */
double gputop_draw_plot(struct gputop_area area, const struct gputop_plot *plot, double top);

/* The next number that suits the top of a scale. */
double gputop_round_up(double value);

/* The columns to take off the left of a graph for its scale. */
#define GPUTOP_SCALE_COLUMNS 9

/* Labels a plot's rows, with a unit as gputop_format_value() takes it. */
void gputop_draw_scale(struct gputop_area area, double top, const char *unit);
