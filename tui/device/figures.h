/* The device numbers that the view asks for, and the ways in which they are shown. */
#pragma once

#include "model/device/devices.h"
#include "model/format.h"
#include "tui/kit/table.h"
#include "tui/view.h"

/*
 * Those at the cursor; or the means over a zoomed range, or over a whole file; or else the latest.
 * To be freed.
 */
struct gputop_devices_summary *gputop_device_figures(const struct gputop_view *view);

/* Says which of those they are: "now", "mean", ... */
const char *gputop_device_figures_name(const struct gputop_view *view);

/* A summary's value of a reading, with its unit. */
struct gputop_label gputop_reading_label(const struct gputop_device_reading *reading, double value);

/* The value of a full bar, or NAN. */
double gputop_reading_top(const struct gputop_device_summary *summary, uint32_t index);

enum gputop_style gputop_reading_style(const struct gputop_device_summary *summary, uint32_t index,
				       double value);

/* "1.20 GiB of 12.0 GiB", with as much of it as is known. */
struct gputop_label gputop_device_memory_label(const struct gputop_device_summary *summary);

/* The reasons that hold the clock down, as "pl1, thermal"; "none"; or "" if that is unknown. */
struct gputop_label gputop_device_throttle_label(const struct gputop_device_summary *summary);

/* Some of a device's readings, as a table's data. Free `items`. */
struct gputop_reading_list {
	const struct gputop_device_summary *summary;
	uint32_t *items;
	size_t count;
};

/* The sensors worth a row, grouped by kind; or the system-wide counters. */
struct gputop_reading_list gputop_device_sensors(const struct gputop_device_summary *summary);
struct gputop_reading_list gputop_device_counters(const struct gputop_device_summary *summary);

/* cell() for a list: the name, the value, a bar, the minimum, the maximum and the source. */
void gputop_reading_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell);

/* Draws a reading over the view's range, and returns the value at the top of `area`. */
double gputop_draw_reading(const struct gputop_view *view, struct gputop_area area,
			   const struct gputop_device_summary *summary, uint32_t reading);

/* The same, with a scale and a time axis. */
void gputop_draw_reading_graph(struct gputop_view *view, struct gputop_area area,
			       const struct gputop_device_summary *summary, uint32_t reading);
