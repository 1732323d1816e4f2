#include "capture/store/column.h"

#include "capture/digits.h"
#include "capture/store/integer.h"
#include "model/text.h"
#include "util/memory.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool
is_real(const struct gputop_stored_column *column)
{
	return column->type == GPUTOP_COLUMN_FLOAT || column->type == GPUTOP_COLUMN_DOUBLE;
}

const char *
gputop_column_sql_type(const struct gputop_stored_column *column)
{
	return gputop_column_is_integer(column) ? "INTEGER" : is_real(column) ? "REAL" : "TEXT";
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
	return gputop_column_allows_null(column)  ? "NULL"
	       : gputop_column_is_integer(column) ? "0"
						  : "''";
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

	if (gputop_column_is_integer(column)) {
		int64_t value;

		if (gputop_column_get_integer(column, row, &value))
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
unpack_integer(const struct gputop_stored_column *column, sqlite3_value *value, int type, void *row)
{
	if (type == SQLITE_INTEGER)
		return gputop_column_set_integer(column, row, sqlite3_value_int64(value));
	gputop_column_set_absent(column, row);
	return type == SQLITE_NULL && column->optional;
}

static bool
unpack_text(const struct gputop_stored_column *column, sqlite3_value *value, int type, void *field)
{
	const char *text = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;

	if (column->type == GPUTOP_COLUMN_NUMBERS)
		return text && parse_numbers(text, field);
	free(*(char **)field);
	*(char **)field = text ? gputop_strdup(text) : NULL;
	return text || (type == SQLITE_NULL && column->optional);
}

const struct gputop_stored_column *
gputop_row_unpack(const struct gputop_stored_table *table, sqlite3_value **values, size_t count,
		  void *row)
{
	const struct gputop_stored_column *end = table->columns + count;

	for (const struct gputop_stored_column *column = table->columns; column < end;
	     column++, values++) {
		void *field = (char *)row + column->offset;
		int type = sqlite3_value_type(*values);

		if (!(gputop_column_is_integer(column) ? unpack_integer(column, *values, type, row)
		      : is_real(column)                ? unpack_real(column, *values, type, field)
						       : unpack_text(column, *values, type, field)))
			return column;
	}
	return NULL;
}

bool
gputop_table_has_values(const struct gputop_stored_table *table)
{
	for (size_t i = 0; i < table->column_count; i++) {
		if (table->columns[i].type >= GPUTOP_COLUMN_TEXT)
			return true;
	}
	return false;
}

void
gputop_row_clean_text(const struct gputop_stored_table *table, void *row)
{
	for (size_t i = 0; i < table->column_count; i++) {
		char **field = (char **)((char *)row + table->columns[i].offset);

		if (table->columns[i].type == GPUTOP_COLUMN_TEXT && *field) {
			char *raw = *field;

			*field = gputop_text_clean(raw, GPUTOP_MAX_TEXT_BYTES);
			free(raw);
		}
	}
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
