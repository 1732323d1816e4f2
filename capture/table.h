/*
 * A table of the capture file, described once. The description gives the schema, the SQL for
 * writing and reading, and the checks on each value that is read. A row is a plain struct:
 *
 *	static const struct gputop_stored_column columns[] = {
 *		GPUTOP_COLUMN("time_ns", struct row, item.time_ns, GPUTOP_AS_TIME),
 *		GPUTOP_COLUMN("state", struct row, item.state, GPUTOP_AS_BELOW(STATE_COUNT)),
 *		GPUTOP_COLUMN("name", struct row, name, .optional = true, .since = 2),
 *	};
 *	static const struct gputop_stored_table table = {
 *		GPUTOP_TABLE("things", struct row, columns), .timed = true, .load = load_thing,
 *	};
 */
#pragma once

#include "model/session.h"
#include "util/error.h"

#define GPUTOP_MAX_TEXT_BYTES (1U << 20) /* of one value; longer text is cut when written */
#define GPUTOP_MAX_NUMBERS 32768U        /* in one list */

/* A list of numbers in one column, stored as a JSON array with null for NAN. */
struct gputop_numbers {
	const double *values;
	size_t count;
};

enum gputop_column_type {
	GPUTOP_COLUMN_I64,
	GPUTOP_COLUMN_U64, /* stored with the same bits, so the top half is negative in SQL */
	GPUTOP_COLUMN_I32,
	GPUTOP_COLUMN_U32,
	GPUTOP_COLUMN_U16,
	GPUTOP_COLUMN_I8,
	GPUTOP_COLUMN_U8,
	GPUTOP_COLUMN_BOOL,
	GPUTOP_COLUMN_FLOAT,
	GPUTOP_COLUMN_DOUBLE,
	GPUTOP_COLUMN_TEXT,
	GPUTOP_COLUMN_NUMBERS,
};

struct gputop_stored_column {
	const char *name;
	enum gputop_column_type type;
	size_t offset;
	/*
	 * Allows NULL, for GPUTOP_UNKNOWN in an int64_t, GPUTOP_NONE in a uint32_t, or a null
	 * string. A float or double always allows it, for NAN.
	 */
	bool optional;
	int64_t min, max; /* of an integer, within what its type holds; both 0: all of that */
	/*
	 * The format version that added it; 0: it came with its table. In an older file it reads as
	 * NULL where that is allowed, and otherwise as 0, "" or no numbers.
	 */
	int since;
};

/* Bounds that leave room for arithmetic. */
#define GPUTOP_MAX_TIME_NS (INT64_C(1) << 61)
#define GPUTOP_MAX_AMOUNT (INT64_C(1) << 53)
#define GPUTOP_AS_TIME .min = -GPUTOP_MAX_TIME_NS, .max = GPUTOP_MAX_TIME_NS
#define GPUTOP_AS_AMOUNT .max = GPUTOP_MAX_AMOUNT /* a duration, count or size */
/* An index, or an enum, whose values may then be added only at its end. `count` is at least 2. */
#define GPUTOP_AS_BELOW(count) .max = ((count)-1)

/* clang-format off */
#define GPUTOP_COLUMN_TYPE_OF(member) _Generic((member),                                           \
	int64_t: GPUTOP_COLUMN_I64, uint64_t: GPUTOP_COLUMN_U64, int32_t: GPUTOP_COLUMN_I32,       \
	uint32_t: GPUTOP_COLUMN_U32, uint16_t: GPUTOP_COLUMN_U16, int8_t: GPUTOP_COLUMN_I8,        \
	uint8_t: GPUTOP_COLUMN_U8, bool: GPUTOP_COLUMN_BOOL, float: GPUTOP_COLUMN_FLOAT,           \
	double: GPUTOP_COLUMN_DOUBLE, char *: GPUTOP_COLUMN_TEXT, const char *: GPUTOP_COLUMN_TEXT,\
	struct gputop_numbers: GPUTOP_COLUMN_NUMBERS)
/* clang-format on */

#define GPUTOP_COLUMN(column_name, row_type, member, ...)                                          \
	{                                                                                          \
		.name = (column_name), .type = GPUTOP_COLUMN_TYPE_OF(((row_type *)0)->member),     \
		.offset = offsetof(row_type, member), __VA_ARGS__                                  \
	}

/* What a table's load() works on. */
struct gputop_loading {
	struct gputop_session *session;
	void *state; /* the section's, zeroed at the start of the file */
};

struct gputop_stored_table {
	const char *name;
	size_t row_size;
	const struct gputop_stored_column *columns;
	size_t column_count;
	int since; /* the format version that added it, if not 1. An older file has no rows of it */
	/*
	 * The first `key_columns` identify a row: writing it again replaces it, and rows load in
	 * key order. With none, rows are appended and load in the order written.
	 */
	size_t key_columns;
	/*
	 * The first column is an int64_t time. Tables without one load first, whole, in the order
	 * listed. Then the rows of all timed tables load merged by time, with commits in between.
	 */
	bool timed;
	/*
	 * Stores many rows in one, for a timed table with dozens for each frame: see store/pack.h.
	 * Its columns are all integers, and its key ends with a uint32_t "position" that counts the
	 * rows of a frame from 0, in the order in which they are added.
	 */
	bool packed;
	int64_t max_rows; /* a file with more is refused; 0: a million if not timed, else any */
	/*
	 * Each value is within its column's bounds, and text is valid UTF-8; text and numbers last
	 * only for the call. Checking references between rows is left to this function: return
	 * false for a row that cannot be right, and the file is refused as damaged.
	 * A table that is only written has none, and is not timed.
	 */
	bool (*load)(struct gputop_loading *loading, const void *row);
};

#define GPUTOP_TABLE(table_name, row_type, column_array)                                           \
	.name = (table_name), .row_size = sizeof(row_type), .columns = (column_array),             \
	.column_count = GPUTOP_COUNT(column_array)

/* Of a row of a timed table. */
static inline int64_t
gputop_row_time(const struct gputop_stored_table *table, const void *row)
{
	return *(const int64_t *)((const char *)row + table->columns[0].offset);
}

/* Rows on their way to the disk. */
struct gputop_batch;

/*
 * Copies a row, with its text and numbers, and never waits. An optional integer that is out of
 * bounds is written as NULL; any other bad value leaves the row out, with a warning.
 */
void gputop_batch_add(struct gputop_batch *batch, const struct gputop_stored_table *table,
		      const void *row);
