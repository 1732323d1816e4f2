#include "model/format.h"
#include "tui/memory/memory.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

#define MAX_STACK_DEPTH 8U

/* The kinds that have no objects get no row. */
static enum gputop_object_kind
kind_in_row(const struct gputop_process_memory *summary, size_t row)
{
	enum gputop_object_kind kind = 0;

	while (kind < GPUTOP_OBJECT_KIND_COUNT && (!summary->kinds[kind].count || row-- > 0))
		kind++;
	return kind;
}

static size_t
kind_rows(const struct gputop_process_memory *summary)
{
	size_t rows = 0;

	while (kind_in_row(summary, rows) < GPUTOP_OBJECT_KIND_COUNT)
		rows++;
	return rows;
}

static void
amount_cell(struct gputop_memory_amount amount, size_t column, struct gputop_cell *cell)
{
	if (column == 1)
		gputop_cell_count(cell, amount.count);
	else if (amount.bytes > 0)
		gputop_cell_value(cell, (double)amount.bytes, "B");
}

/* The heaps follow the kinds. */
static void
kind_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_process_memory *summary = data;
	enum gputop_object_kind kind = kind_in_row(summary, row);
	const struct gputop_memory_share *heap =
		kind == GPUTOP_OBJECT_KIND_COUNT ? &summary->heaps[row - kind_rows(summary)] : NULL;

	if (column > 0)
		amount_cell(heap ? heap->amount : summary->kinds[kind], column, cell);
	else if (heap)
		gputop_cell_text(cell, "  in %s", heap->description);
	else
		gputop_cell_text(cell, "%ss", gputop_object_noun(kind));
}

struct gputop_table
gputop_memory_kinds_table(const struct gputop_process_memory *summary)
{
	static const struct gputop_column columns[] = {
		{ "Kind", 0 },
		{ "count", 7, true },
		{ "size", 9, true },
	};

	return (struct gputop_table){ columns, GPUTOP_COUNT(columns),
				      kind_rows(summary) + summary->heap_count, kind_cell,
				      summary };
}

static void
largest_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_memory_share *group =
		&((const struct gputop_process_memory *)data)->groups[row];

	if (column == 0)
		gputop_cell_text(cell, "%s", group->description);
	else
		amount_cell(group->amount, column, cell);
}

struct gputop_table
gputop_memory_largest_table(const struct gputop_process_memory *summary)
{
	static const struct gputop_column columns[] = {
		{ "Largest", 0 },
		{ "count", 7, true },
		{ "size", 9, true },
	};

	return (struct gputop_table){
		columns, GPUTOP_COUNT(columns), summary->group_count, largest_cell, summary, true
	};
}

char *
gputop_memory_totals_phrase(const struct gputop_process_memory *summary)
{
	bool has_driver = !isnan(summary->driver_bytes);

	return gputop_format("%s, with a peak of %s%s%s",
			     gputop_format_bytes((double)summary->bytes).text,
			     gputop_format_bytes((double)summary->peak_bytes).text,
			     has_driver ? "; the driver says " : "",
			     has_driver ? gputop_format_bytes(summary->driver_bytes).text : "");
}

const char *
gputop_memory_no_leak_phrase(const struct gputop_process_memory *summary)
{
	return summary->leaked_bytes == GPUTOP_UNKNOWN ? "the run is too short to tell" : "none";
}

char *
gputop_memory_stack_phrase(const struct gputop_memory_finding *finding)
{
	char *phrase = gputop_strdup("");

	for (size_t i = 0; i < finding->stack_depth && i < MAX_STACK_DEPTH; i++) {
		char *longer = gputop_format("%s%s%s", phrase, i ? " < " : "", finding->stack[i]);

		free(phrase);
		phrase = longer;
	}
	return phrase;
}
