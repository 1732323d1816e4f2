#include "tui/frames/tables.h"

#include "model/format.h"
#include "tui/phrases.h"

const char gputop_sampled_note[] = "~ estimated from samples; --detail full times everything";

#define TABLE(column_list, rows, cell_function, can_sort)                                          \
	((struct gputop_table){ column_list, GPUTOP_COUNT(column_list), rows, cell_function,       \
				summary, can_sort })

/* Past the main five, a time is left out where there is none of it. */
static bool
is_shown_time(const struct gputop_stream_summary *summary, enum gputop_metric metric)
{
	return gputop_metrics[metric].kind != GPUTOP_FIGURE_COUNT &&
	       (metric <= GPUTOP_METRIC_GPU || summary->metrics[metric].max > 0);
}

/* With too large a row, returns the count of figures. */
static enum gputop_metric
time_in_row(const struct gputop_stream_summary *summary, size_t row)
{
	enum gputop_metric metric = 0;

	while (metric < GPUTOP_METRIC_COUNT && !(is_shown_time(summary, metric) && row-- == 0))
		metric++;
	return metric;
}

static void
times_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_stream_summary *summary = data;
	enum gputop_metric metric = time_in_row(summary, row);
	const struct gputop_stat *stat = &summary->metrics[metric];
	const double values[] = { stat->mean, stat->min,   stat->p50, stat->p95,
				  stat->p99,  stat->p99_9, stat->max };
	bool doubted = stat->count > 0 && !gputop_context_trusts(summary->stream->context, metric);

	if (column == 0) {
		gputop_cell_text(cell, "%s%s", gputop_metrics[metric].label, doubted ? "*" : "");
		cell->style = gputop_metric_style(metric);
		return;
	}
	gputop_cell_value(cell, values[column - 1], gputop_metrics[metric].unit);
	if (doubted)
		cell->style = GPUTOP_STYLE_DIM;
}

struct gputop_table
gputop_times_table(const struct gputop_stream_summary *summary)
{
	static const struct gputop_column columns[] = {
		{ "", 0 },
		{ "mean", 8, true },
		{ "min", 8, true, 71 },
		{ "p50", 8, true, 44 },
		{ "p95", 8, true, 62 },
		{ "p99", 8, true },
		{ "p99.9", 8, true, 53 },
		{ "max", 8, true },
	};
	struct gputop_table table = TABLE(columns, 0, times_cell, false);

	while (time_in_row(summary, table.row_count) < GPUTOP_METRIC_COUNT)
		table.row_count++;
	return table;
}

bool
gputop_is_shown_count(const struct gputop_stream_summary *summary, enum gputop_metric metric)
{
	const struct gputop_stat *stat = &summary->metrics[metric];

	return gputop_metrics[metric].kind == GPUTOP_FIGURE_COUNT &&
	       (stat->max > 0 || (stat->count > 0 && metric == GPUTOP_METRIC_DRAWS));
}

static void
estimate_cell(struct gputop_cell *cell, double value_ms, bool is_sampled)
{
	gputop_cell_value(cell, value_ms, "ms");
	if (value_ms > 0 && value_ms < 0.001)
		gputop_cell_text(cell, "<1 us");
	else if (is_sampled && !isnan(value_ms))
		gputop_cell_text(cell, "~%s", gputop_format_ms(value_ms).text);
}

bool
gputop_has_sampled_passes(const struct gputop_pass_order *order)
{
	for (size_t i = 0; i < order->count; i++) {
		if (order->summary->passes[order->rows[i]].is_sampled)
			return true;
	}
	return false;
}

