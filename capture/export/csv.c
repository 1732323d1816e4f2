/* A row for each frame. */
#include "capture/csv.h"

#include "capture/digits.h"
#include "capture/export.h"
#include "capture/store/integer.h"
#include "model/text.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

struct csv {
	struct gputop_csv_columns fixed;
	struct gputop_index counters; /* their names, in the order of their columns */
	double *values;               /* one for each */
	/* What the last row's context needs. */
	const struct gputop_context *context;
	char *texts[GPUTOP_INFO_COUNT]; /* as cells */
	char *line;
	uint32_t *columns; /* by counter */
};

/* libcsv is optional, and quotes every field. */
static void
print_text(const char *text, FILE *out)
{
	char *printable = gputop_text_printable(text);
	bool quoted = strpbrk(printable, "\",;") || *printable == ' ';

	fprintf(out, "%s%s", quoted ? "\"" : "", gputop_csv_needs_guard(printable) ? "'" : "");
	for (const char *next = printable; *next; next++) {
		/* A spreadsheet that splits at semicolons ignores quotes that start mid-field. */
		bool after_separator = next > printable && next[-1] == ';' && *next != '\'';

		if (after_separator && gputop_csv_needs_guard(next + strspn(next, "\"")))
			fputc('\'', out);
		if (*next == '"')
			fputc('"', out);
		fputc(*next, out);
	}
	fputs(quoted ? "\"" : "", out);
	free(printable);
}

static void
print_counter_name(const struct csv *csv, const char *name, FILE *out)
{
	bool taken = false;

	for (size_t i = 0; i < csv->fixed.count; i++)
		taken |= gputop_csv_same_name(name, csv->fixed.items[i].name);

	char *text = gputop_format("%s%s", taken ? GPUTOP_CSV_COUNTER_PREFIX : "", name);
	fputc(',', out);
	print_text(text, out);
	free(text);
}

static void
begin(struct gputop_export *export)
{
	const struct gputop_session *session = export->session;
	struct csv *csv = export->state;

	for (size_t i = 0; i < session->context_count; i++) {
		const struct gputop_context *context = session->contexts[i];

		for (uint32_t j = 0; j < context->counter_count; j++)
			gputop_index_add(&csv->counters, context->counters[j].name,
					 strlen(context->counters[j].name));
	}
	csv->values = gputop_alloc(csv->counters.count, sizeof(*csv->values));
	csv->fixed = gputop_csv_list_columns();

	for (size_t i = 0; i < csv->fixed.count; i++)
		fprintf(export->out, "%s%s", i ? "," : "", csv->fixed.items[i].name);
	for (uint32_t i = 0; i < csv->counters.count; i++)
		print_counter_name(csv, gputop_index_key(&csv->counters, i), export->out);
	fputc('\n', export->out);
}

static void
prepare_context(struct csv *csv, const struct gputop_context *context)
{
	size_t line_size = (csv->fixed.count + csv->counters.count) * GPUTOP_DIGITS_SIZE, size;

	for (size_t i = 0; i < csv->fixed.count; i++) {
		int key = csv->fixed.items[i].which;

		if (csv->fixed.items[i].kind != GPUTOP_CSV_INFO)
			continue;
		free(csv->texts[key]);

		FILE *text = open_memstream(&csv->texts[key], &size);
		print_text(gputop_context_info(context, key, ""), text);
		fclose(text);
		line_size += size;
	}
	csv->line = gputop_realloc(csv->line, line_size, 1);
	csv->context = context;
	csv->columns = gputop_realloc(csv->columns, context->counter_count, sizeof(*csv->columns));
	for (uint32_t i = 0; i < context->counter_count; i++)
		csv->columns[i] = gputop_index_find(&csv->counters, context->counters[i].name,
						    strlen(context->counters[i].name));
}

static char *
put_fixed(char *to, int64_t value, unsigned decimals)
{
	return value == GPUTOP_UNKNOWN ? to : gputop_put_fixed(to, value, decimals);
}

static char *
put_double(char *to, double value)
{
	return isfinite(value) ? gputop_put_double(to, value) : to;
}

