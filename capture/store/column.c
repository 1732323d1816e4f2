#include "capture/store/column.h"

#include "capture/digits.h"
#include "model/text.h"
#include "util/memory.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
	int64_t min, max;
	int64_t unknown; /* what NULL stands for in an optional column */
} integers[] = {
	[GPUTOP_COLUMN_I64] = { INT64_MIN, INT64_MAX, GPUTOP_UNKNOWN },
	[GPUTOP_COLUMN_U64] = { INT64_MIN, INT64_MAX, 0 },
	[GPUTOP_COLUMN_I32] = { INT32_MIN, INT32_MAX, 0 },
	[GPUTOP_COLUMN_U32] = { 0, UINT32_MAX, GPUTOP_NONE },
	[GPUTOP_COLUMN_U16] = { 0, UINT16_MAX, 0 },
	[GPUTOP_COLUMN_I8] = { INT8_MIN, INT8_MAX, 0 },
	[GPUTOP_COLUMN_U8] = { 0, UINT8_MAX, 0 },
	[GPUTOP_COLUMN_BOOL] = { 0, 1, 0 },
};

static bool
is_integer(const struct gputop_stored_column *column)
{
	return column->type < GPUTOP_COUNT(integers);
}

static bool
is_real(const struct gputop_stored_column *column)
{
	return column->type == GPUTOP_COLUMN_FLOAT || column->type == GPUTOP_COLUMN_DOUBLE;
}

const char *
gputop_column_sql_type(const struct gputop_stored_column *column)
{
	return is_integer(column) ? "INTEGER" : is_real(column) ? "REAL" : "TEXT";
}

bool
gputop_column_allows_null(const struct gputop_stored_column *column)
{
	return column->optional || is_real(column);
}

const char *
gputop_column_sql_absent(const struct gputop_stored_column *column)
{
	if (column->type == GPUTOP_COLUMN_NUMBERS)
		return "'[]'";
	return gputop_column_allows_null(column) ? "NULL" : is_integer(column) ? "0" : "''";
}

static bool
in_bounds(const struct gputop_stored_column *column, int64_t value)
{
	if (value < integers[column->type].min || value > integers[column->type].max)
		return false;
	return (!column->min && !column->max) || (value >= column->min && value <= column->max);
}

static int64_t
get_integer(enum gputop_column_type type, const void *field)
{
	switch (type) {
	case GPUTOP_COLUMN_I32:
		return *(const int32_t *)field;
	case GPUTOP_COLUMN_U32:
		return *(const uint32_t *)field;
	case GPUTOP_COLUMN_U16:
		return *(const uint16_t *)field;
	case GPUTOP_COLUMN_I8:
		return *(const int8_t *)field;
	case GPUTOP_COLUMN_U8:
	case GPUTOP_COLUMN_BOOL:
		return *(const uint8_t *)field;
	default:
		return *(const int64_t *)field;
	}
}

static void
set_integer(enum gputop_column_type type, void *field, int64_t value)
{
	if (type == GPUTOP_COLUMN_I64 || type == GPUTOP_COLUMN_U64)
		*(int64_t *)field = value;
	else if (type == GPUTOP_COLUMN_I32 || type == GPUTOP_COLUMN_U32)
		*(uint32_t *)field = (uint32_t)value;
	else if (type == GPUTOP_COLUMN_U16)
		*(uint16_t *)field = (uint16_t)value;
	else
		*(uint8_t *)field = (uint8_t)value;
}

/* Returns a JSON array, to be freed. */
static char *
format_numbers(const struct gputop_numbers *numbers)
{
	char *text = gputop_realloc(NULL, numbers->count + 1, GPUTOP_DIGITS_SIZE + 1);
	char *end = stpcpy(text, "[");

	for (size_t i = 0; i < numbers->count; i++) {
		double value = numbers->values[i];

		if (i)
			*end++ = ',';
		end = isfinite(value) ? gputop_put_double(end, value) : stpcpy(end, "null");
	}
	memcpy(end, "]", 2);
	return text;
}

/* These lists are most of a capture with counters, and a JSON parser allocates for each item. */
static bool
parse_numbers(const char *text, struct gputop_numbers *numbers)
{
	size_t room = 1;

	for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
		room++;
	if (*text != '[' || room > GPUTOP_MAX_NUMBERS)
		return false;

	double *values = gputop_realloc((void *)numbers->values, room, sizeof(*values));
	*numbers = (struct gputop_numbers){ values, 0 };
	if (strcmp(text, "[]") == 0)
		return true;
	do {
		char *end = (char *)++text;
		double value = NAN;

		if (strncmp(text, "null", 4) == 0)
			end += 4;
		else if (value = strtod(text, &end), end == text || !isfinite(value))
			return false;
		values[numbers->count++] = value;
		text = end;
	} while (*text == ',');
	return strcmp(text, "]") == 0;
}

