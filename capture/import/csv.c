/* What `export --format csv` wrote. Only frame_ms is needed, with one of frame and time_s. */
#include "capture/csv.h"

#include "capture/import/importer.h"
#include "capture/import/number.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SECONDS 1e9
#define MAX_EXACT 9e15 /* the whole numbers that a double holds */

struct context_key {
	int64_t pid, number;
};

struct csv {
	int columns[GPUTOP_CSV_COLUMN_COUNT];
	int *counter_columns;
	size_t counter_count;
	double *values;
	struct gputop_index contexts; /* numbered as the session's are */
};

static const struct gputop_row *
find_header(const struct gputop_row *rows, size_t index)
{
	const struct gputop_row *row = &rows[index];
	bool has_place = gputop_row_find(row, gputop_csv_names[GPUTOP_CSV_FRAME]) >= 0 ||
			 gputop_row_find(row, gputop_csv_names[GPUTOP_CSV_TIME]) >= 0;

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

	for (size_t i = 0; i < GPUTOP_CSV_COLUMN_COUNT; i++) {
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

	for (size_t i = 0; i < GPUTOP_CSV_COLUMN_COUNT; i++)
		csv->columns[i] = gputop_import_column(import, &gputop_csv_names[i], 1);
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
describe_context(struct gputop_import *import, const struct gputop_row *row,
		 struct gputop_context *context)
{
	const struct csv *csv = import->state;
	const char *api = gputop_row_cell(row, csv->columns[GPUTOP_CSV_API]);
	const char *renderer = gputop_row_cell(row, csv->columns[GPUTOP_CSV_RENDERER]);
	size_t prefix_size = strlen(GPUTOP_CSV_COUNTER_PREFIX);

	if (*api)
		gputop_context_set_info(context, GPUTOP_INFO_API, unguarded(api));
	if (*renderer)
		gputop_context_set_info(context, GPUTOP_INFO_RENDERER, unguarded(renderer));
	for (size_t i = 0; i < csv->counter_count; i++) {
		const char *name = unguarded(import->header->cells[csv->counter_columns[i]]);

		if (strncmp(name, GPUTOP_CSV_COUNTER_PREFIX, prefix_size) == 0)
			name += prefix_size;
		gputop_import_add_counter(context, name, "", "");
	}
}

/* Returns `fallback` for an empty cell. */
static int64_t
read_whole(struct gputop_import *import, const struct gputop_row *row, int field, double min,
	   double max, int64_t fallback)
{
	const struct csv *csv = import->state;
	double value = gputop_import_number(import, row, csv->columns[field], min, max);

	return isnan(value) ? fallback : llround(value);
}

/* A drawable is exact as gputop wrote it, whatever a double makes of it. */
static uint64_t
read_drawable(struct gputop_import *import, const struct gputop_row *row)
{
	const struct csv *csv = import->state;
	char *end;
	int64_t exact = strtoll(gputop_row_cell(row, csv->columns[GPUTOP_CSV_DRAWABLE]), &end, 10);

	return *end ? read_whole(import, row, GPUTOP_CSV_DRAWABLE, -9e18, 9e18, 0) : exact;
}

/* Returns NULL if the row is damaged. */
static struct gputop_stream *
find_stream(struct gputop_import *import, const struct gputop_row *row)
{
	const struct gputop_session *session = import->session;
	struct csv *csv = import->state;
	struct context_key key = { read_whole(import, row, GPUTOP_CSV_PID, 0, INT32_MAX, 0),
				   read_whole(import, row, GPUTOP_CSV_CONTEXT, 0, UINT32_MAX, 1) };
	uint64_t drawable = read_drawable(import, row);

	if (import->damaged)
		return NULL;

	uint32_t index = gputop_index_add(&csv->contexts, &key, sizeof(key));
	if (index == session->context_count) {
		struct gputop_context *context = gputop_import_add_context(
			import, (int32_t)key.pid, (uint32_t)key.number,
			unguarded(gputop_row_cell(row, csv->columns[GPUTOP_CSV_COMMAND])));

		if (!context)
			return NULL;
		describe_context(import, row, context);
	}

	struct gputop_stream *stream = gputop_context_stream(session->contexts[index], drawable);
	if (!stream)
		gputop_import_refuse(import,
				     " has a context with more than the limit of %u drawables",
				     GPUTOP_MAX_STREAMS);
	return stream;
}

static int64_t
read_ns(struct gputop_import *import, const struct gputop_row *row, int field)
{
	const struct csv *csv = import->state;

	return gputop_import_whole(
		gputop_import_number(import, row, csv->columns[field], 0, GPUTOP_MAX_LOG_MS), 1e6);
}

/* Leaves the number and the time unknown where the file has no column for them. */
static struct gputop_frame
read_frame(struct gputop_import *import, const struct gputop_row *row)
{
	const int *columns = ((const struct csv *)import->state)->columns;
	struct gputop_frame frame = { .number = GPUTOP_UNKNOWN, .end_ns = GPUTOP_UNKNOWN };

	if (columns[GPUTOP_CSV_FRAME] >= 0)
		frame.number = gputop_import_whole(
			gputop_import_needed(import, row, columns[GPUTOP_CSV_FRAME], 1, MAX_EXACT),
			1);
	if (columns[GPUTOP_CSV_TIME] >= 0)
		frame.end_ns = gputop_import_whole(gputop_import_needed(import, row,
									columns[GPUTOP_CSV_TIME],
									-MAX_SECONDS, MAX_SECONDS),
						   1e9);
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		*(int64_t *)((char *)&frame + gputop_metrics[i].offset) =
			*gputop_metrics[i].unit ? read_ns(import, row, GPUTOP_CSV_METRICS + i)
						: read_whole(import, row, GPUTOP_CSV_METRICS + i, 0,
							     UINT32_MAX, GPUTOP_UNKNOWN);
	frame.gpu_begin_ns =
		gputop_import_whole(gputop_import_number(import, row, columns[GPUTOP_CSV_GPU_BEGIN],
							 -MAX_SECONDS, MAX_SECONDS),
				    1e9);
	frame.width = (uint16_t)read_whole(import, row, GPUTOP_CSV_WIDTH, 0, UINT16_MAX, 0);
	frame.height = (uint16_t)read_whole(import, row, GPUTOP_CSV_HEIGHT, 0, UINT16_MAX, 0);
	frame.swap_interval = (int8_t)read_whole(import, row, GPUTOP_CSV_SWAP_INTERVAL, -INT8_MAX,
						 INT8_MAX, GPUTOP_SWAP_INTERVAL_UNKNOWN);
	frame.experiments = (uint8_t)read_whole(import, row, GPUTOP_CSV_EXPERIMENTS, 0,
						GPUTOP_EXPERIMENT_COMBINATIONS - 1, 0);
	frame.tid = (uint32_t)read_whole(import, row, GPUTOP_CSV_TID, 0, UINT32_MAX, 0);
	frame.process_cores =
		(float)gputop_import_number(import, row, columns[GPUTOP_CSV_PROCESS_CORES], 0, 1e6);
	frame.busiest_thread_cores =
		(float)gputop_import_number(import, row, columns[GPUTOP_CSV_THREAD_CORES], 0, 1e6);
	return frame;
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
	struct gputop_frame values = read_frame(import, row);
	int64_t calls_ns[GPUTOP_CALL_CLASS_COUNT];

	for (int i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++)
		calls_ns[i] = read_ns(import, row, GPUTOP_CSV_CALLS + i);
	for (size_t i = 0; i < csv->counter_count; i++)
		csv->values[i] = gputop_import_number(import, row, csv->counter_columns[i],
						      -INFINITY, INFINITY);

	struct gputop_stream *stream = find_stream(import, row);
	if (!stream)
		return;
	place_frame(&values, stream);

	struct gputop_frame *frame =
		gputop_import_add_frame(import, stream, values.number, values.end_ns);
	if (!frame)
		return;
	*frame = values;
	add_calls(frame, stream->context, calls_ns);
	gputop_import_set_counters(frame, csv->values, csv->counter_count);
}

static void
release(void *state)
{
	struct csv *csv = state;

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