static void
pass_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_pass_order *order = data;
	const struct gputop_context *context = order->summary->stream->context;
	const struct gputop_pass_summary *pass = &order->summary->passes[order->rows[row]];
	const struct gputop_stat *stat = column < 4 ? &pass->gpu_ms : &pass->cpu_ms;

	if (column == 0) {
		gputop_cell_text(cell, "%s%s",
				 gputop_context_name(context, context->passes[pass->pass].name),
				 pass->only_at_start ? " (start-up)" : "");
		cell->indent = (int)context->passes[pass->pass].depth;
	} else if (column == 3) {
		gputop_cell_share(cell, GPUTOP_STYLE_GPU, stat->count ? pass->gpu_share : NAN);
	} else if (column == 6) {
		gputop_cell_share(cell, GPUTOP_STYLE_CPU, stat->count ? pass->cpu_share : NAN);
	} else if (column % 3 == 1) {
		estimate_cell(cell, column == 1 ? pass->gpu_ms_per_frame : pass->cpu_ms_per_frame,
			      pass->is_sampled);
	} else {
		gputop_cell_value(cell, stat->max, "ms");
	}
	if (pass->only_at_start || (column > 0 && column < 4 && !order->by_gpu))
		cell->style = GPUTOP_STYLE_DIM;
}

struct gputop_table
gputop_passes_table(const struct gputop_pass_order *order, int width)
{
	static const struct gputop_column wide_columns[] = {
		{ "Pass", 0 },
		{ "GPU", 9, true },
		{ "max", 8, true },
		{ "of GPU time", 0, true },
		{ "elapsed", 10, true },
		{ "max", 8, true },
		{ "of frame time", 0, true },
	};
	static const struct gputop_column columns[GPUTOP_COUNT(wide_columns)] = {
		{ "Pass", 0 },
		{ "GPU", 9, true },
		{ "max", 8, true, 110 },
		{ "of GPU time", 15, true },
		{ "elapsed", 9, true, 46 },
		{ "max", 8, true, 110 },
		{ "of frame time", 15, true, 66 },
	};

	return (struct gputop_table){ width >= 140 ? wide_columns : columns, GPUTOP_COUNT(columns),
				      order->count, pass_cell, order };
}

struct gputop_phrase
gputop_shader_passes(const struct gputop_context *context,
		     const struct gputop_shader_summary *shader)
{
	struct gputop_phrase passes = { "" };

	for (uint32_t i = 0; i < shader->pass_count && i < GPUTOP_SHADER_PASSES; i++)
		gputop_phrase_add(&passes, "%s", gputop_context_name(context, shader->passes[i]));
	if (shader->pass_count > GPUTOP_SHADER_PASSES)
		gputop_phrase_add(&passes, "and %u more",
				  shader->pass_count - GPUTOP_SHADER_PASSES);
	return passes;
}

static void
shader_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_stream_summary *summary = data;
	const struct gputop_context *context = summary->stream->context;
	const struct gputop_shader_summary *totals = &summary->shaders[row];

	switch (column) {
	case 0:
		gputop_cell_text(cell, "%s", context->shaders[totals->shader].name);
		break;
	case 1:
		gputop_cell_value(cell, totals->draws, "");
		break;
	case 2:
		estimate_cell(cell, totals->gpu_ms, summary->shaders_are_sampled);
		break;
	case 3:
		gputop_cell_share(cell, GPUTOP_STYLE_GPU, totals->gpu_share);
		break;
	case 4:
		gputop_cell_value(cell, gputop_ns_to_ms(context->shaders[totals->shader].build_ns),
				  "ms");
		break;
	case 5:
		gputop_cell_count(cell, totals->first_frame);
		break;
	default:
		gputop_cell_text(cell, "%s", gputop_shader_passes(context, totals).text);
	}
	if ((column == 2 || column == 3) && !gputop_context_trusts_gpu_time(context))
		cell->style = GPUTOP_STYLE_DIM;
}

struct gputop_table
gputop_shaders_table(const struct gputop_stream_summary *summary)
{
	static const struct gputop_column columns[] = {
		{ "Shader", 0 },
		{ "draws", 6, true },
		{ "GPU", 9, true },
		{ "of GPU time", 13, true, 50 },
		{ "built in", 8, true, 60 },
		{ "from frame", 10, true, 100 },
		{ "in passes", 0, false, 72 },
	};

	return TABLE(columns, summary->shader_count, shader_cell, true);
}

