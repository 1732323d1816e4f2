/* What `export --format csv` wrote. Only frame_ms is needed, with one of frame and time_s. */
#include "capture/csv.h"

#include "capture/import/importer.h"
#include "capture/import/number.h"
#include "capture/store/integer.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SECONDS 1e9
#define MAX_CORES 1e6
#define MAX_EXACT 9e15 /* the whole numbers that a double holds */

struct context_key {
	int64_t pid, number;
};

/* What a row says. The frame's number and time are unknown where the file has no column for them.
 */
struct values {
	struct context_key key;
	uint64_t drawable;
	const char *info[GPUTOP_INFO_COUNT];
	struct gputop_frame frame;
	int64_t calls_ns[GPUTOP_CALL_CLASS_COUNT];
};

struct csv {
	struct gputop_csv_columns fixed;
	int *columns; /* of each of those in the file, or -1 */
	int *counter_columns;
	size_t counter_count;
	double *values;
	struct gputop_index contexts; /* numbered as the session's are */
};

static const struct gputop_row *
find_header(const struct gputop_row *rows, size_t index)
{
	const struct gputop_row *row = &rows[index];
	bool has_place = gputop_row_find(row, GPUTOP_CSV_FRAME_NAME) >= 0 ||
			 gputop_row_find(row, GPUTOP_CSV_END_NAME) >= 0;

	return has_place && gputop_row_find(row, gputop_metrics[GPUTOP_METRIC_FRAME].key) >= 0
		       ? row
		       : NULL;
}

/* Any other named column is a counter, unless it mostly holds words: somebody's notes. */
static bool
is_counter(const struct gputop_import *import, int column)
{
	const struct csv *csv = import->state;
	int64_t balance = 0;

	for (size_t i = 0; i < csv->fixed.count; i++) {
		if (csv->columns[i] == column)
			return false;
	}
	for (size_t i = import->first_data; i < import->row_count; i++) {
		if (!gputop_cell_is_absent(gputop_row_cell(&import->rows[i], column)))
			balance += isnan(gputop_import_peek(import, &import->rows[i], column)) ? -1
											       : 1;
	}
	return *import->header->cells[column] && balance >= 0;
}

static void
open_log(struct gputop_import *import)
{
	struct csv *csv = import->state;

	csv->fixed = gputop_csv_list_columns();
	csv->columns = gputop_alloc(csv->fixed.count, sizeof(*csv->columns));
	for (size_t i = 0; i < csv->fixed.count; i++)
		csv->columns[i] = gputop_import_column(
			import, &(const char *){ csv->fixed.items[i].name }, 1);
	for (int i = 0; i < (int)import->header->count; i++) {
		if (is_counter(import, i))
			*GPUTOP_APPEND(csv->counter_columns, csv->counter_count) = i;
	}
	csv->values = gputop_alloc(csv->counter_count, sizeof(*csv->values));
}

static const char *
unguarded(const char *text)
{
	return text + (*text == '\'' && gputop_csv_needs_guard(text));
}

static void
describe_context(struct gputop_import *import, const struct values *values,
		 struct gputop_context *context)
{
	const struct csv *csv = import->state;
	size_t prefix_size = strlen(GPUTOP_CSV_COUNTER_PREFIX);

	for (int i = 0; i < GPUTOP_INFO_COUNT; i++) {
		if (values->info[i] && *values->info[i])
			gputop_context_set_info(context, i, values->info[i]);
	}
	for (size_t i = 0; i < csv->counter_count; i++) {
		const char *name = unguarded(import->header->cells[csv->counter_columns[i]]);

		if (strncmp(name, GPUTOP_CSV_COUNTER_PREFIX, prefix_size) == 0)
			name += prefix_size;
		gputop_import_add_counter(context, name, "", "");
	}
}

/* Returns NULL past a limit. */
static struct gputop_stream *
find_stream(struct gputop_import *import, const struct values *values)
{
	const struct gputop_session *session = import->session;
	struct csv *csv = import->state;
	uint32_t index = gputop_index_add(&csv->contexts, &values->key, sizeof(values->key));

	if (index == session->context_count) {
		struct gputop_context *context = gputop_import_add_context(
			import, (int32_t)values->key.pid, (uint32_t)values->key.number);

		if (!context)
			return NULL;
		describe_context(import, values, context);
	}

	struct gputop_stream *stream =
		gputop_context_stream(session->contexts[index], values->drawable);
	if (!stream)
		gputop_import_refuse(import,
				     " has a context with more than the limit of %u drawables",
				     GPUTOP_MAX_STREAMS);
	return stream;
}

struct cell {
	struct gputop_import *import;
	const struct gputop_row *row;
	int column;
};

/* Returns `fallback` for an empty cell. */
static int64_t
read_whole(struct cell cell, double min, double max, double scale, int64_t fallback)
{
	double value = gputop_import_number(cell.import, cell.row, cell.column, min, max);

	return isnan(value) ? fallback : llround(value * scale);
}

static int64_t
read_needed(struct cell cell, double min, double max, double scale)
{
	return gputop_import_whole(
		gputop_import_needed(cell.import, cell.row, cell.column, min, max), scale);
}

/* A drawable is exact as gputop wrote it, whatever a double makes of it. */
static uint64_t
read_drawable(struct cell cell)
{
	char *end;
	int64_t exact = strtoll(gputop_row_cell(cell.row, cell.column), &end, 10);

	return *end ? read_whole(cell, -9e18, 9e18, 1, 0) : exact;
}

