/* A device at a glance. */
#pragma once

#include "tui/device/figures.h"

#define GPUTOP_CARD_ROWS 2

/* Bars for load and memory, and under them the other main readings. */
void gputop_draw_device_card(struct gputop_area area, const struct gputop_device_summary *summary);

/* The name and the main readings, on one row. */
void gputop_draw_device_row(struct gputop_area area, const struct gputop_device_summary *summary,
			    bool selected);

/* Says why there is no device. */
void gputop_draw_no_device(const struct gputop_view *view, struct gputop_area area);
