/* A run's measures: finding them, and measuring the run block by block. */
#include "model/compare/measure.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

const struct gputop_measure *
gputop_measures_find(const struct gputop_measures *measures, const char *key)
{
	uint32_t index = gputop_index_find(&measures->keys, key, strlen(key));

	return index == GPUTOP_NONE ? NULL : &measures->items[index];
}

double
gputop_measures_value(const struct gputop_measures *measures, const struct gputop_measure *like)
{
	const struct gputop_measure *measure = gputop_measures_find(measures, like->key);

	if (measure)
		return measure->value;
	return like->flags & GPUTOP_MEASURE_ABSENT_IS_ZERO && measures->measured[like->group] ? 0
											      : NAN;
}

double
gputop_measure_ms_per_unit(const struct gputop_measure *measure)
{
	return strcmp(measure->unit, "ms") == 0 ? 1 : strcmp(measure->unit, "s") == 0 ? 1000 : NAN;
}

void
gputop_measures_free(struct gputop_measures *measures)
{
	for (size_t i = 0; i < measures->count; i++) {
		free(measures->items[i].key);
		free(measures->items[i].name);
		free(measures->items[i].label);
		free(measures->items[i].unit);
	}
	free(measures->items);
	free(measures->title);
	gputop_index_free(&measures->keys);
	gputop_properties_free(&measures->settings);
}

bool
gputop_process_matches(const struct gputop_context *context, const char *process)
{
	return !process ||
	       gputop_process_is(context->pid,
				 gputop_context_info(context, GPUTOP_INFO_COMMAND, ""), process);
}

bool
gputop_stream_is_measured(const struct gputop_stream_summary *summary, const char *process)
{
	return summary->metrics[GPUTOP_METRIC_FRAME].count &&
	       gputop_process_matches(summary->stream->context, process);
}

const struct gputop_stream_summary *
gputop_busiest_stream(const struct gputop_summary *summary, const char *process)
{
	const struct gputop_stream_summary *busiest = NULL;

	for (size_t i = 0; i < summary->stream_count; i++) {
		const struct gputop_stream_summary *stream = &summary->streams[i];

		if (gputop_stream_is_measured(stream, process) &&
		    (!busiest || stream->frames > busiest->frames))
			busiest = stream;
	}
	return busiest;
}

/* Pids change from run to run, and processes race to make their contexts. */
static int
compare_streams(const void *left, const void *right)
{
	const struct gputop_stream_summary *a = *(const struct gputop_stream_summary *const *)left;
	const struct gputop_stream_summary *b = *(const struct gputop_stream_summary *const *)right;
	const struct gputop_context *x = a->stream->context, *y = b->stream->context;
	int order = strcmp(gputop_context_info(x, GPUTOP_INFO_COMMAND, ""),
			   gputop_context_info(y, GPUTOP_INFO_COMMAND, ""));

	if (order || x->number != y->number)
		return order ? order : x->number < y->number ? -1 : 1;
	return (a > b) - (a < b);
}

/* Returns the streams that a run has, in its order, to be freed. */
static const struct gputop_stream_summary **
select_streams(const struct gputop_summary *summary, const char *process, size_t *count)
{
	const struct gputop_stream_summary **streams =
		gputop_alloc(summary->stream_count + 1, sizeof(*streams));

	*count = 0;
	for (size_t i = 0; i < summary->stream_count; i++) {
		if (gputop_stream_is_measured(&summary->streams[i], process))
			streams[(*count)++] = &summary->streams[i];
	}
	if (*count > GPUTOP_MAX_COMPARED_STREAMS) {
		streams[0] = gputop_busiest_stream(summary, process);
		*count = 1;
	}
	qsort(streams, *count, sizeof(*streams), compare_streams);
	return streams;
}

struct gputop_run *
gputop_run_measure(const struct gputop_summary *summary, const char *name, const char *process)
{
	const struct gputop_stream_summary *busiest = gputop_busiest_stream(summary, process);
	struct gputop_run *run = gputop_alloc(1, sizeof(*run));
	const struct gputop_stream_summary **streams =
		select_streams(summary, process, &run->stream_count);

	run->name = gputop_strdup(name);
	run->streams = gputop_alloc(run->stream_count, sizeof(*run->streams));
	for (size_t i = 0; i < run->stream_count; i++)
		run->streams[i] = gputop_measure_stream(streams[i]);
	run->rest = gputop_measure_rest(summary, busiest ? busiest->frames : 0, process);
	free(streams);
	return run;
}

/* Takes over `part`. */
static void
set_block(struct gputop_measures *whole, size_t block, struct gputop_measures part)
{
	for (size_t i = 0; i < whole->count; i++) {
		struct gputop_measure *measure = &whole->items[i];

		measure->blocks[block] =
			gputop_measures_value(&part, measure) *
			(measure->flags & GPUTOP_MEASURE_TOTAL ? GPUTOP_BLOCKS : 1);
		if (measure->flags & GPUTOP_MEASURE_WHOLE)
			measure->blocks[block] = measure->value;
	}
	gputop_measures_free(&part);
}

/* Blocks have equal numbers of the busiest stream's frames; without one, equal lengths. */
static int64_t
block_edge_ns(const struct gputop_summary *summary, const struct gputop_stream_summary *busiest,
	      size_t block)
{
	const struct gputop_session *session = summary->session;
	struct gputop_range range = summary->range;

	if (block == 0 || block == GPUTOP_BLOCKS)
		return block ? range.end_ns : range.begin_ns;
	if (!busiest) {
		int64_t begin_ns =
			range.begin_ns > session->start_ns ? range.begin_ns : session->start_ns;
		int64_t end_ns = range.end_ns < session->end_ns ? range.end_ns : session->end_ns;

		return begin_ns + (end_ns - begin_ns) / GPUTOP_BLOCKS * (int64_t)block;
	}

	size_t first = gputop_stream_search(busiest->stream, range.begin_ns);
	size_t count = gputop_stream_search(busiest->stream, range.end_ns) - first;
	if (!count)
		return range.begin_ns;
	return gputop_stream_frame(busiest->stream, first + count * block / GPUTOP_BLOCKS)->end_ns;
}

void
gputop_run_measure_blocks(struct gputop_run *run, const struct gputop_summary *summary,
			  const char *process)
{
	const struct gputop_stream_summary *busiest = gputop_busiest_stream(summary, process);
	size_t count;
	const struct gputop_stream_summary **streams = select_streams(summary, process, &count);

	for (size_t block = 0; block < GPUTOP_BLOCKS; block++) {
		struct gputop_range range = { block_edge_ns(summary, busiest, block),
					      block_edge_ns(summary, busiest, block + 1) };
		struct gputop_summary *part = gputop_summarize_range(summary->session, range);
		int64_t frames = busiest ? part->streams[busiest - summary->streams].frames : 0;

		for (size_t i = 0; i < count; i++)
			set_block(&run->streams[i], block,
				  gputop_measure_stream(
					  &part->streams[streams[i] - summary->streams]));
		set_block(&run->rest, block, gputop_measure_rest(part, frames, process));
		gputop_summary_free(part);
	}
	free(streams);
}

void
gputop_run_free(struct gputop_run *run)
{
	if (!run)
		return;
	for (size_t i = 0; i < run->stream_count; i++)
		gputop_measures_free(&run->streams[i]);
	gputop_measures_free(&run->rest);
	free(run->streams);
	free(run->name);
	free(run);
}
