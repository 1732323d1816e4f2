#include "tui/frames/one_frame.h"

#include "model/format.h"
#include "util/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* With too large a row, returns the count of figures. */
static enum gputop_metric
time_in_row(const struct gputop_frame *frame, size_t row)
{
	enum gputop_metric metric = GPUTOP_METRIC_FRAME + 1;

	for (; metric < GPUTOP_METRIC_COUNT; metric++) {
		enum gputop_figure_kind kind = gputop_metrics[metric].kind;
		double value = gputop_frame_metric(frame, metric);
		bool is_empty = kind == GPUTOP_FIGURE_PART
					? !(value > 0)
					: isnan(value) && metric > GPUTOP_METRIC_GPU;

		if (kind != GPUTOP_FIGURE_COUNT && !is_empty && row-- == 0)
			break;
	}
	return metric;
}

static void
time_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_one_frame *subject = data;
	enum gputop_metric metric = time_in_row(subject->frame, row);
	double value_ms = gputop_frame_metric(subject->frame, metric);
	bool doubted = !isnan(value_ms) && !gputop_context_trusts(subject->context, metric);

	cell->style = doubted ? GPUTOP_STYLE_DIM : gputop_metric_style(metric);
	if (column == 0)
		gputop_cell_text(cell, "%s%s", gputop_metrics[metric].label, doubted ? "*" : "");
	else if (column == 1)
		gputop_cell_value(cell, value_ms, "ms");
	else if (doubted)
		gputop_cell_text(cell, "* unreliable");
	else if (!isnan(value_ms))
		gputop_cell_share(cell, cell->style,
				  value_ms / gputop_ns_to_ms(subject->frame->frame_ns));
}

static void
gpu_cell(const struct gputop_context *context, int64_t gpu_ns, struct gputop_cell *cell)
{
	gputop_cell_value(cell, gputop_ns_to_ms(gpu_ns), "ms");
	if (gpu_ns != GPUTOP_UNKNOWN && !gputop_context_trusts_gpu_time(context)) {
		gputop_cell_text(cell, "%s*", gputop_format_ns(gpu_ns).text);
		cell->style = GPUTOP_STYLE_DIM;
	}
}

static void
call_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_one_frame *subject = data;
	const struct gputop_frame_call *call = &subject->calls[row];

	if (subject->hitch && subject->hitch->call == call->name)
		cell->style = GPUTOP_STYLE_BAD;
	if (column == 0)
		gputop_cell_text(
			cell, "%s%s%s%s", gputop_context_name(subject->context, call->name),
			call->tid ? " (other thread)" : "",
			!call->object     ? ""
			: call->count > 1 ? ", longest: "
					  : " ",
			call->object ? gputop_context_name(subject->context, call->object - 1)
				     : "");
	else if (column == 1)
		gputop_cell_count(cell, call->count);
	else if (column == 2)
		gputop_cell_value(cell, gputop_ns_to_ms(call->total_ns), "ms");
	else if (call->bytes != GPUTOP_UNKNOWN)
		gputop_cell_value(cell, (double)call->bytes, "B");
}

static void
pass_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_one_frame *subject = data;
	const struct gputop_frame_pass *run = &subject->frame->detail->passes[row];
	const struct gputop_pass *pass = &subject->context->passes[run->pass];

	if (subject->hitch && subject->hitch->pass == run->pass)
		cell->style = GPUTOP_STYLE_BAD;
	if (column == 0) {
		gputop_cell_text(cell, "%s", gputop_context_name(subject->context, pass->name));
		cell->indent = (int)pass->depth;
	} else if (column == 1) {
		gputop_cell_value(cell, gputop_ns_to_ms(run->cpu_ns), "ms");
	} else {
		gpu_cell(subject->context, run->gpu_ns, cell);
	}
}

static const char *
name_or_nothing(const struct gputop_context *context, uint32_t name)
{
	return name == GPUTOP_NONE ? "" : gputop_context_name(context, name);
}

static void
shader_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_one_frame *subject = data;
	const struct gputop_frame_shader *shader = &subject->shaders[row];

	if (column == 0)
		gputop_cell_text(cell, "%s", subject->context->shaders[shader->shader].name);
	else if (column == 1)
		gputop_cell_count(cell, shader->draws);
	else
		gpu_cell(subject->context, shader->gpu_ns, cell);
}

static void
draw_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_one_frame *subject = data;
	const struct gputop_context *context = subject->context;
	const struct gputop_frame_draw *draw = &subject->draws[row];

	if (column == 0)
		gputop_cell_text(cell, "%s", gputop_context_name(context, draw->call));
	else if (column == 1 && draw->shader != GPUTOP_NONE)
		gputop_cell_text(cell, "%s", context->shaders[draw->shader].name);
	else if (column == 2)
		gputop_cell_text(cell, "%s", name_or_nothing(context, draw->target));
	else if (column == 3)
		gputop_cell_count(cell, draw->vertices);
	else if (column == 4)
		gpu_cell(context, draw->gpu_ns, cell);
}

static void
stack_cell(const void *data, size_t row, __attribute__((unused)) size_t column,
	   struct gputop_cell *cell)
{
	const struct gputop_one_frame *subject = data;

	gputop_cell_text(cell, "%s", subject->hitch->stack[row]);
	cell->style = row == 0 ? GPUTOP_STYLE_BAD : GPUTOP_STYLE_PLAIN;
}