static char *
put_time(char *to, const struct csv *csv, int64_t time_ns)
{
	return time_ns == GPUTOP_UNKNOWN
		       ? to
		       : gputop_put_fixed(to, time_ns - csv->context->session->start_ns, 9);
}

static char *
put_member(char *to, const struct gputop_csv_column *column, const struct gputop_frame *frame)
{
	int64_t value;

	if (column->member.type == GPUTOP_COLUMN_FLOAT) {
		float real = *(const float *)((const char *)frame + column->member.offset);

		return put_double(to, round(real * 1e4) / 1e4);
	}
	gputop_column_get_integer(&column->member, frame, &value);
	return value == column->which ? to : gputop_put_fixed(to, value, 0);
}

static char *
put_cell(char *to, const struct csv *csv, const struct gputop_csv_column *column,
	 const struct gputop_stream *stream, const struct gputop_frame *frame)
{
	switch (column->kind) {
	case GPUTOP_CSV_PID:
		return csv->context->pid ? put_fixed(to, csv->context->pid, 0) : to;
	case GPUTOP_CSV_CONTEXT:
		return put_fixed(to, csv->context->number, 0);
	case GPUTOP_CSV_DRAWABLE:
		return put_fixed(to, (int64_t)stream->drawable, 0);
	case GPUTOP_CSV_FRAME:
		return put_fixed(to, frame->number, 0);
	case GPUTOP_CSV_END:
		return put_time(to, csv, frame->end_ns);
	case GPUTOP_CSV_GPU_BEGIN:
		return put_time(to, csv, frame->gpu_begin_ns);
	case GPUTOP_CSV_FIGURE:
		return put_fixed(to, *gputop_frame_figure(frame, column->which),
				 gputop_metrics[column->which].kind == GPUTOP_FIGURE_COUNT ? 0 : 6);
	case GPUTOP_CSV_CALLS:
		/* A source that counts no draws saw no calls either, so their time is unknown. */
		return frame->draws == GPUTOP_UNKNOWN
			       ? to
			       : put_fixed(to, gputop_frame_call_ns(frame, column->which), 6);
	case GPUTOP_CSV_INFO:
		return stpcpy(to, csv->texts[column->which]);
	default:
		return put_member(to, column, frame);
	}
}

static char *
put_counters(char *to, struct csv *csv, const struct gputop_frame_detail *detail)
{
	for (uint32_t i = 0; i < csv->counters.count; i++)
		csv->values[i] = NAN;
	for (uint32_t i = 0; detail && i < detail->counter_count; i++) {
		uint32_t column = csv->columns[csv->context->sets[detail->counter_set].counters[i]];

		if (column != GPUTOP_NONE)
			csv->values[column] = detail->counters[i];
	}
	for (uint32_t i = 0; i < csv->counters.count; i++) {
		to = put_double(to, csv->values[i]);
		*to++ = ',';
	}
	return to;
}

static void
write_frame(struct gputop_export *export, const struct gputop_stream *stream, size_t index)
{
	const struct gputop_frame *frame = gputop_stream_frame(stream, index);
	const struct gputop_context *context = stream->context;
	struct csv *csv = export->state;

	if (csv->context != context)
		prepare_context(csv, context);

	char *end = csv->line;
	for (size_t i = 0; i < csv->fixed.count; i++) {
		end = put_cell(end, csv, &csv->fixed.items[i], stream, frame);
		*end++ = ',';
	}
	end = put_counters(end, csv, frame->detail);
	end[-1] = '\n';
	fwrite(csv->line, 1, (size_t)(end - csv->line), export->out);
}

static void
release(void *state)
{
	struct csv *csv = state;

	gputop_index_free(&csv->counters);
	free(csv->values);
	free(csv->line);
	for (int i = 0; i < GPUTOP_INFO_COUNT; i++)
		free(csv->texts[i]);
	free(csv->columns);
	free(csv->fixed.items);
}

const struct gputop_exporter gputop_csv_exporter = {
	.name = "csv",
	.state_size = sizeof(struct csv),
	.begin = begin,
	.frame = write_frame,
	.release = release,
};
