/* The format is that of https://www.sqlite.org/fileformat2.html, sections 1.6, 2.1 and 2.4. */
#include "capture/store/pages.h"

#include "capture/store/column.h"
#include "capture/store/integer.h"
#include "capture/store/schema.h"
#include "util/memory.h"

#include <endian.h>
#include <string.h>
#include <unistd.h>

enum {
	MAX_DEPTH = 20,
	INTERIOR_PAGE = 2,
	LEAF_PAGE = 10,
	CELL_COUNT_AT = 3,
	LAST_CHILD_AT = 8,
	LEAF_HEADER_BYTES = 8,
	CHILD_BYTES = 4,
	SERIAL_NULL = 0,
	SERIAL_REAL = 7,
	SERIAL_ONE = 9,
	/* A cell that starts at the end of a page is read before it is refused. */
	SLACK_BYTES = 16 + GPUTOP_PAGES_MAX_COLUMNS * 9,
};

struct page {
	/* The cells have odd steps in an interior page, and the children around them even ones. */
	unsigned step, step_count;
	bool is_leaf;
	uint8_t bytes[GPUTOP_PAGE_BYTES + SLACK_BYTES];
};

struct gputop_pages {
	int fd;
	uint32_t root;
	int64_t unread; /* of the file's pages, so that a loop among them ends */
	unsigned depth;
	struct page path[MAX_DEPTH];
};

/* The first `size` bytes as a big-endian number. It touches eight. */
static inline uint64_t
number_at(const uint8_t *bytes, unsigned size)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return be64toh(word) >> (64 - 8 * size);
}

struct gputop_pages *
gputop_pages_new(int fd, int64_t file_bytes, uint32_t root)
{
	struct gputop_pages *pages = gputop_alloc(1, sizeof(*pages));

	pages->fd = fd;
	pages->root = root;
	pages->unread = file_bytes / GPUTOP_PAGE_BYTES;
	return pages;
}

static bool
descend(struct gputop_pages *pages, uint64_t number)
{
	struct page *page = &pages->path[pages->depth];

	if (pages->depth++ == MAX_DEPTH || pages->unread-- == 0 ||
	    pread(pages->fd, page->bytes, GPUTOP_PAGE_BYTES,
		  ((off_t)number - 1) * GPUTOP_PAGE_BYTES) != GPUTOP_PAGE_BYTES)
		return false;

	unsigned cells = (unsigned)number_at(page->bytes + CELL_COUNT_AT, 2);
	page->is_leaf = page->bytes[0] == LEAF_PAGE;
	page->step = 0;
	page->step_count = page->is_leaf ? cells : 2 * cells + 1;
	return (page->is_leaf || page->bytes[0] == INTERIOR_PAGE) && cells < GPUTOP_PAGE_BYTES / 2;
}

static bool
unpack_value(const struct gputop_stored_column *column, unsigned serial, const uint8_t **next,
	     void *row)
{
	static const uint8_t sizes[] = { 0, 1, 2, 3, 4, 6, 8, 8, 0, 0 };

	if (serial >= sizeof(sizes))
		return false;

	int64_t value = serial == SERIAL_ONE;
	if (sizes[serial])
		value = (int64_t)number_at(*next, 8) >> (64 - 8 * sizes[serial]);
	*next += sizes[serial];
	if (!gputop_column_is_integer(column)) {
		double real = serial == SERIAL_NULL ? NAN : (double)value;

		if (serial == SERIAL_REAL)
			memcpy(&real, &value, sizeof(real));
		return gputop_column_set_real(column, row, real);
	}
	if (serial != SERIAL_NULL)
		return serial != SERIAL_REAL && gputop_column_set_integer(column, row, value);
	gputop_column_set_absent(column, row);
	return column->optional;
}

/* It has its size, that of its header, a type for each value, and the values. */
static int
unpack_cell(const uint8_t *cell, const uint8_t *page_end, const struct gputop_stored_table *table,
	    void *row, const struct gputop_stored_column **bad)
{
	const struct gputop_stored_column *columns = table->columns;
	size_t count = table->column_count, size = *cell++;

	if (size & 0x80)
		size = (size & 0x7f) << 7 | *cell++;

	const uint8_t *next = cell + 1 + count;
	for (size_t i = 0; i < count; i++) {
		if (!unpack_value(&columns[i], cell[1 + i], &next, row)) {
			*bad = &columns[i];
			return SQLITE_CORRUPT;
		}
	}
	return *cell == count + 1 && (size_t)(next - cell) == size && next <= page_end
		       ? SQLITE_ROW
		       : SQLITE_CORRUPT;
}

int
gputop_pages_next(struct gputop_pages *pages, const struct gputop_stored_table *table, void *row,
		  const struct gputop_stored_column **bad)
{
	if (!pages->depth && !descend(pages, pages->root))
		return SQLITE_CORRUPT;
	while (pages->depth) {
		struct page *page = &pages->path[pages->depth - 1];
		unsigned step = page->step++;
		unsigned skip = page->is_leaf ? 0 : CHILD_BYTES;
		size_t index = page->is_leaf ? step : step / 2, offset = LAST_CHILD_AT;

		if (step == page->step_count) {
			pages->depth--;
			continue;
		}
		if (page->is_leaf || page->step < page->step_count)
			offset = number_at(page->bytes + LEAF_HEADER_BYTES + skip + 2 * index, 2);
		if (offset >= GPUTOP_PAGE_BYTES)
			return SQLITE_CORRUPT;
		if (page->is_leaf || step % 2)
			return unpack_cell(page->bytes + offset + skip,
					   page->bytes + GPUTOP_PAGE_BYTES, table, row, bad);
		if (!descend(pages, number_at(page->bytes + offset, CHILD_BYTES)))
			return SQLITE_CORRUPT;
	}
	return SQLITE_DONE;
}
