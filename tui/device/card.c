#include "tui/device/card.h"

#include "tui/kit/widgets.h"

#include <math.h>
#include <string.h>

#define MIN_NAME_COLUMNS 12
#define MIN_METER_COLUMNS 12

static void
draw_meter(struct gputop_area area, const struct gputop_device_summary *summary, uint32_t reading,
	   const char *title, const char *text, int text_columns)
{
	double value = summary->readings[reading].mean;
	double fraction = value / gputop_reading_top(summary, reading);

	gputop_take_left(&area, gputop_draw_text(area, 0, 0, GPUTOP_STYLE_DIM, "%s ", title));
	if (!isnan(fraction)) {
		gputop_draw_bar(gputop_take_left(&area, area.width - text_columns - 1),
				gputop_reading_style(summary, reading, value), fraction);
		gputop_take_left(&area, 1);
	}
	gputop_draw_text(area, 0, 0, isnan(value) ? GPUTOP_STYLE_DIM : GPUTOP_STYLE_STRONG, "%s",
			 text);
}

static enum gputop_style
text_style(const struct gputop_device_summary *summary, uint32_t reading)
{
	double value = summary->readings[reading].mean;
	enum gputop_style style = gputop_reading_style(summary, reading, value);

	if (isnan(value))
		return GPUTOP_STYLE_DIM;
	return style == GPUTOP_STYLE_WARNING || style == GPUTOP_STYLE_BAD ? style
									  : GPUTOP_STYLE_STRONG;
}

static int
draw_level(struct gputop_area area, int x, const struct gputop_device_summary *summary,
	   uint32_t index, const char *title)
{
	const struct gputop_device_reading *reading = &summary->device->readings[index];
	double value = summary->readings[index].mean;

	x = gputop_draw_text(area, x, 0, GPUTOP_STYLE_DIM, "%s ", title);
	x = gputop_draw_text(area, x, 0, text_style(summary, index), "%s",
			     gputop_reading_label(reading, value).text);
	if (area.width >= 100 && reading->counter.maximum > 0 && !isnan(value))
		x = gputop_draw_text(area, x, 0, GPUTOP_STYLE_DIM, " of %s",
				     gputop_format_number(reading->counter.maximum).text);
	return x + 2;
}

static uint32_t
fastest_fan(const struct gputop_device_summary *summary)
{
	uint32_t fastest = GPUTOP_NONE;

	for (uint32_t i = 0; i < summary->reading_count; i++)
		if (summary->device->readings[i].kind == GPUTOP_READING_FAN &&
		    summary->readings[i].mean >
			    (fastest == GPUTOP_NONE ? -1 : summary->readings[fastest].mean))
			fastest = i;
	return fastest;
}

static void
draw_levels(struct gputop_area area, const struct gputop_device_summary *summary)
{
	struct gputop_label throttle = gputop_device_throttle_label(summary);
	uint32_t fan = fastest_fan(summary);
	int x = draw_level(area, 0, summary, GPUTOP_READING_FREQUENCY, "clock");

	x = draw_level(area, x, summary, GPUTOP_READING_TEMPERATURE, "temp");
	x = draw_level(area, x, summary, GPUTOP_READING_POWER, "power");
	if (fan != GPUTOP_NONE)
		x = draw_level(area, x, summary, fan, "fan");
	if (!*throttle.text)
		return;
	x = gputop_draw_text(area, x, 0, GPUTOP_STYLE_DIM, "throttle ");
	gputop_draw_text(area, x, 0,
			 strcmp(throttle.text, "none") == 0 ? GPUTOP_STYLE_STRONG
							    : GPUTOP_STYLE_WARNING,
			 "%s", throttle.text);
}

/* Returns false for a device at work. */
static bool
draw_state(struct gputop_area area, const struct gputop_device_summary *summary)
{
	if (summary->state == GPUTOP_DEVICE_ACTIVE)
		return false;
	gputop_take_left(
		&area, gputop_draw_text(area, 0, 0,
					summary->state == GPUTOP_DEVICE_LOST ? GPUTOP_STYLE_BAD
									     : GPUTOP_STYLE_STRONG,
					"%s  ", gputop_device_state_names[summary->state]));
	if (area.height > 1)
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM, "%s",
				      summary->device->readings[GPUTOP_READING_BUSY].problem);
	return true;
}

void
gputop_draw_device_card(struct gputop_area area, const struct gputop_device_summary *summary)
{
	struct gputop_area meters;

	if (draw_state(area, summary))
		return;
	meters = gputop_take_top(&area, 1);
	draw_meter(gputop_take_left(&meters, meters.width * 9 / 20), summary, GPUTOP_READING_BUSY,
		   "busy ",
		   gputop_format_value(summary->readings[GPUTOP_READING_BUSY].mean, "%").text, 6);
	gputop_take_left(&meters, 2);
	draw_meter(meters, summary, GPUTOP_READING_MEMORY_USED, "memory",
		   gputop_device_memory_label(summary).text, 20);
	draw_levels(area, summary);
}

void
gputop_draw_device_row(struct gputop_area area, const struct gputop_device_summary *summary,
		       bool selected)
{
	static const struct {
		uint32_t reading;
		int columns;
	} cells[] = { { GPUTOP_READING_MEMORY_USED, 10 },
		      { GPUTOP_READING_POWER, 8 },
		      { GPUTOP_READING_TEMPERATURE, 8 },
		      { GPUTOP_READING_FREQUENCY, 10 } };
	struct gputop_area name =
		gputop_take_left(&area, gputop_clamp(area.width * 3 / 10, MIN_NAME_COLUMNS, 48));

	area.height = area.height > 0;
	gputop_draw_text(name, 0, 0, selected ? GPUTOP_STYLE_SELECTED : GPUTOP_STYLE_PLAIN, "%u %s",
			 summary->device->number, gputop_device_name(summary->device));
	gputop_take_left(&area, 1);
	if (draw_state(area, summary))
		return;
	for (size_t i = 0; i < sizeof(cells) / sizeof(cells[0]); i++) {
		uint32_t reading = cells[i].reading;

		if (area.width - cells[i].columns < MIN_METER_COLUMNS)
			continue;
		gputop_draw_right(gputop_take_right(&area, cells[i].columns), 0,
				  text_style(summary, reading), "%s",
				  gputop_reading_label(&summary->device->readings[reading],
						       summary->readings[reading].mean)
					  .text);
	}
	draw_meter(area, summary, GPUTOP_READING_BUSY, "busy",
		   gputop_format_value(summary->readings[GPUTOP_READING_BUSY].mean, "%").text, 6);
}

void
gputop_draw_no_device(const struct gputop_view *view, struct gputop_area area)
{
	if (gputop_notice_rows(view, area.width, GPUTOP_TOPIC_DEVICES) > 0)
		gputop_draw_notices(view, &area, GPUTOP_TOPIC_DEVICES);
	else
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM, "Looking for GPUs.");
}
