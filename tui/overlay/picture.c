#include "tui/overlay/picture.h"

#include "model/device/devices.h"
#include "model/format.h"
#include "tui/overlay/font.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* It is laid out in dots, each of which is a square of pixels. */
#define WIDTH 224
#define HEIGHT 88
#define PADDING 4
#define ADVANCE (GPUTOP_GLYPH_WIDTH + 1)
#define LINE 10
#define COLUMNS ((WIDTH - 2 * PADDING) / ADVANCE)
#define GRAPH_HEIGHT 20
#define HITCH_LINES 3
#define MAX_SCALE 5
#define WINDOW_PIXELS_PER_SCALE 400
#define GRAPH_NS_PER_DOT (20 * GPUTOP_NS_PER_MS)

_Static_assert(WIDTH *MAX_SCALE <= GPUTOP_OVERLAY_MAX_WIDTH &&
		       HEIGHT * MAX_SCALE <= GPUTOP_OVERLAY_MAX_HEIGHT,
	       "it fits");

enum ink {
	BACKGROUND,
	GRAPH_BACKGROUND,
	PLAIN,
	FAINT,
	GOOD,
	BAD,
};

static const uint8_t colours[][4] = {
	[BACKGROUND] = { 16, 20, 28, 255 }, [GRAPH_BACKGROUND] = { 34, 41, 54, 255 },
	[PLAIN] = { 240, 243, 248, 255 },   [FAINT] = { 165, 175, 190, 255 },
	[GOOD] = { 86, 200, 140, 255 },     [BAD] = { 255, 140, 100, 255 },
};

struct dots {
	uint8_t inks[HEIGHT][WIDTH];
};

/* Returns where the next text goes. What does not fit is cut off. */
static GPUTOP_PRINTF(5, 6) int write_text(struct dots *dots, int x, int y, enum ink ink,
					  const char *format, ...)
{
	char text[4 * COLUMNS];

	GPUTOP_FORMAT_ARGUMENTS(text, format);
	for (const char *next = text; *next && x + ADVANCE <= WIDTH - PADDING; next++) {
		/* A character outside ASCII is one '?'. */
		if ((*next & 0xC0) == 0x80)
			continue;
		for (int row = 0; row < GPUTOP_GLYPH_HEIGHT; row++) {
			for (int column = 0; column < GPUTOP_GLYPH_WIDTH; column++) {
				if (gputop_glyph_has_dot(*next, column, row))
					dots->inks[y + row][x + column] = (uint8_t)ink;
			}
		}
		x += ADVANCE;
	}
	return x;
}

static void
write_rates(struct dots *dots, int y, const struct gputop_stream_summary *summary)
{
	const struct gputop_stat *times = &summary->metrics[GPUTOP_METRIC_FRAME];
	int x = write_text(dots, PADDING, y, PLAIN, "%s fps  %s",
			   gputop_format_number(summary->active_fps).text,
			   gputop_format_ms(times->mean).text);

	write_text(dots, x, y, FAINT, "  worst %s", gputop_format_ms(times->max).text);
}

static void
write_verdict(struct dots *dots, int y, const struct gputop_judgement *judgement)
{
	int x = write_text(dots, PADDING, y, GOOD, "%s", judgement->label);

	if (!isnan(judgement->headroom_ms))
		write_text(dots, x, y, FAINT, ", %s to spare",
			   gputop_format_ms(judgement->headroom_ms).text);
	else if (judgement->detail &&
		 strcmp(judgement->label, gputop_verdict_labels[judgement->verdict]) == 0)
		write_text(dots, x, y, FAINT, " (%s)", judgement->detail);
}

/* Each column has the longest frame of its time. Full height is three times the usual frame. */
static void
draw_graph(struct dots *dots, int y, const struct gputop_stream_summary *summary)
{
	const struct gputop_stream *stream = summary->stream;
	int64_t end_ns = gputop_stream_frame(stream, stream->frames.count - 1)->end_ns;
	double usual_ms = summary->metrics[GPUTOP_METRIC_FRAME].p50;

	for (int x = PADDING; x < WIDTH - PADDING; x++) {
		int64_t column_end_ns = end_ns - (WIDTH - PADDING - 1 - x) * GRAPH_NS_PER_DOT;
		double longest_ms = 0;

		for (size_t i = gputop_stream_search(stream, column_end_ns - GRAPH_NS_PER_DOT);
		     i < stream->frames.count; i++) {
			const struct gputop_frame *frame = gputop_stream_frame(stream, i);

			longest_ms = fmax(longest_ms, gputop_ns_to_ms(frame->frame_ns));
			if (frame->end_ns >= column_end_ns)
				break;
		}

		double height = longest_ms / usual_ms * GRAPH_HEIGHT / 3;
		for (int row = 0; row < GRAPH_HEIGHT; row++)
			dots->inks[y + GRAPH_HEIGHT - 1 - row][x] =
				!(row < height)             ? GRAPH_BACKGROUND
				: longest_ms > 2 * usual_ms ? BAD
							    : GOOD;
	}
}

