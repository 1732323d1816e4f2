#include "tui/report/stream.h"

#include "model/compare/source.h"
#include "model/findings.h"
#include "model/format.h"
#include "model/frames/display.h"
#include "model/frames/loading.h"
#include "tui/frames/tables.h"
#include "tui/phrases.h"
#include "tui/report/report.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The JSON report has the rest. */
#define MAX_HITCHES 8
#define MAX_STACK_DEPTH 4
#define MAX_START_UP_HITCHES 2
#define MAX_SHADERS 8
#define MAX_PASSES 24
#define MAX_CALLS 8
#define MAX_COUNTERS 80
#define MAX_MESSAGES 6

void
gputop_report_answer(const struct gputop_stream_summary *summary, FILE *out)
{
	const struct gputop_judgement *judgement = &summary->judgement;
	struct gputop_phrase title = gputop_stream_title(summary->stream);
	char active[80] = "";

	if (gputop_rested(summary))
		snprintf(active, sizeof(active), " (%s when active)",
			 gputop_format_number(summary->active_fps).text);
	if (isnan(summary->fps))
		gputop_report_paragraph(out, 0, "%s: %s", title.text,
					summary->frames ? "too few frames for a frame rate"
							: "no frames");
	else
		gputop_report_paragraph(out, 0, "%s: %s fps%s, %s, %s", title.text,
					gputop_format_number(summary->fps).text, active,
					gputop_verdict_phrase(judgement),
					gputop_hitch_tally(summary).text);
	if (*judgement->evidence)
		gputop_report_field(out, "Evidence", "%s", judgement->evidence);
	if (*judgement->advice)
		gputop_report_field(out, "Advice", "%s", judgement->advice);
}

