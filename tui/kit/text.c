/* Text on a canvas. */
#include "tui/kit/canvas.h"
#include "tui/kit/characters.h"

#include <string.h>

static int
columns_between(const char *text, const char *end)
{
	int columns = 0;

	while (text < end) {
		struct gputop_character character = gputop_character_at(text);

		columns += character.columns;
		text += character.bytes;
	}
	return columns;
}

int
gputop_text_columns(const char *text)
{
	return columns_between(text, text + strlen(text));
}

static void
put(struct gputop_area area, int x, int y, enum gputop_style style,
    struct gputop_character character)
{
	bool fits = x >= 0 && x + character.columns <= area.width;

	if (character.code >= 0x80 && (area.canvas->charset == GPUTOP_CHARSET_ASCII || !fits)) {
		for (int i = 0; i < character.columns; i++)
			gputop_draw_character(area, x + i, y, style, '?');
	} else if (character.columns == 0) {
		struct gputop_canvas_cell *base = gputop_area_cell(area, x - 1, y);

		if (base)
			(base->character ? base : base - 1)->accent = character.code;
	} else {
		gputop_draw_character(area, x, y, style, character.code);
		if (character.columns == 2)
			gputop_draw_character(area, x + 1, y, style, 0);
	}
}

static int
draw_between(struct gputop_area area, int x, int y, enum gputop_style style, const char *text,
	     const char *end)
{
	while (text < end) {
		struct gputop_character character = gputop_character_at(text);

		if (x + character.columns > area.width) {
			/* Text that begins outside leaves its neighbour's last column alone. */
			if (x <= area.width)
				gputop_draw_glyph(area, area.width - 1, y, style,
						  GPUTOP_GLYPH_ELLIPSIS);
			return area.width + 1;
		}
		put(area, x, y, style, character);
		x += character.columns;
		text += character.bytes;
	}
	return x;
}

int
gputop_draw_text(struct gputop_area area, int x, int y, enum gputop_style style, const char *format,
		 ...)
{
	char text[GPUTOP_MAX_TEXT_BYTES];

	GPUTOP_FORMAT_ARGUMENTS(text, format);
	return draw_between(area, x, y, style, text, text + strlen(text));
}

int
gputop_draw_right(struct gputop_area area, int y, enum gputop_style style, const char *format, ...)
{
	char text[GPUTOP_MAX_TEXT_BYTES];
	int x;

	GPUTOP_FORMAT_ARGUMENTS(text, format);
	x = gputop_clamp(area.width - gputop_text_columns(text), 0, area.width);
	draw_between(area, x, y, style, text, text + strlen(text));
	return x;
}

static bool
precedes_unit(const char *space)
{
	static const char *const units[] = { "ns", "us", "ms",  "s",   "fps",
					     "Hz", "B",  "KiB", "MiB", "GiB" };

	if (space[-1] < '0' || space[-1] > '9')
		return false;

	size_t length = strcspn(space + 1, " ,.;:)\n");
	for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++) {
		if (strlen(units[i]) == length && !strncmp(space + 1, units[i], length))
			return true;
	}
	return false;
}

/* Returns the end of the first line of `text`, and sets `next` to the start of the second. */
static const char *
line_end(const char *text, int width, const char **next)
{
	const char *space = NULL;
	const char *at = text;

	for (int used = 0; *at && *at != '\n';) {
		struct gputop_character character = gputop_character_at(at);

		if (*at == ' ' && at > text && !(space && precedes_unit(at)))
			space = at;
		used += character.columns;
		if (used > width && at > text) {
			at = space ? space : at;
			break;
		}
		at += character.bytes;
	}
	*next = *at == '\n' ? at + 1 : at + strspn(at, " ");
	return at;
}

int
gputop_text_rows(const char *text, int width)
{
	int rows = 0;

	for (; *text; rows++)
		line_end(text, width, &text);
	return rows;
}

void
gputop_draw_paragraph(struct gputop_area *area, enum gputop_style style, const char *format, ...)
{
	char text[GPUTOP_MAX_TEXT_BYTES];
	const char *next = text;

	GPUTOP_FORMAT_ARGUMENTS(text, format);
	while (*next && area->height > 0) {
		const char *line = next;
		const char *end = line_end(line, area->width, &next);

		/* The last row runs on, so that it ends in an ellipsis. */
		if (area->height == 1)
			end = strchrnul(line, '\n');
		draw_between(gputop_take_top(area, 1), 0, 0, style, line, end);
	}
}

void
gputop_canvas_print(const struct gputop_canvas *canvas, FILE *out)
{
	for (int y = 0; y < canvas->height; y++) {
		const struct gputop_canvas_cell *row = &canvas->cells[y * canvas->width];
		int width = canvas->width;

		while (width > 0 && row[width - 1].character == ' ')
			width--;
		for (int x = 0; x < width; x++) {
			if (row[x].character)
				gputop_character_print(row[x].character, out);
			if (row[x].accent)
				gputop_character_print(row[x].accent, out);
		}
		fputc('\n', out);
	}
}