static const struct gputop_column time_columns[] = {
	{ "Time", 8 },
	{ "", 8, true },
	{ "of the frame", 0, true },
};
static const struct gputop_column call_columns[] = {
	{ "Function", 0 },
	{ "calls", 5, true },
	{ "time", 8, true },
	{ "bytes", 9, true, 48 },
};
static const struct gputop_column pass_columns[] = {
	{ "Pass", 0 },
	{ "elapsed", 8, true },
	{ "GPU", 10, true },
};
static const struct gputop_column shader_columns[] = {
	{ "Shader", 0 },
	{ "draws", 6, true },
	{ "GPU", 10, true },
};
static const struct gputop_column draw_columns[] = {
	{ "Costliest draws", 0 },    { "shader", 0 },     { "target", 0, false, 60 },
	{ "vertices", 8, true, 46 }, { "GPU", 10, true },
};
static const struct gputop_column stack_columns[] = { { "Stack, innermost first", 0 } };

static void
add_table(struct gputop_one_frame *subject, struct gputop_table table)
{
	if (table.row_count > 0)
		subject->tables[subject->table_count++] = table;
}

#define ADD_TABLE(columns, rows, cell)                                                             \
	add_table(subject,                                                                         \
		  (struct gputop_table){ columns, GPUTOP_COUNT(columns), rows, cell, subject })

static int
compare_times(const void *first, const void *second, void *offset)
{
	int64_t a = *(const int64_t *)((const char *)first + *(size_t *)offset);
	int64_t b = *(const int64_t *)((const char *)second + *(size_t *)offset);

	return (a < b) - (a > b);
}

static void *
longest_first(const void *items, size_t count, size_t size, size_t time_offset)
{
	void *copy = count ? memcpy(gputop_alloc(count, size), items, count * size) : NULL;

	if (copy)
		qsort_r(copy, count, size, compare_times, &time_offset);
	return copy;
}

#define LONGEST_FIRST(items, count, time)                                                          \
	longest_first(items, count, sizeof(*(items)), offsetof(__typeof__(*(items)), time))

/* Over their passes. Those that are sampled, or cover several frames, do not describe this one. */
static struct gputop_frame_shader *
sum_shaders(const struct gputop_frame_detail *detail, uint32_t *count)
{
	struct gputop_frame_shader *sums = NULL;
	struct gputop_index places = { 0 };

	*count = 0;
	if (detail->shader_frames > 1 || detail->shaders_are_sampled)
		return NULL;
	for (uint32_t i = 0; i < detail->shader_count; i++) {
		const struct gputop_frame_shader *entry = &detail->shaders[i];
		uint32_t place = gputop_index_add(&places, &entry->shader, sizeof(entry->shader));

		if (!sums || place == *count) {
			*GPUTOP_APPEND(sums, *count) = *entry;
			continue;
		}
		sums[place].draws = gputop_add_known(sums[place].draws, entry->draws);
		sums[place].gpu_ns = gputop_add_known(sums[place].gpu_ns, entry->gpu_ns);
	}
	gputop_index_free(&places);
	return sums;
}

void
gputop_one_frame_open(struct gputop_one_frame *subject)
{
	static const struct gputop_frame_detail none;
	const struct gputop_frame *frame = subject->frame;
	const struct gputop_frame_detail *detail = frame && frame->detail ? frame->detail : &none;
	uint32_t shader_count;
	struct gputop_frame_shader *shaders = sum_shaders(detail, &shader_count);
	size_t time_count = 0;

	while (frame && time_in_row(frame, time_count) < GPUTOP_METRIC_COUNT)
		time_count++;
	subject->calls = LONGEST_FIRST(detail->calls, detail->call_count, total_ns);
	subject->draws = LONGEST_FIRST(detail->draws, detail->draw_count, gpu_ns);
	subject->shaders = LONGEST_FIRST(shaders, shader_count, gpu_ns);
	free(shaders);
	ADD_TABLE(draw_columns, detail->draw_count, draw_cell);
	ADD_TABLE(time_columns, time_count, time_cell);
	ADD_TABLE(stack_columns, subject->hitch ? subject->hitch->stack_depth : 0, stack_cell);
	ADD_TABLE(call_columns, detail->call_count, call_cell);
	ADD_TABLE(pass_columns, detail->pass_count, pass_cell);
	ADD_TABLE(shader_columns, shader_count, shader_cell);
}

void
gputop_one_frame_close(struct gputop_one_frame *subject)
{
	free(subject->calls);
	free(subject->draws);
	free(subject->shaders);
}

struct gputop_phrase
gputop_frame_counts(const struct gputop_frame *frame)
{
	struct gputop_phrase counts = { "" };

	for (enum gputop_metric metric = 0; metric < GPUTOP_METRIC_COUNT; metric++) {
		const char *label = gputop_metrics[metric].label;
		double count = gputop_frame_metric(frame, metric);

		if (gputop_metrics[metric].kind == GPUTOP_FIGURE_COUNT &&
		    (count > 0 || (count == 0 && metric == GPUTOP_METRIC_DRAWS)))
			gputop_phrase_add(&counts, "%c%s %s", tolower(*label), label + 1,
					  gputop_format_number(count).text);
	}
	return counts;
}
