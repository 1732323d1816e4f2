/*
 * A packed table is stored as NAME_packed, whose rows have the key of their first item and a JSON
 * array of up to GPUTOP_PACK_ITEMS items. An item is an array of its other columns, with times
 * counted from the key's; or null if it was deleted. A view called NAME unpacks it for SQL.
 */
#pragma once

#include "capture/table.h"

#include <sqlite3.h>

/* SQLite gives a row of over a quarter of a page an overflow page, which it leaves mostly empty. */
#define GPUTOP_PACK_ITEMS 20U
#define GPUTOP_PACK_SUFFIX "_packed"

/* Returns the SQL that creates the table, its view and the view's triggers, for sqlite3_free(). */
char *gputop_pack_sql_create(const struct gputop_stored_table *table);

/* The last column of a row's key. */
static inline uint32_t *
gputop_pack_position(const struct gputop_stored_table *table, const void *row)
{
	return (uint32_t *)((char *)row + table->columns[table->key_columns - 1].offset);
}

/* The most that gputop_pack_put() writes. */
size_t gputop_pack_item_bytes(const struct gputop_stored_table *table);

/* Writes a row's item at `*to` and moves on. Returns a column that made the item null, or NULL. */
const struct gputop_stored_column *gputop_pack_put(const struct gputop_stored_table *table,
						   const void *row, char **to);

/*
 * Returns what gputop_pack_get() needs to know of a table, to be freed. Also gives all but the key
 * of `row` the values that stand for a null or absent one.
 */
struct gputop_pack_field *gputop_pack_prepare(const struct gputop_stored_table *table, void *row);

/*
 * Reads the item at `*text` into a copy of that row, with its key, and moves on. Returns the first
 * column whose value is malformed or out of bounds, or NULL.
 */
const struct gputop_stored_column *gputop_pack_get(const struct gputop_pack_field *fields,
						   int64_t time_ns, const char **text,
						   const char *text_end, void *row);
