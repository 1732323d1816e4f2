/* The report is laid out by the code that draws the screen, a piece at a time. */
#include "model/text.h"
#include "tui/report/report.h"

#include <stdlib.h>

#define INDENT 2
#define LABEL_COLUMNS 11

static struct gputop_area
begin(struct gputop_canvas *canvas, int indent, int rows)
{
	struct gputop_area area;

	*canvas = (struct gputop_canvas){ .charset = GPUTOP_CHARSET_UNICODE_TEXT };
	area = gputop_canvas_reset(canvas, GPUTOP_REPORT_COLUMNS, rows);
	gputop_take_left(&area, indent);
	return area;
}

static void
end(struct gputop_canvas *canvas, FILE *out)
{
	gputop_canvas_print(canvas, out);
	gputop_canvas_free(canvas);
}

static void
print_labelled(FILE *out, int indent, const char *label, int label_columns, const char *words)
{
	char *text = gputop_text_printable(words);
	int rows = gputop_text_rows(text, GPUTOP_REPORT_COLUMNS - indent - label_columns);
	struct gputop_canvas canvas;
	struct gputop_area area = begin(&canvas, indent, rows > 0 ? rows : 1);

	gputop_draw_text(gputop_take_left(&area, label_columns), 0, 0, GPUTOP_STYLE_PLAIN, "%s",
			 label);
	gputop_draw_paragraph(&area, GPUTOP_STYLE_PLAIN, "%s", text);
	end(&canvas, out);
	free(text);
}

void
gputop_report_heading(FILE *out, const char *format, ...)
{
	char text[GPUTOP_MAX_TEXT_BYTES];

	GPUTOP_FORMAT_ARGUMENTS(text, format);
	fputc('\n', out);
	print_labelled(out, 0, "", 0, text);
}

void
gputop_report_paragraph(FILE *out, int indent, const char *format, ...)
{
	char text[GPUTOP_MAX_TEXT_BYTES];

	GPUTOP_FORMAT_ARGUMENTS(text, format);
	print_labelled(out, indent, "", 0, text);
}

void
gputop_report_field(FILE *out, const char *label, const char *format, ...)
{
	int columns = gputop_text_columns(label) + 1;
	char text[GPUTOP_MAX_TEXT_BYTES];

	GPUTOP_FORMAT_ARGUMENTS(text, format);
	print_labelled(out, INDENT, label,
		       gputop_clamp(columns, LABEL_COLUMNS, GPUTOP_REPORT_COLUMNS / 2), text);
}

void
gputop_report_item(FILE *out, const char *format, ...)
{
	char text[GPUTOP_MAX_TEXT_BYTES];

	GPUTOP_FORMAT_ARGUMENTS(text, format);
	print_labelled(out, INDENT, "-", 2, text);
}

void
gputop_report_table(FILE *out, const struct gputop_table *table, size_t max_rows)
{
	size_t rows = table->row_count < max_rows ? table->row_count : max_rows;
	struct gputop_canvas canvas;

	gputop_draw_table(begin(&canvas, INDENT, (int)rows + 1), table, NULL);
	end(&canvas, out);
	if (rows < table->row_count)
		gputop_report_paragraph(out, INDENT, "and %zu more", table->row_count - rows);
}
