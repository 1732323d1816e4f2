#include "capture/store/pack.h"

#include "capture/digits.h"
#include "capture/store/integer.h"
#include "util/memory.h"

#include <endian.h>
#include <string.h>

#define MAX_DIGITS 19 /* of an int64_t */

static bool
is_time(const struct gputop_stored_column *column)
{
	return column->min == -GPUTOP_MAX_TIME_NS;
}

/* At the end of an item, if it is 0: it then reads as from a file that is older than it. */
static bool
may_be_left_out(const struct gputop_stored_column *column)
{
	return column->since > 1 && !column->optional;
}

static void
append_keys(sqlite3_str *sql, const struct gputop_stored_table *table, size_t count,
	    const char *format)
{
	for (size_t i = 0; i < count; i++)
		sqlite3_str_appendf(sql, format, table->columns[i].name, table->columns[i].name);
}

static void
append_view(sqlite3_str *sql, const struct gputop_stored_table *table)
{
	size_t keys = table->key_columns;

	sqlite3_str_appendf(sql, "CREATE VIEW %s AS SELECT", table->name);
	append_keys(sql, table, keys - 1, "\n  pack.%s AS %s,");
	sqlite3_str_appendall(sql, "\n  pack.position + item.key AS position");
	for (size_t i = keys; i < table->column_count; i++) {
		const struct gputop_stored_column *column = &table->columns[i];

		sqlite3_str_appendall(sql, ",\n  ");
		if (is_time(column))
			sqlite3_str_appendf(sql, "pack.%s + ", table->columns[0].name);
		sqlite3_str_appendf(sql,
				    may_be_left_out(column)
					    ? "ifnull(json_extract(item.value, '$[%d]'), 0) AS %s"
					    : "json_extract(item.value, '$[%d]') AS %s",
				    (int)(i - keys), column->name);
	}
	sqlite3_str_appendf(sql,
			    "\nFROM %s" GPUTOP_PACK_SUFFIX " AS pack, json_each(pack.items) AS item"
			    " WHERE item.type = 'array';\n",
			    table->name);
}

/* So that a script that trims or corrects a capture can treat the view as a table. */
static void
append_trigger(sqlite3_str *sql, const struct gputop_stored_table *table, bool deletes)
{
	const char *event = deletes ? "delete" : "update";

	sqlite3_str_appendf(sql,
			    "CREATE TRIGGER %s_%s INSTEAD OF %s ON %s BEGIN\n"
			    "  UPDATE %s" GPUTOP_PACK_SUFFIX " SET items = json_replace(items, "
			    "'$[' || (OLD.position - position) || ']', %s",
			    table->name, event, event, table->name, table->name,
			    deletes ? "NULL" : "json_array(");
	for (size_t i = table->key_columns; !deletes && i < table->column_count; i++) {
		sqlite3_str_appendf(sql, "NEW.%s", table->columns[i].name);
		if (is_time(&table->columns[i]))
			sqlite3_str_appendf(sql, " - OLD.%s", table->columns[0].name);
		sqlite3_str_appendall(sql, i + 1 < table->column_count ? ", " : ")");
	}
	sqlite3_str_appendall(sql, ")\n  WHERE ");
	append_keys(sql, table, table->key_columns - 1, "%s = OLD.%s AND ");
	sqlite3_str_appendf(sql, "position = OLD.position / %u * %u;\nEND;\n", GPUTOP_PACK_ITEMS,
			    GPUTOP_PACK_ITEMS);
}

char *
gputop_pack_sql_create(const struct gputop_stored_table *table)
{
	sqlite3_str *sql = sqlite3_str_new(NULL);

	sqlite3_str_appendf(sql, "CREATE TABLE %s" GPUTOP_PACK_SUFFIX " (", table->name);
	append_keys(sql, table, table->key_columns, "\n  %s INTEGER NOT NULL,");
	sqlite3_str_appendall(sql, "\n  items TEXT NOT NULL,\n  PRIMARY KEY (");
	append_keys(sql, table, table->key_columns - 1, "%s, ");
	sqlite3_str_appendall(sql, "position)\n) WITHOUT ROWID;\n");
	append_view(sql, table);
	append_trigger(sql, table, false);
	append_trigger(sql, table, true);
	return sqlite3_str_finish(sql);
}

size_t
gputop_pack_item_bytes(const struct gputop_stored_table *table)
{
	return (table->column_count - table->key_columns + 1) * GPUTOP_DIGITS_SIZE;
}

