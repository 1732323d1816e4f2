/* A row's integer columns. Inline, because packed tables are nothing else. */
#pragma once

#include "capture/table.h"

static const struct {
	int64_t min, max;
	int64_t unknown; /* what NULL stands for in an optional column */
} gputop_integer_types[] = {
	[GPUTOP_COLUMN_I64] = { INT64_MIN, INT64_MAX, GPUTOP_UNKNOWN },
	[GPUTOP_COLUMN_U64] = { INT64_MIN, INT64_MAX, 0 },
	[GPUTOP_COLUMN_I32] = { INT32_MIN, INT32_MAX, 0 },
	[GPUTOP_COLUMN_U32] = { 0, UINT32_MAX, GPUTOP_NONE },
	[GPUTOP_COLUMN_U16] = { 0, UINT16_MAX, 0 },
	[GPUTOP_COLUMN_I8] = { INT8_MIN, INT8_MAX, 0 },
	[GPUTOP_COLUMN_U8] = { 0, UINT8_MAX, 0 },
	[GPUTOP_COLUMN_BOOL] = { 0, 1, 0 },
};

static inline bool
gputop_column_is_integer(const struct gputop_stored_column *column)
{
	return column->type < GPUTOP_COUNT(gputop_integer_types);
}

static inline bool
gputop_column_holds(const struct gputop_stored_column *column, int64_t value)
{
	if (column->min || column->max)
		return value >= column->min && value <= column->max;
	return value >= gputop_integer_types[column->type].min &&
	       value <= gputop_integer_types[column->type].max;
}

/* Returns false if the value is unknown or out of bounds. */
static inline bool
gputop_column_get_integer(const struct gputop_stored_column *column, const void *row,
			  int64_t *value)
{
	const void *field = (const char *)row + column->offset;

	switch (column->type) {
	case GPUTOP_COLUMN_I32:
		*value = *(const int32_t *)field;
		break;
	case GPUTOP_COLUMN_U32:
		*value = *(const uint32_t *)field;
		break;
	case GPUTOP_COLUMN_U16:
		*value = *(const uint16_t *)field;
		break;
	case GPUTOP_COLUMN_I8:
		*value = (int64_t) * (const int8_t *)field;
		break;
	case GPUTOP_COLUMN_U8:
	case GPUTOP_COLUMN_BOOL:
		*value = *(const uint8_t *)field;
		break;
	default:
		*value = *(const int64_t *)field;
	}
	return gputop_column_holds(column, *value) &&
	       !(column->optional && *value == gputop_integer_types[column->type].unknown);
}

/* Returns false if the value is out of bounds. */
static inline bool
gputop_column_set_integer(const struct gputop_stored_column *column, void *row, int64_t value)
{
	enum gputop_column_type type = column->type;
	void *field = (char *)row + column->offset;

	if (type == GPUTOP_COLUMN_I64 || type == GPUTOP_COLUMN_U64)
		*(int64_t *)field = value;
	else if (type == GPUTOP_COLUMN_I32 || type == GPUTOP_COLUMN_U32)
		*(uint32_t *)field = (uint32_t)value;
	else if (type == GPUTOP_COLUMN_U16)
		*(uint16_t *)field = (uint16_t)value;
	else
		*(uint8_t *)field = (uint8_t)value;
	return gputop_column_holds(column, value);
}

/* Unknown in an optional column, and otherwise 0. */
static inline void
gputop_column_set_absent(const struct gputop_stored_column *column, void *row)
{
	gputop_column_set_integer(
		column, row, column->optional ? gputop_integer_types[column->type].unknown : 0);
}
