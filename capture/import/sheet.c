#include "capture/import/sheet.h"

#include "util/memory.h"

#include <csv.h>
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHUNK_BYTES 32768
#define MAX_ROW_BYTES (1 << 20)

struct sheet {
	const struct gputop_source *source;
	gputop_row_handler *handler;
	void *data;
	struct gputop_error *error;
	int result;

	int64_t offset;
	iconv_t decoder; /* NULL unless the file declares UTF-16 */
	char raw[CHUNK_BYTES];
	char decoded[CHUNK_BYTES * 2];

	struct gputop_row row;
	const char *cells[GPUTOP_MAX_CELLS];
	char text[MAX_ROW_BYTES];
	size_t text_size;
	bool has_text;
	int64_t line;
	bool after_return;
};

static void
fail(struct sheet *sheet, const char *problem)
{
	if (sheet->result == 0)
		sheet->result = gputop_fail(sheet->error, -EINVAL, "%s, line %" PRId64 ": %s",
					    sheet->source->path, sheet->row.line, problem);
}

static void
add_cell(void *bytes, size_t size, void *data)
{
	struct sheet *sheet = data;
	char *cell = sheet->text + sheet->text_size;

	if (sheet->row.count == GPUTOP_MAX_CELLS || size >= MAX_ROW_BYTES - sheet->text_size) {
		fail(sheet, "the row is over the limit of 8192 cells or 1 MiB");
		return;
	}
	/* A NUL would cut the cell short, and make a damaged number look sound. */
	for (size_t i = 0; i < size; i++) {
		char byte = ((const char *)bytes)[i];

		sheet->line += byte == '\n';
		cell[i] = (char)(byte ? byte : '?');
	}
	sheet->text_size += size + 1;
	while (size && (cell[size - 1] == ' ' || cell[size - 1] == '\t'))
		size--;
	cell[size] = '\0';
	while (*cell == ' ' || *cell == '\t')
		cell++;
	sheet->cells[sheet->row.count++] = cell;
	sheet->has_text |= size > 0;
}

/* libcsv reports both halves of a CRLF, and -1 at the end of the file. */
static void
end_row(int terminator, void *data)
{
	struct sheet *sheet = data;
	bool ends_pair = terminator == '\n' && sheet->after_return && !sheet->row.count;

	sheet->row.unterminated = terminator < 0;
	if (sheet->has_text && sheet->result == 0)
		sheet->result = sheet->handler(&sheet->row, sheet->data, sheet->error);
	sheet->after_return = terminator == '\r';
	sheet->line += !ends_pair;
	sheet->row.line = sheet->line;
	sheet->row.count = sheet->text_size = 0;
	sheet->has_text = false;
}

static void *
grow_cell(void *cell, size_t size)
{
	return size <= GPUTOP_MAX_CELL_BYTES ? realloc(cell, size) : NULL;
}

/* Returns the size of the next piece of the file as UTF-8, or 0 at the end or on failure. */
static size_t
read_text(struct sheet *sheet, const char **text)
{
	ssize_t size = pread(sheet->source->fd, sheet->raw, sizeof(sheet->raw), sheet->offset);
	char *in = sheet->raw, *out = sheet->decoded;
	size_t left = size < 0 ? 0 : (size_t)size, room = sizeof(sheet->decoded);

	if (size < 0)
		fail(sheet, strerror(errno));
	if (!sheet->decoder) {
		sheet->offset += (int64_t)left;
		*text = in;
		return left;
	}
	iconv(sheet->decoder, &in, &left, &out, &room);
	if (left && in == sheet->raw)
		fail(sheet, "the text is not valid UTF-16");
	sheet->offset += in - sheet->raw;
	*text = sheet->decoded;
	return (size_t)(out - sheet->decoded);
}

static void
read_byte_order_mark(struct sheet *sheet)
{
	char mark[sizeof(GPUTOP_UTF8_MARK)] = "";

	if (pread(sheet->source->fd, mark, sizeof(mark) - 1, 0) < 2)
		return;
	if (strcmp(mark, GPUTOP_UTF8_MARK) == 0)
		sheet->offset = sizeof(mark) - 1;
	if (memcmp(mark, "\xff\xfe", 2) != 0 && memcmp(mark, "\xfe\xff", 2) != 0)
		return;
	sheet->decoder = iconv_open("UTF-8", "UTF-16");
	if (sheet->decoder == (iconv_t)-1) {
		sheet->decoder = NULL;
		fail(sheet, "this system cannot decode UTF-16: save the file as UTF-8");
	}
}

int
gputop_sheet_read(const struct gputop_source *source, char delimiter, int64_t max_bytes,
		  gputop_row_handler *handler, void *data, struct gputop_error *error)
{
	struct sheet *sheet = gputop_alloc(1, sizeof(*sheet));
	struct csv_parser parser;
	const char *text;

	sheet->source = source;
	sheet->handler = handler;
	sheet->data = data;
	sheet->error = error;
	sheet->row.cells = sheet->cells;
	sheet->row.line = sheet->line = 1;
	csv_init(&parser, CSV_REPALL_NL);
	csv_set_delim(&parser, (unsigned char)delimiter);
	csv_set_realloc_func(&parser, grow_cell);
	read_byte_order_mark(sheet);

	for (size_t size;
	     sheet->result == 0 && sheet->offset < max_bytes && (size = read_text(sheet, &text));) {
		sheet->row.done = (double)sheet->offset / (double)source->size_bytes;
		if (csv_parse(&parser, text, size, add_cell, end_row, sheet) != size)
			fail(sheet, "a quote is not closed, or a cell is over the limit of 64 KiB");
	}
	csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
	if (sheet->offset >= source->size_bytes && csv_fini(&parser, add_cell, end_row, sheet) != 0)
		fail(sheet, "a quote is not closed");

	int result = sheet->result < 0 ? sheet->result : 0;
	if (sheet->decoder)
		iconv_close(sheet->decoder);
	csv_free(&parser);
	free(sheet);
	return result;
}

size_t
gputop_row_used_cells(const struct gputop_row *row)
{
	size_t count = row->count;

	while (count && !*row->cells[count - 1])
		count--;
	return count;
}

char *
gputop_row_join(const struct gputop_row *row, size_t first, size_t end)
{
	size_t size = 1;

	for (size_t i = first; i < end; i++)
		size += strlen(gputop_row_cell(row, (int)i)) + strlen(", ");

	char *text = gputop_alloc(size, 1), *next = text;
	for (size_t i = first; i < end; i++) {
		const char *cell = gputop_row_cell(row, (int)i);

		if (*cell)
			next = stpcpy(stpcpy(next, next == text ? "" : ", "), cell);
	}
	return text;
}