static void
print_start_up(const struct gputop_stream_summary *summary, FILE *out)
{
	struct gputop_label length = gputop_format_ms(summary->loading_s * 1000);
	double slow_until_s = gputop_loading_slow_until_s(summary);

	if (slow_until_s > 0)
		gputop_report_field(out, "Start-up",
				    "%s; its slow frames count here, unless you give --warmup %.2f",
				    length.text, slow_until_s);
	else
		gputop_report_field(out, "Start-up", "%s", length.text);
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
		gputop_report_field(
			out, "Frames", "%" PRId64 " in %s; 1%% low %s fps, 0.1%% low %s fps",
			summary->frames, gputop_format_ms(summary->duration_s * 1000).text,
			gputop_format_number(summary->low_1pct_fps).text,
			gputop_format_number(summary->low_01pct_fps).text);
	if (summary->loading_s > 0)
		print_start_up(summary, out);
	if (summary->idle_s > 0)
		gputop_report_field(out, "Idle",
				    "%s waiting for events, which the times below leave out",
				    gputop_format_ms(summary->idle_s * 1000).text);
	if (summary->dropped != GPUTOP_UNKNOWN)
		gputop_report_field(out, "Dropped", "%" PRId64 " frames were never shown",
				    summary->dropped);
	else if (summary->frames > 0 && gputop_display_problem(summary))
		gputop_report_field(out, "On screen", "unknown: %s",
				    gputop_display_problem(summary));
	if (!isnan(summary->probe_cost_pct))
		gputop_report_field(out, "Cost", "gputop's own work took %s%% of a frame",
				    gputop_format_number(summary->probe_cost_pct).text);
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

/* Takes over `words`. Advice that an earlier hitch has had is not repeated. */
static void
print_hitch(const struct gputop_context *context, const struct gputop_hitch *hitch, char *words,
	    struct gputop_index *advised, FILE *out)
{
	const char *advice = gputop_hitch_advice(context, hitch);
	uint32_t count = advised->count;

	if (hitch->recurs || hitch->loading)
		gputop_report_item(out, "%s%s", hitch->loading ? "in start-up, " : "", words);
	else
		gputop_report_item(out, "%s; at %s", words,
				   gputop_moment(context->session, hitch->begin_ns).text);
	gputop_report_stack(hitch, out);
	if (!hitch->loading && gputop_index_add(advised, advice, strlen(advice)) == count)
		gputop_report_paragraph(out, 4, "%s", advice);
	free(words);
}

static void
print_hitches(const struct gputop_stream_summary *summary, FILE *out)
{
	const struct gputop_context *context = summary->stream->context;
	int64_t more = gputop_hitch_total(summary);
	struct gputop_index advised = { 0 };
	int room[2] = { MAX_HITCHES, MAX_START_UP_HITCHES };

	if (summary->hitch_count == 0)
		return;
	gputop_report_heading(out, "Hitches, worst first (%s)", gputop_hitch_causes(summary).text);
	for (size_t i = 0; i < summary->pattern_count; i++) {
		const struct gputop_pattern *pattern = &summary->patterns[i];

		print_hitch(context, &summary->hitches[pattern->example],
			    gputop_pattern_describe(summary, pattern), &advised, out);
		more -= pattern->count;
	}
	for (size_t i = 0; i < summary->hitch_count; i++) {
		const struct gputop_hitch *hitch = &summary->hitches[i];

		if (hitch->recurs || room[hitch->loading]-- <= 0)
			continue;
		print_hitch(context, hitch, gputop_hitch_describe(context, hitch), &advised, out);
		more--;
	}
	if (more > 0)
		gputop_report_paragraph(out, 2, "and %" PRId64 " more", more);
	if (gputop_wants_cpu_samples(summary) && summary->hitches_by_cause[GPUTOP_CAUSE_CPU] > 0)
		gputop_report_paragraph(out, 2,
					"Record with --cpu for the stacks of the cpu hitches.");
	gputop_index_free(&advised);
}

static void
print_passes(const struct gputop_stream_summary *summary, FILE *out)
{
	struct gputop_pass_order order;
	struct gputop_table table;
	size_t steady = 0;

	for (size_t i = 0; i < summary->pass_count; i++)
		steady += !summary->passes[i].only_at_start;
	order = gputop_order_passes(summary, MIN(steady, MAX_PASSES));
	table = gputop_passes_table(&order, GPUTOP_REPORT_COLUMNS);
	if (table.row_count > 0) {
		gputop_report_heading(out, "Passes, mean per frame, costliest first%s",
				      gputop_context_trusts_gpu_time(summary->stream->context)
					      ? ""
					      : " (GPU times are unreliable here)");
		gputop_report_table(out, &table, table.row_count);
	}
	if (order.count < summary->pass_count)
		gputop_report_paragraph(out, 2, "and %zu more, smaller or only in start-up",
					summary->pass_count - order.count);
	if (gputop_has_sampled_passes(&order))
		gputop_report_paragraph(out, 2, "%s", gputop_sampled_note);
	free(order.rows);
}

static void
print_shaders(const struct gputop_stream_summary *summary, FILE *out)
{
	struct gputop_table table = gputop_shaders_table(summary);

	if (table.row_count == 0)
		return;
	gputop_report_heading(out, "Shaders, mean per frame, costliest first%s",
			      gputop_context_trusts_gpu_time(summary->stream->context)
				      ? ""
				      : " (GPU times are unreliable here)");
	gputop_report_table(out, &table, MAX_SHADERS);
	if (summary->shaders_are_sampled)
		gputop_report_paragraph(out, 2, "%s", gputop_sampled_note);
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
			gputop_report_paragraph(out, 2, "%-24s %s a frame, and at most %s",
						gputop_metrics[metric].label,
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
	for (size_t i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++) {
		char *effect = gputop_experiment_describe(&summary->effects[i]);

		if (effect)
			gputop_report_item(out, "with %s, %s", gputop_experiments[i].label, effect);
		free(effect);
	}
}

static int
compare_repeats(const void *first, const void *second)
{
	const struct gputop_message *a = *(const struct gputop_message *const *)first;
	const struct gputop_message *b = *(const struct gputop_message *const *)second;
	int errors =
		!strcmp(gputop_message_kind(b), "error") - !strcmp(gputop_message_kind(a), "error");

	if (errors)
		return errors;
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
	gputop_report_heading(out, "Driver messages: errors first, then the most frequent");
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
	print_shaders(summary, out);
	print_work(summary, out);
	print_counters(summary, out);
	print_experiments(summary, out);
	print_messages(summary->stream->context, out);
}