static void
read_member(struct cell cell, const struct gputop_stored_column *member, struct gputop_frame *frame)
{
	bool is_float = member->type == GPUTOP_COLUMN_FLOAT;
	double value = gputop_import_number(cell.import, cell.row, cell.column, (double)member->min,
					    is_float ? MAX_CORES : (double)member->max);

	if (is_float)
		*(float *)((char *)frame + member->offset) = (float)value;
	else if (!isnan(value))
		gputop_column_set_integer(member, frame, llround(value));
}

static void
read_cell(struct cell cell, const struct gputop_csv_column *column, struct values *values)
{
	struct gputop_frame *frame = &values->frame;

	switch (column->kind) {
	case GPUTOP_CSV_PID:
		values->key.pid = read_whole(cell, 0, INT32_MAX, 1, 0);
		break;
	case GPUTOP_CSV_CONTEXT:
		values->key.number = read_whole(cell, 0, UINT32_MAX, 1, 1);
		break;
	case GPUTOP_CSV_DRAWABLE:
		values->drawable = read_drawable(cell);
		break;
	case GPUTOP_CSV_FRAME:
		frame->number = read_needed(cell, 1, MAX_EXACT, 1);
		break;
	case GPUTOP_CSV_END:
		frame->end_ns = read_needed(cell, -MAX_SECONDS, MAX_SECONDS, 1e9);
		break;
	case GPUTOP_CSV_GPU_BEGIN:
		frame->gpu_begin_ns =
			read_whole(cell, -MAX_SECONDS, MAX_SECONDS, 1e9, GPUTOP_UNKNOWN);
		break;
	case GPUTOP_CSV_FIGURE:
		*gputop_frame_figure(frame, column->which) =
			read_whole(cell, 0,
				   gputop_metrics[column->which].kind == GPUTOP_FIGURE_COUNT
					   ? UINT32_MAX
					   : GPUTOP_MAX_LOG_MS,
				   gputop_metrics[column->which].per_unit, GPUTOP_UNKNOWN);
		break;
	case GPUTOP_CSV_CALLS:
		values->calls_ns[column->which] = read_whole(cell, 0, GPUTOP_MAX_LOG_MS, 1e6, 0);
		break;
	case GPUTOP_CSV_INFO:
		values->info[column->which] = unguarded(gputop_row_cell(cell.row, cell.column));
		break;
	default:
		read_member(cell, &column->member, frame);
	}
}

/* The file has each class's time, but not the functions in it. */
static void
add_calls(struct gputop_frame *frame, struct gputop_context *context, const int64_t *calls_ns)
{
	for (int i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++) {
		if (calls_ns[i] <= 0)
			continue;

		char *name = gputop_format("%s calls", gputop_call_class_names[i]);
		*gputop_frame_add_call(frame) = (struct gputop_frame_call){
			.name = gputop_context_add_name(context, name),
			.call_class = i,
			.count = GPUTOP_UNKNOWN,
			.total_ns = calls_ns[i],
			.bytes = GPUTOP_UNKNOWN,
			.longest_begin_ns = GPUTOP_UNKNOWN,
			.longest_ns = GPUTOP_UNKNOWN,
		};
		free(name);
	}
}

/* Fills in what the row does not say about its place from the frame before it. */
static void
place_frame(struct gputop_frame *frame, struct gputop_stream *stream)
{
	size_t count = stream->frames.count;
	const struct gputop_frame *last = count ? gputop_stream_frame(stream, count - 1) : NULL;

	if (frame->number == GPUTOP_UNKNOWN)
		frame->number = last ? last->number + 1 : 1;
	if (frame->end_ns == GPUTOP_UNKNOWN)
		frame->end_ns = gputop_add_known(last ? last->end_ns : 0, frame->frame_ns);
	/* An export of a range starts late, and has lost nothing. */
	if (!last)
		stream->first_number = frame->number;
}

static void
add_row(struct gputop_import *import, const struct gputop_row *row)
{
	const struct csv *csv = import->state;
	struct values values = { .key.number = 1 };

	gputop_frame_clear(&values.frame);
	values.frame.number = values.frame.end_ns = GPUTOP_UNKNOWN;
	for (size_t i = 0; i < csv->fixed.count; i++) {
		if (csv->columns[i] >= 0)
			read_cell((struct cell){ import, row, csv->columns[i] },
				  &csv->fixed.items[i], &values);
	}
	for (size_t i = 0; i < csv->counter_count; i++)
		csv->values[i] = gputop_import_number(import, row, csv->counter_columns[i],
						      -INFINITY, INFINITY);

	struct gputop_stream *stream = import->damaged ? NULL : find_stream(import, &values);
	if (!stream)
		return;
	place_frame(&values.frame, stream);

	struct gputop_frame *frame =
		gputop_import_add_frame(import, stream, values.frame.number, values.frame.end_ns);
	if (!frame)
		return;
	*frame = values.frame;
	add_calls(frame, stream->context, values.calls_ns);
	gputop_import_set_counters(frame, csv->values, csv->counter_count);
}

static void
release(void *state)
{
	struct csv *csv = state;

	free(csv->fixed.items);
	free(csv->columns);
	free(csv->counter_columns);
	free(csv->values);
	gputop_index_free(&csv->contexts);
}

const struct gputop_importer gputop_csv_importer = {
	.name = "gputop CSV",
	.allows_short_rows = true,
	.state_size = sizeof(struct csv),
	.find_header = find_header,
	.open = open_log,
	.add_row = add_row,
	.release = release,
};