const struct gputop_stored_column *
gputop_pack_put(const struct gputop_stored_table *table, const void *row, char **to)
{
	char *end = *to, *needed_end = end;

	for (size_t i = table->key_columns; i < table->column_count; i++) {
		const struct gputop_stored_column *column = &table->columns[i];
		int64_t value;

		*end++ = i == table->key_columns ? '[' : ',';
		if (gputop_column_get_integer(column, row, &value)) {
			end = gputop_put_fixed(
				end, is_time(column) ? value - gputop_row_time(table, row) : value,
				0);
		} else if (column->optional) {
			end = stpcpy(end, "null");
		} else {
			*to = stpcpy(*to, "null");
			return column;
		}
		if (value || !may_be_left_out(column))
			needed_end = end;
	}
	*to = stpcpy(needed_end, "]");
	return NULL;
}

/* Reads up to eight digits without a branch for each, and returns how many there are. */
static inline unsigned
parse_word(const char *text, uint64_t *value)
{
	const uint64_t each_byte = UINT64_C(0x0101010101010101);
	uint64_t word;

	memcpy(&word, text, sizeof(word));
	word = le64toh(word) ^ each_byte * '0';

	uint64_t others = ((word + each_byte * (0x80 - 10)) | word) & each_byte * 0x80;
	unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
	if (!count)
		return 0;
	/* Neighbouring digits combine into pairs, then fours, then all eight. */
	word <<= 8 * (8 - count);
	word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
	*value = (word * 10000 + (word >> 32)) & UINT32_MAX;
	return count;
}

/* An hour of a game has 40 million of these, and strtoll() would be half of reading it. */
static inline const char *
parse_integer(const char *text, const char *end, uint64_t *value)
{
	bool negative = *text == '-';
	const char *first = text + negative, *next = first;
	uint64_t size = 0;

	if (end - next >= (ptrdiff_t)sizeof(uint64_t)) {
		unsigned count = parse_word(next, &size);

		next += count;
		if (count < sizeof(uint64_t)) {
			*value = negative ? -size : size;
			return count ? next : NULL;
		}
	}
	for (unsigned digit; (digit = (unsigned)(*next - '0')) <= 9; next++)
		size = size * 10 + digit;
	*value = negative ? -size : size;
	return next == first || next - first > MAX_DIGITS ? NULL : next;
}

/* A column as the inner loop wants it. A list ends with one that has no `column`. */
struct gputop_pack_field {
	const struct gputop_stored_column *column;
	uint64_t time_mask; /* all ones for a time */
	uint64_t min, span;
	size_t wide_offset; /* of a 64-bit member; else 0 */
};

struct gputop_pack_field *
gputop_pack_prepare(const struct gputop_stored_table *table, void *row)
{
	size_t count = table->column_count - table->key_columns;
	struct gputop_pack_field *fields = gputop_alloc(count + 1, sizeof(*fields));

	for (size_t i = 0; i < count; i++) {
		const struct gputop_stored_column *column = &table->columns[table->key_columns + i];
		bool is_bounded = column->min || column->max;
		uint64_t min = (uint64_t)(is_bounded ? column->min
						     : gputop_integer_types[column->type].min);
		uint64_t max = (uint64_t)(is_bounded ? column->max
						     : gputop_integer_types[column->type].max);

		fields[i] = (struct gputop_pack_field){
			column, is_time(column) ? UINT64_MAX : 0, min, max - min,
			column->type == GPUTOP_COLUMN_I64 ? column->offset : 0
		};
		gputop_column_set_absent(column, row);
	}
	return fields;
}

const struct gputop_stored_column *
gputop_pack_get(const struct gputop_pack_field *fields, int64_t time_ns, const char **text,
		const char *text_end, void *row)
{
	const struct gputop_pack_field *field = fields;
	const char *next = *text, *after;
	uint64_t value;

	if (*next != '[')
		return field->column;
	do {
		if ((after = parse_integer(++next, text_end, &value))) {
			value += (uint64_t)time_ns & field->time_mask;
			if (value - field->min > field->span)
				return field->column;
			if (field->wide_offset)
				*(int64_t *)((char *)row + field->wide_offset) = (int64_t)value;
			else
				gputop_column_set_integer(field->column, row, (int64_t)value);
			next = after;
		} else if (field->column->optional && strncmp(next, "null", 4) == 0) {
			next += 4;
		} else {
			return field->column;
		}
	} while ((++field)->column && *next == ',');

	if (field->column && field->column->since <= 1)
		return field->column;
	*text = next + 1;
	return *next == ']' ? NULL : field[-1].column;
}
