/* Delimited text as rows of cells. */
#pragma once

#include "capture/source.h"

#define GPUTOP_MAX_CELL_BYTES 65536
#define GPUTOP_MAX_CELLS 8192 /* in a row */
#define GPUTOP_UTF8_MARK "\xef\xbb\xbf"

struct gputop_row {
	const char *const *cells; /* without the spaces around them */
	size_t count;
	int64_t line;      /* on which it starts, from 1 */
	bool unterminated; /* the file ends in it, with no newline */
	double done;       /* how much of the file has been read, from 0 to 1 */
};

/* Returns 0 to go on, a negative errno to fail, and anything else to stop. */
typedef int gputop_row_handler(const struct gputop_row *row, void *data,
			       struct gputop_error *error);

/* Hands over each row that is not blank, in about the first `max_bytes` of the file. */
int gputop_sheet_read(const struct gputop_source *source, char delimiter, int64_t max_bytes,
		      gputop_row_handler *handler, void *data, struct gputop_error *error);

/* Returns "" for a cell that the row lacks, as for column -1. */
static inline const char *
gputop_row_cell(const struct gputop_row *row, int column)
{
	return column >= 0 && (size_t)column < row->count ? row->cells[column] : "";
}

/* Up to the last that is not empty. */
size_t gputop_row_used_cells(const struct gputop_row *row);

/* Returns the text that unquoted commas cut into cells `first` up to `end`, to be freed. */
char *gputop_row_join(const struct gputop_row *row, size_t first, size_t end);
