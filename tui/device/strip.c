/* The overview's strip: the GPU that the context in view renders on, or else all of them. */
#include "tui/device/card.h"
#include "tui/device/tabs.h"
#include "tui/kit/widgets.h"

#include <math.h>

#define MAX_ROWS 3

static const struct gputop_device *
device_in_use(const struct gputop_view *view)
{
	const struct gputop_devices *devices = view->session->devices;
	const struct gputop_stream *stream = gputop_view_stream(view);

	if (devices->count == 1)
		return devices->items[0];
	return stream ? gputop_devices_match(devices, stream->context) : NULL;
}

static int
rows(const struct gputop_view *view, int width)
{
	const struct gputop_devices *devices = view->session->devices;

	if (devices->count == 0)
		return gputop_clamp(gputop_notice_rows(view, width, GPUTOP_TOPIC_DEVICES), 0,
				    MAX_ROWS);
	return device_in_use(view) ? 2 : gputop_clamp((int)devices->count, 1, MAX_ROWS);
}

/* What matters most after the numbers: a clock that is held down, or why the load is missing. */
static void
draw_details(struct gputop_area area, const struct gputop_device_summary *summary)
{
	const struct gputop_device *device = summary->device;
	struct gputop_label throttle = gputop_device_throttle_label(summary);
	int x = 0;

	if (isnan(summary->readings[GPUTOP_READING_BUSY].mean)) {
		gputop_draw_text(area, 0, 0, GPUTOP_STYLE_DIM, "%s",
				 device->readings[GPUTOP_READING_BUSY].problem);
		return;
	}
	if (*throttle.text)
		x = gputop_draw_field(area, x, "throttle", throttle.text);
	for (uint32_t i = GPUTOP_MAIN_READINGS; i < summary->reading_count; i++)
		if (device->readings[i].kind == GPUTOP_READING_BUSY &&
		    !isnan(summary->readings[i].mean) &&
		    x + gputop_text_columns(device->readings[i].label) + 7 <= area.width)
			x = gputop_draw_field(
				area, x, device->readings[i].label,
				gputop_format_value(summary->readings[i].mean, "%").text);
}

static void
draw(struct gputop_view *view, struct gputop_area area)
{
	struct gputop_devices_summary *all = gputop_device_figures(view);
	const struct gputop_device *in_use = device_in_use(view);

	if (all->count == 0)
		gputop_draw_no_device(view, area);
	for (size_t i = 0; i < all->count; i++) {
		if (in_use && all->items[i].device != in_use)
			continue;
		gputop_draw_device_row(gputop_take_top(&area, 1), &all->items[i], false);
		if (in_use)
			draw_details(area, &all->items[i]);
	}
	gputop_devices_summary_free(all);
}

const struct gputop_strip gputop_device_strip = {
	.name = "Device",
	.rows = rows,
	.draw = draw,
};