bool
gputop_column_bind(const struct gputop_stored_column *column, const void *row,
		   sqlite3_stmt *statement, int parameter)
{
	const void *field = (const char *)row + column->offset;

	if (is_integer(column)) {
		int64_t value = get_integer(column->type, field);

		if (in_bounds(column, value) &&
		    !(column->optional && value == integers[column->type].unknown))
			return sqlite3_bind_int64(statement, parameter, value) == SQLITE_OK;
	} else if (is_real(column)) {
		double value = column->type == GPUTOP_COLUMN_FLOAT ? *(const float *)field
								   : *(const double *)field;
		if (isfinite(value))
			return sqlite3_bind_double(statement, parameter, value) == SQLITE_OK;
	} else if (column->type == GPUTOP_COLUMN_NUMBERS) {
		return ((const struct gputop_numbers *)field)->count <= GPUTOP_MAX_NUMBERS &&
		       sqlite3_bind_text(statement, parameter, format_numbers(field), -1, free) ==
			       SQLITE_OK;
	} else if (*(const char *const *)field) {
		return sqlite3_bind_text(statement, parameter, *(const char *const *)field, -1,
					 SQLITE_STATIC) == SQLITE_OK;
	}
	sqlite3_bind_null(statement, parameter);
	return gputop_column_allows_null(column);
}

static bool
unpack_real(const struct gputop_stored_column *column, sqlite3_value *value, int type, void *field)
{
	double real = type == SQLITE_NULL ? NAN : sqlite3_value_double(value);
	bool single = column->type == GPUTOP_COLUMN_FLOAT;

	if (type == SQLITE_TEXT || type == SQLITE_BLOB || fabs(real) > (single ? FLT_MAX : DBL_MAX))
		return false;
	if (single)
		*(float *)field = (float)real;
	else
		*(double *)field = real;
	return true;
}

static bool
unpack_integer(const struct gputop_stored_column *column, sqlite3_value *value, int type,
	       void *field)
{
	if (type != SQLITE_INTEGER) {
		set_integer(column->type, field, integers[column->type].unknown);
		return type == SQLITE_NULL && column->optional;
	}

	int64_t integer = sqlite3_value_int64(value);
	if (!in_bounds(column, integer))
		return false;
	set_integer(column->type, field, integer);
	return true;
}

static bool
unpack_text(const struct gputop_stored_column *column, sqlite3_value *value, int type, void *field)
{
	const char *text = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;

	if (column->type == GPUTOP_COLUMN_NUMBERS)
		return text && parse_numbers(text, field);
	free(*(char **)field);
	*(char **)field = text ? gputop_text_clean(text, GPUTOP_MAX_TEXT_BYTES) : NULL;
	return text || (type == SQLITE_NULL && column->optional);
}

const struct gputop_stored_column *
gputop_row_unpack(const struct gputop_stored_table *table, sqlite3_value **values, void *row)
{
	const struct gputop_stored_column *end = table->columns + table->column_count;

	for (const struct gputop_stored_column *column = table->columns; column < end;
	     column++, values++) {
		void *field = (char *)row + column->offset;
		int type = sqlite3_value_type(*values);

		if (!(is_integer(column) ? unpack_integer(column, *values, type, field)
		      : is_real(column)  ? unpack_real(column, *values, type, field)
					 : unpack_text(column, *values, type, field)))
			return column;
	}
	return NULL;
}

size_t
gputop_row_copy_values(const struct gputop_stored_table *table, void *row)
{
	size_t size = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		void *field = (char *)row + table->columns[i].offset;

		if (table->columns[i].type == GPUTOP_COLUMN_TEXT && *(char **)field) {
			*(char **)field = gputop_text_clean(*(char **)field, GPUTOP_MAX_TEXT_BYTES);
			size += strlen(*(char **)field);
		} else if (table->columns[i].type == GPUTOP_COLUMN_NUMBERS) {
			struct gputop_numbers *numbers = field;
			size_t bytes = numbers->count * sizeof(double);

			numbers->values = bytes ? memcpy(gputop_realloc(NULL, bytes, 1),
							 numbers->values, bytes)
						: NULL;
			size += bytes;
		}
	}
	return size;
}

void
gputop_row_free_values(const struct gputop_stored_table *table, void *row)
{
	for (size_t i = 0; i < table->column_count; i++) {
		void *field = (char *)row + table->columns[i].offset;

		if (table->columns[i].type == GPUTOP_COLUMN_TEXT)
			free(*(char **)field);
		else if (table->columns[i].type == GPUTOP_COLUMN_NUMBERS)
			free((void *)((struct gputop_numbers *)field)->values);
	}
}
