/* What importers use to read cells and add frames. */
#include "capture/import/importer.h"

#include "capture/csv.h"
#include "capture/import/number.h"
#include "capture/table.h"
#include "model/frames/display.h"
#include "model/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void
gputop_import_damage(struct gputop_import *import, const char *format, ...)
{
	if (import->damaged)
		return;
	import->damaged = true;
	GPUTOP_FORMAT_ARGUMENTS(import->problem, format);
}

void
gputop_import_refuse(struct gputop_import *import, const char *format, ...)
{
	char reason[1024];

	if (import->failure)
		return;
	GPUTOP_FORMAT_ARGUMENTS(reason, format);

	/* It may quote a cell, cut short in the middle of a character. */
	char *clean = gputop_text_clean(reason, sizeof(reason));
	import->failure = gputop_fail(import->error, -EINVAL, "%s%s", import->source->path, clean);
	free(clean);
	import->damaged = true;
}

static int
find_from(const struct gputop_row *row, const char *name, size_t first)
{
	for (size_t i = first; i < row->count; i++) {
		if (gputop_csv_same_name(row->cells[i], name))
			return (int)i;
	}
	return -1;
}

int
gputop_row_find(const struct gputop_row *row, const char *name)
{
	return find_from(row, name, 0);
}

int
gputop_import_column(struct gputop_import *import, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count && names[i]; i++) {
		int column = gputop_row_find(import->header, names[i]);

		if (column < 0)
			continue;
		if (find_from(import->header, names[i], (size_t)column + 1) >= 0)
			gputop_import_refuse(import,
					     ", line %" PRId64
					     " is ambiguous: two columns are called "
					     "%s. Remove or rename one",
					     import->header->line, names[i]);
		if ((size_t)column >= import->needed_cells)
			import->needed_cells = (size_t)column + 1;
		return column;
	}
	return -1;
}

/* Settles the decimal mark at the first number that shows it. */
static void
learn_mark(struct gputop_import *import, const struct gputop_row *row, int column)
{
	const char *cell = row->cells[column], *mark = strpbrk(cell, ".,");
	double value;

	import->marks[column] = gputop_cell_mark(cell);
	if (!import->marks[column] && mark && gputop_cell_number(cell, *mark, &value))
		gputop_import_refuse(
			import,
			", line %" PRId64 " is ambiguous: in %s, the '%c' of %s could be "
			"a decimal mark or separate thousands. Save it with more "
			"decimals, or without separators",
			row->line, gputop_row_cell(import->header, column), *mark, cell);
}

double
gputop_import_peek(const struct gputop_import *import, const struct gputop_row *row, int column)
{
	char mark = column >= 0 && import->marks[column] == ',' ? ',' : '.';
	double value;

	return gputop_cell_number(gputop_row_cell(row, column), mark, &value) ? value : NAN;
}

double
gputop_import_number(struct gputop_import *import, const struct gputop_row *row, int column,
		     double min, double max)
{
	const char *cell = gputop_row_cell(row, column);

	if (!*cell)
		return NAN;
	if (!import->marks[column])
		learn_mark(import, row, column);

	double value = gputop_import_peek(import, row, column);
	if (value >= min && value <= max)
		return value;
	if (!gputop_cell_is_absent(cell))
		gputop_import_damage(import, "%s is '%.40s', which is %s",
				     gputop_row_cell(import->header, column), cell,
				     isnan(value) ? "not a number" : "out of range");
	return NAN;
}

double
gputop_import_needed(struct gputop_import *import, const struct gputop_row *row, int column,
		     double min, double max)
{
	double value = gputop_import_number(import, row, column, min, max);

	if (isnan(value))
		gputop_import_damage(import, "%s has no value",
				     gputop_row_cell(import->header, column));
	return value;
}

int64_t
gputop_import_whole(double value, double scale)
{
	return isnan(value) ? GPUTOP_UNKNOWN : llround(value * scale);
}

struct gputop_context *
gputop_import_add_context(struct gputop_import *import, int32_t pid, uint32_t number)
{
	struct gputop_session *session = import->session;
	const char *source = gputop_properties_get(&session->run, GPUTOP_RUN_SOURCE, "");

	if (session->context_count >= GPUTOP_MAX_LOG_CONTEXTS) {
		gputop_import_refuse(import, " has more than the limit of %u contexts",
				     GPUTOP_MAX_LOG_CONTEXTS);
		return NULL;
	}

	struct gputop_context *context =
		gputop_session_add_context(session, pid, number, session->end_ns);
	gputop_context_add_set(context, source, source);
	gputop_properties_set(&context->info, GPUTOP_DISPLAY_PROBLEM,
			      "The log does not say when frames were shown.");
	return context;
}

void
gputop_import_add_counter(struct gputop_context *context, const char *name, const char *unit,
			  const char *description)
{
	gputop_context_add_counter(
		context, 0,
		gputop_counter_make(name, unit, description, context->sets[0].source,
				    GPUTOP_AGGREGATE_MEAN, strcmp(unit, "%") == 0 ? 100 : NAN));
}

struct gputop_frame *
gputop_import_add_frame(struct gputop_import *import, struct gputop_stream *stream, int64_t number,
			int64_t end_ns)
{
	struct gputop_frame *frame = end_ns <= GPUTOP_MAX_TIME_NS
					     ? gputop_stream_add_frame(stream, number, end_ns)
					     : NULL;

	if (!frame)
		gputop_import_damage(import, "it is out of order");
	else if (end_ns > import->session->end_ns)
		import->session->end_ns = end_ns;
	return frame;
}

void
gputop_import_set_counters(struct gputop_frame *frame, const double *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!isnan(values[i])) {
			gputop_frame_set_counters(frame, 0, values, (uint32_t)count);
			return;
		}
	}
}
