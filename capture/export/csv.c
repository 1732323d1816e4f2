/* A row for each frame. */
#include "capture/csv.h"

#include "capture/digits.h"
#include "capture/export.h"
#include "model/text.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

struct csv {
	struct gputop_index counters; /* their names, in the order of their columns */
	double *values;               /* one for each */
	char *line;
	/* What the last row's context needs. */
	const struct gputop_context *context;
	char *texts;
	uint32_t *columns; /* by counter */
};

/* libcsv is optional, and quotes every field. */
static void
print_text(const char *text, FILE *out)
{
	char *printable = gputop_text_printable(text);
	bool quoted = strpbrk(printable, "\",;") || *printable == ' ';

	fprintf(out, ",%s%s", quoted ? "\"" : "", gputop_csv_needs_guard(printable) ? "'" : "");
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
print_counter_name(const char *name, FILE *out)
{
	bool taken = false;

	for (size_t i = 0; i < GPUTOP_CSV_COLUMN_COUNT; i++)
		taken |= gputop_csv_same_name(name, gputop_csv_names[i]);

	char *text = gputop_format("%s%s", taken ? GPUTOP_CSV_COUNTER_PREFIX : "", name);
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
	csv->line = gputop_alloc(GPUTOP_CSV_COLUMN_COUNT + csv->counters.count, GPUTOP_DIGITS_SIZE);

	for (size_t i = 0; i < GPUTOP_CSV_COLUMN_COUNT; i++)
		fprintf(export->out, "%s%s", i ? "," : "", gputop_csv_names[i]);
	for (uint32_t i = 0; i < csv->counters.count; i++)
		print_counter_name(gputop_index_key(&csv->counters, i), export->out);
	fputc('\n', export->out);
}

static void
prepare_context(struct csv *csv, const struct gputop_context *context)
{
	size_t size;

	free(csv->texts);

	FILE *texts = open_memstream(&csv->texts, &size);
	print_text(gputop_context_info(context, GPUTOP_INFO_COMMAND, ""), texts);
	print_text(gputop_context_info(context, GPUTOP_INFO_API, ""), texts);
	print_text(gputop_context_info(context, GPUTOP_INFO_RENDERER, ""), texts);
	fclose(texts);

	csv->context = context;
	csv->columns = gputop_realloc(csv->columns, context->counter_count, sizeof(*csv->columns));
	for (uint32_t i = 0; i < context->counter_count; i++)
		csv->columns[i] = gputop_index_find(&csv->counters, context->counters[i].name,
						    strlen(context->counters[i].name));
}

static char *
put_fixed(char *to, int64_t value, unsigned decimals)
{
	*to++ = ',';
	return value == GPUTOP_UNKNOWN ? to : gputop_put_fixed(to, value, decimals);
}

static char *
put_unless(char *to, int64_t value, int64_t unknown)
{
	return put_fixed(to, value == unknown ? GPUTOP_UNKNOWN : value, 0);
}

static char *
put_double(char *to, double value)
{
	*to++ = ',';
	return isfinite(value) ? gputop_put_double(to, value) : to;
}

static char *
put_frame(char *to, const struct gputop_frame *frame, int64_t start_ns)
{
	to = put_fixed(to, frame->number, 0);
	to = put_fixed(to, frame->end_ns - start_ns, 9);
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		to = put_fixed(to,
			       *(const int64_t *)((const char *)frame + gputop_metrics[i].offset),
			       *gputop_metrics[i].unit ? 6 : 0);
	/* A source that counts no draws saw no calls either, so their time is unknown. */
	for (int i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++)
		to = put_fixed(to,
			       frame->draws == GPUTOP_UNKNOWN ? GPUTOP_UNKNOWN
							      : gputop_frame_call_ns(frame, i),
			       6);
	to = put_fixed(to,
		       frame->gpu_begin_ns == GPUTOP_UNKNOWN ? GPUTOP_UNKNOWN
							     : frame->gpu_begin_ns - start_ns,
		       9);
	to = put_unless(to, frame->width, 0);
	to = put_unless(to, frame->height, 0);
	to = put_unless(to, frame->swap_interval, GPUTOP_SWAP_INTERVAL_UNKNOWN);
	to = put_fixed(to, frame->experiments, 0);
	to = put_unless(to, frame->tid, 0);
	to = put_double(to, round(frame->process_cores * 1e4) / 1e4);
	return put_double(to, round(frame->busiest_thread_cores * 1e4) / 1e4);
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
	for (uint32_t i = 0; i < csv->counters.count; i++)
		to = put_double(to, csv->values[i]);
	return to;
}

static void
write_frame(struct gputop_export *export, const struct gputop_stream *stream, size_t index)
{
	const struct gputop_frame *frame = gputop_stream_frame(stream, index);
	const struct gputop_context *context = stream->context;
	struct csv *csv = export->state;
	char *end = csv->line;

	if (csv->context != context)
		prepare_context(csv, context);
	if (context->pid)
		end = gputop_put_fixed(end, context->pid, 0);
	end = put_fixed(end, context->number, 0);
	end = put_fixed(end, (int64_t)stream->drawable, 0);
	end = put_frame(end, frame, export->session->start_ns);
	fwrite(csv->line, 1, (size_t)(end - csv->line), export->out);
	fputs(csv->texts, export->out);

	end = put_counters(csv->line, csv, frame->detail);
	*end++ = '\n';
	fwrite(csv->line, 1, (size_t)(end - csv->line), export->out);
}

static void
release(void *state)
{
	struct csv *csv = state;

	gputop_index_free(&csv->counters);
	free(csv->values);
	free(csv->line);
	free(csv->texts);
	free(csv->columns);
}

const struct gputop_exporter gputop_csv_exporter = {
	.name = "csv",
	.state_size = sizeof(struct csv),
	.begin = begin,
	.frame = write_frame,
	.release = release,
};
