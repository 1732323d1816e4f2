#include "tui/report/stream.h"

#include "model/compare/source.h"
#include "model/format.h"
#include "tui/frames/tables.h"
#include "tui/phrases.h"
#include "tui/report/report.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* The JSON report has the rest. */
#define MAX_HITCHES 8
#define MAX_STACK_DEPTH 4
#define MAX_PASSES 24
#define MAX_CALLS 8
#define MAX_COUNTERS 80
#define MAX_MESSAGES 6

void
gputop_report_answer(const struct gputop_stream_summary *summary, FILE *out)
{
	const struct gputop_judgement *judgement = &summary->judgement;
	struct gputop_phrase title = gputop_stream_title(summary->stream);
	int64_t hitches = gputop_hitch_total(summary);
	char hitch_count[48] = "no hitches";

	if (hitches > 0)
		snprintf(hitch_count, sizeof(hitch_count), "%" PRId64 " hitch%s", hitches,
			 hitches == 1 ? "" : "es");
	if (isnan(summary->fps))
		gputop_report_paragraph(out, 0, "%s: too few frames for a frame rate", title.text);
	else
		gputop_report_paragraph(out, 0, "%s: %s fps, %s, %s", title.text,
					gputop_format_number(summary->fps).text,
					gputop_verdict_phrase(judgement->verdict), hitch_count);
	if (*judgement->evidence)
		gputop_report_field(out, "Evidence", "%s", judgement->evidence);
	if (*judgement->advice)
		gputop_report_field(out, "Advice", "%s", judgement->advice);
}

static void
print_facts(const struct gputop_stream_summary *summary, FILE *out)
{
	const char *renderer =
		gputop_context_info(summary->stream->context, GPUTOP_INFO_RENDERER, "");
	struct gputop_phrase setup = gputop_stream_setup(summary);

	if (*renderer || *setup.text)
		gputop_report_field(out, "Renderer", "%s%s%s", renderer,
				    *renderer && *setup.text ? "; " : "", setup.text);
	if (isnan(summary->fps))
		gputop_report_field(out, "Frames", "%" PRId64, summary->frames);
	else
		gputop_report_field(out, "Frames", "%" PRId64 " in %s; 1%% low %s fps",
				    summary->frames,
				    gputop_format_ms(summary->duration_s * 1000).text,
				    gputop_format_number(summary->low_1pct_fps).text);
	if (gputop_properties_get(&summary->stream->context->session->run, GPUTOP_RUN_SAMPLED,
				  NULL))
		gputop_report_field(out, "Sampled",
				    "the rows of this log are samples, not every frame");
	if (summary->lost > 0)
		gputop_report_field(out, "Lost",
				    "%" PRId64 " of those frames: their records never arrived",
				    summary->lost);
}

static void
print_times(const struct gputop_stream_summary *summary, FILE *out)
{
	struct gputop_table table = gputop_times_table(summary);

	if (summary->metrics[GPUTOP_METRIC_FRAME].count == 0)
		return;
	fputc('\n', out);
	gputop_report_table(out, &table, table.row_count);
	if (summary->metrics[GPUTOP_METRIC_GPU].count > 0 &&
	    !gputop_context_trusts_gpu_time(summary->stream->context))
		gputop_report_paragraph(out, 2, "%s",
					gputop_doubt_note(summary->stream->context).text);
}

void
gputop_report_stack(const struct gputop_hitch *hitch, FILE *out)
{
	for (size_t i = 0; i < hitch->stack_depth && i < MAX_STACK_DEPTH; i++)
		gputop_report_paragraph(out, 6, "%s %.67s", i == 0 ? "in" : "from",
					hitch->stack[i]);
}

static void
print_hitches(const struct gputop_stream_summary *summary, FILE *out)
{
	size_t shown = summary->hitch_count < MAX_HITCHES ? summary->hitch_count : MAX_HITCHES;
	int64_t more = gputop_hitch_total(summary) - (int64_t)shown;
	bool advised[GPUTOP_CAUSE_COUNT] = { false };

	if (shown == 0)
		return;
	gputop_report_heading(out, "Hitches, worst first (%s)", gputop_hitch_causes(summary).text);
	for (size_t i = 0; i < shown; i++) {
		char *words = gputop_hitch_describe(summary->stream->context, &summary->hitches[i]);

		gputop_report_item(out, "%s", words);
		gputop_report_stack(&summary->hitches[i], out);
		free(words);
	}
	if (more > 0)
		gputop_report_paragraph(out, 2, "and %" PRId64 " more", more);
	for (size_t i = 0; i < shown; i++) {
		enum gputop_cause cause = summary->hitches[i].cause;

		if (!advised[cause])
			gputop_report_field(out, i == 0 ? "Advice" : "", "%s: %s",
					    gputop_causes[cause].key, gputop_causes[cause].advice);
		advised[cause] = true;
	}
}