static void
call_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_stream_summary *summary = data;
	const struct gputop_call_summary *call = &summary->calls[row];
	double total_ms = gputop_ns_to_ms(call->total_ns);
	double timed_ms = total_ms - gputop_ns_to_ms(call->untimed_ns);

	switch (column) {
	case 0:
		gputop_cell_text(cell, "%s",
				 gputop_context_name(summary->stream->context, call->name));
		break;
	case 1:
		gputop_cell_text(cell, "%s", gputop_call_class_names[call->call_class]);
		break;
	case 2:
		gputop_cell_count(cell, call->count);
		break;
	case 3:
		gputop_cell_value(cell, total_ms, "ms");
		break;
	case 4:
		gputop_cell_value(cell, gputop_ns_to_ms(call->longest_ns), "ms");
		break;
	case 5:
		if (call->bytes != GPUTOP_UNKNOWN)
			gputop_cell_value(cell, (double)call->bytes, "B");
		break;
	default:
		gputop_cell_share(cell, GPUTOP_STYLE_CPU,
				  summary->duration_s > 0 ? timed_ms / 1000 / summary->duration_s
							  : NAN);
	}
}

struct gputop_table
gputop_calls_table(const struct gputop_stream_summary *summary)
{
	static const struct gputop_column columns[] = {
		{ "Function", 0 },
		{ "kind", 8, false, 70 },
		{ "calls", 7, true },
		{ "time", 8, true },
		{ "longest", 8, true, 46 },
		{ "bytes", 9, true, 56 },
		{ "of frame time", 22, true, 110 },
	};

	return TABLE(columns, summary->call_count, call_cell, true);
}

/* Returns the combination of a row, or with too large a row the count of combinations. */
static unsigned
experiment_of(const struct gputop_stream_summary *summary, size_t row)
{
	unsigned bits = 0;

	for (; bits < GPUTOP_EXPERIMENT_COMBINATIONS; bits++) {
		if (summary->experiments[bits].frames > 0 && row-- == 0)
			break;
	}
	return bits;
}

static void
change_cell(struct gputop_cell *cell, double value, double base)
{
	double percent = 100 * (value / base - 1);

	gputop_cell_value(cell, isfinite(percent) ? percent : NAN, "%");
	if (!isfinite(percent))
		return;
	gputop_cell_text(cell, "%+.1f%%", percent);
	if (fabs(percent) >= 5)
		cell->style = percent < 0 ? GPUTOP_STYLE_GOOD : GPUTOP_STYLE_BAD;
}

static void
experiment_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_stream_summary *summary = data;
	unsigned bits = experiment_of(summary, row);
	const struct gputop_experiment_summary *base = &summary->experiments[0];
	const struct gputop_experiment_summary *trial = &summary->experiments[bits];

	if (column == 0)
		gputop_cell_text(cell, "%s", gputop_experiments_name(bits).text);
	else if (column == 1)
		gputop_cell_count(cell, trial->frames);
	else if (column < 4)
		gputop_cell_value(cell, column == 2 ? trial->frame_ms : trial->gpu_ms, "ms");
	else if (bits != 0)
		change_cell(cell, trial->gpu_ms, base->frames > 0 ? base->gpu_ms : NAN);
}

/* The change in frame time is left to the experiment's effect, which drift does not fool. */
struct gputop_table
gputop_experiments_table(const struct gputop_stream_summary *summary)
{
	static const struct gputop_column columns[] = {
		{ "Rendering", 22 },          { "frames", 8, true },     { "frame time", 11, true },
		{ "GPU time", 11, true, 73 }, { "change", 8, true, 73 },
	};
	struct gputop_table table = TABLE(columns, 0, experiment_cell, false);

	while (experiment_of(summary, table.row_count) < GPUTOP_EXPERIMENT_COMBINATIONS)
		table.row_count++;
	if (!gputop_context_trusts_gpu_time(summary->stream->context))
		table.column_count -= 2;
	return table;
}