static void
write_gpu(struct dots *dots, int y, const struct gputop_context *context)
{
	const struct gputop_device *device =
		gputop_devices_match(context->session->devices, context);
	const struct gputop_device_sample *sample = device ? gputop_device_latest(device) : NULL;
	double degrees = gputop_device_sample_value(sample, GPUTOP_READING_TEMPERATURE);
	int x = write_text(dots, PADDING, y, FAINT, "GPU ");

	if (!sample) {
		write_text(dots, x, y, FAINT,
			   gputop_context_is_software(context) ? "none: drawn on the CPU" : "n/a");
		return;
	}
	x = write_text(
		dots, x, y, PLAIN, "%s  ",
		gputop_format_value(gputop_device_sample_value(sample, GPUTOP_READING_BUSY), "%")
			.text);
	if (!isnan(degrees))
		x = write_text(dots, x, y, PLAIN, "%.0f C  ", degrees);
	write_text(
		dots, x, y, PLAIN, "%s",
		gputop_format_bytes(gputop_device_sample_value(sample, GPUTOP_READING_MEMORY_USED))
			.text);
}

static void
write_hitch(struct dots *dots, int y, const char *hitch, int64_t age_ns)
{
	if (!hitch) {
		write_text(dots, PADDING, y, FAINT, "No hitch so far");
		return;
	}

	int64_t age_s = age_ns / GPUTOP_NS_PER_S;
	char *text = gputop_format("%d %s ago: %s", (int)(age_s < 120 ? age_s : age_s / 60),
				   age_s < 120 ? "s" : "min", hitch);
	const char *rest = text;
	for (int line = 0; line < HITCH_LINES && *rest; line++) {
		size_t length = strlen(rest);

		if (length > COLUMNS) {
			const char *space = memrchr(rest, ' ', COLUMNS + 1);

			length = space && line < HITCH_LINES - 1 ? (size_t)(space - rest) : COLUMNS;
		}
		write_text(dots, PADDING, y + line * LINE, age_s < 10 ? BAD : FAINT, "%.*s",
			   (int)length, rest);
		rest += length + (rest[length] == ' ');
	}
	free(text);
}

char *
gputop_overlay_describe_hitch(const struct gputop_context *context,
			      const struct gputop_hitch *hitch)
{
	char *cause = gputop_hitch_describe_cause(context, hitch);
	char *text = gputop_format(
		"%s %s, %s", gputop_format_ns(hitch->duration_ns).text,
		hitch->kind == GPUTOP_HITCH_SPIKE ? "hitch" : gputop_hitch_kind_names[hitch->kind],
		cause);

	free(cause);
	return text;
}

void
gputop_overlay_draw(struct gputop_overlay *overlay, const struct gputop_stream_summary *summary,
		    const char *hitch, int64_t hitch_age_ns)
{
	int fitting = MIN((summary->height + WINDOW_PIXELS_PER_SCALE / 2) / WINDOW_PIXELS_PER_SCALE,
			  summary->width / (2 * WIDTH));
	size_t scale = (size_t)MIN(MAX(fitting, 1), MAX_SCALE), row_bytes = WIDTH * scale * 4;
	struct dots dots = { 0 };
	int y = PADDING;

	write_rates(&dots, y, summary);
	draw_graph(&dots, y += LINE, summary);
	write_verdict(&dots, y += GRAPH_HEIGHT + 3, &summary->judgement);
	write_gpu(&dots, y += LINE, summary->stream->context);
	write_hitch(&dots, y + LINE, hitch, hitch_age_ns);

	for (size_t row = 0; row < HEIGHT; row++) {
		uint8_t *pixels = overlay->pixels + row * scale * row_bytes;

		for (size_t x = 0; x < WIDTH * scale; x++)
			memcpy(pixels + 4 * x, colours[dots.inks[row][x / scale]], 4);
		for (size_t i = 1; i < scale; i++)
			memcpy(pixels + i * row_bytes, pixels, row_bytes);
	}
	overlay->width = (uint32_t)(WIDTH * scale);
	overlay->height = (uint32_t)(HEIGHT * scale);
}