static void
print_passes(const struct gputop_stream_summary *summary, FILE *out)
{
	struct gputop_pass_order order = gputop_order_passes(summary, MAX_PASSES);
	struct gputop_table table = gputop_passes_table(&order, GPUTOP_REPORT_COLUMNS);

	if (table.row_count > 0) {
		gputop_report_heading(out, "Passes, mean per frame, costliest first%s",
				      gputop_context_trusts_gpu_time(summary->stream->context)
					      ? ""
					      : " (GPU times are unreliable here)");
		gputop_report_table(out, &table, table.row_count);
	}
	if (order.count < summary->pass_count)
		gputop_report_paragraph(out, 2, "and %zu smaller ones",
					summary->pass_count - order.count);
	free(order.rows);
}

static void
print_work(const struct gputop_stream_summary *summary, FILE *out)
{
	struct gputop_table table = gputop_calls_table(summary);

	if (table.row_count == 0 && summary->metrics[GPUTOP_METRIC_DRAWS].count == 0)
		return;
	gputop_report_heading(out, "What the frames did");
	for (enum gputop_metric metric = 0; metric < GPUTOP_METRIC_COUNT; metric++) {
		const struct gputop_stat *stat = &summary->metrics[metric];

		if (gputop_is_shown_count(summary, metric))
			gputop_report_field(out, gputop_metrics[metric].label,
					    "%s a frame, and at most %s",
					    gputop_format_number(stat->mean).text,
					    gputop_format_number(stat->max).text);
	}
	if (table.row_count > 0)
		gputop_report_table(out, &table, MAX_CALLS);
}

static void
counter_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_stream_summary *summary = data;
	const struct gputop_stat *stat = &summary->counters[row].stat;
	const struct gputop_counter *counter =
		&summary->stream->context->counters[summary->counters[row].counter];
	const double values[] = { stat->mean, stat->min, stat->max };

	if (column == 0)
		gputop_cell_text(cell, "%s", counter->name);
	else
		gputop_cell_value(cell, values[column - 1], counter->unit);
}

static void
print_counters(const struct gputop_stream_summary *summary, FILE *out)
{
	static const struct gputop_column columns[] = {
		{ "Counter", 0 },
		{ "mean", 11, true },
		{ "min", 11, true },
		{ "max", 11, true },
	};
	struct gputop_table table = { columns, GPUTOP_COUNT(columns), summary->counter_count,
				      counter_cell, summary };

	if (table.row_count == 0)
		return;
	gputop_report_heading(out, "Counters, per frame");
	gputop_report_table(out, &table, MAX_COUNTERS);
}

static void
print_experiments(const struct gputop_stream_summary *summary, FILE *out)
{
	struct gputop_table table = gputop_experiments_table(summary);

	if (table.row_count <= (summary->experiments[0].frames > 0 ? 1U : 0U))
		return;
	gputop_report_heading(out, "Experiments: gputop altered the rendering of these frames");
	gputop_report_table(out, &table, table.row_count);
}

static int
compare_repeats(const void *first, const void *second)
{
	const struct gputop_message *a = *(const struct gputop_message *const *)first;
	const struct gputop_message *b = *(const struct gputop_message *const *)second;

	if (a->count != b->count)
		return a->count < b->count ? 1 : -1;
	return (a > b) - (a < b);
}

static void
print_messages(const struct gputop_context *context, FILE *out)
{
	const struct gputop_message **messages;
	uint32_t count = context->message_count;

	if (count == 0)
		return;
	messages = gputop_alloc(count, sizeof(*messages));
	for (uint32_t i = 0; i < count; i++)
		messages[i] = &context->messages[i];
	qsort(messages, count, sizeof(*messages), compare_repeats);
	gputop_report_heading(out, "Driver messages, most frequent first");
	for (uint32_t i = 0; i < count && i < MAX_MESSAGES; i++) {
		char times[32] = "once";

		if (messages[i]->count > 1)
			snprintf(times, sizeof(times), "%" PRId64 " times", messages[i]->count);
		gputop_report_item(out, "%s, %s in %s: %.400s", gputop_message_kind(messages[i]),
				   times, gputop_message_frames(messages[i]).text,
				   messages[i]->text);
	}
	if (count > MAX_MESSAGES)
		gputop_report_paragraph(out, 2, "and %" PRIu32 " more", count - MAX_MESSAGES);
	free(messages);
}

void
gputop_report_stream(const struct gputop_stream_summary *summary, FILE *out)
{
	gputop_report_answer(summary, out);
	print_facts(summary, out);
	print_times(summary, out);
	print_hitches(summary, out);
	print_passes(summary, out);
	print_work(summary, out);
	print_counters(summary, out);
	print_experiments(summary, out);
	print_messages(summary->stream->context, out);
}
