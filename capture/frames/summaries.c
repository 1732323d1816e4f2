#include "capture/frames/summaries.h"

#include "capture/frames/tables.h"
#include "model/cpu/cpu.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Raise this when the model summarizes differently: older captures are then scanned instead. */
#define METHOD 2

struct gputop_summaries {
	struct gputop_frames_state *gl;
	struct gputop_stream_summary *streams; /* by the stream's id in the session */
	size_t stream_count;
	size_t usable_count;
	int64_t frames;
};

/* Returns NULL if the file has no such stream. */
static struct gputop_stream_summary *
find_summary(const struct gputop_loading *loading, uint32_t id)
{
	struct gputop_summaries *summaries = loading->state;
	struct gputop_stream *stream = gputop_frames_find_stream(summaries->gl, id);

	if (!stream)
		return NULL;
	summaries->streams[stream->id - 1].stream = stream;
	return &summaries->streams[stream->id - 1];
}

struct summary_row {
	uint32_t stream;
	int32_t method;
	struct gputop_range range;
	struct gputop_stream_summary summary;
	const char *evidence, *advice;
};

static bool
load_summary(struct gputop_loading *loading, const void *data)
{
	const struct summary_row *row = data;
	struct gputop_summaries *summaries = loading->state;
	struct gputop_stream_summary *summary = find_summary(loading, row->stream);
	struct gputop_range range = loading->session->range;

	if (!summary)
		return false;

	const struct gputop_stream *stream = summary->stream;
	struct gputop_judgement *judgement = &summary->judgement;
	*summary = row->summary;
	summary->stream = stream;
	summaries->frames = gputop_add_known(summaries->frames, summary->frames);
	summaries->usable_count += row->method == METHOD && row->range.begin_ns == range.begin_ns &&
				   row->range.end_ns == range.end_ns;
	return memccpy(judgement->evidence, row->evidence, '\0', sizeof(judgement->evidence)) &&
	       memccpy(judgement->advice, row->advice, '\0', sizeof(judgement->advice));
}

#define SUMMARY_COLUMN(member, ...)                                                                \
	GPUTOP_COLUMN(#member, struct summary_row, summary.member, __VA_ARGS__)

static const struct gputop_stored_column summary_columns[] = {
	GPUTOP_COLUMN("stream", struct summary_row, stream),
	GPUTOP_COLUMN("method", struct summary_row, method),
	GPUTOP_COLUMN("begin_ns", struct summary_row, range.begin_ns, .optional = true),
	GPUTOP_COLUMN("end_ns", struct summary_row, range.end_ns),
	SUMMARY_COLUMN(frames, GPUTOP_AS_AMOUNT),
	SUMMARY_COLUMN(lost, GPUTOP_AS_AMOUNT),
	SUMMARY_COLUMN(duration_s),
	SUMMARY_COLUMN(fps),
	SUMMARY_COLUMN(low_1pct_fps),
	SUMMARY_COLUMN(width),
	SUMMARY_COLUMN(height),
	SUMMARY_COLUMN(swap_interval),
	GPUTOP_COLUMN("verdict", struct summary_row, summary.judgement.verdict,
		      GPUTOP_AS_BELOW(GPUTOP_VERDICT_COUNT)),
	GPUTOP_COLUMN("evidence", struct summary_row, evidence),
	GPUTOP_COLUMN("advice", struct summary_row, advice),
};

static const struct gputop_stored_table summary_table = {
	GPUTOP_TABLE("summaries", struct summary_row, summary_columns),
	.key_columns = 1,
	.load = load_summary,
};

/* Everything else in a summary is a list, whose entries share two tables. */
enum stat_kind {
	STAT_METRIC,
	STAT_COUNTER,
	STAT_PASS_GPU,
	STAT_PASS_CPU, /* follows the pass's STAT_PASS_GPU */
	STAT_EXPERIMENT_FRAME,
	STAT_EXPERIMENT_GPU,
	STAT_HISTOGRAM, /* these three have only a count */
	STAT_VERDICT,
	STAT_CAUSE,
	STAT_KIND_COUNT,
};

struct stat_row {
	uint32_t stream;
	enum stat_kind kind;
	uint32_t item;
	struct gputop_stat stat;
	double share;
};

static bool
load_pass_stat(struct gputop_stream_summary *summary, const struct stat_row *row)
{
	if (row->kind == STAT_PASS_GPU) {
		*GPUTOP_APPEND(summary->passes, summary->pass_count) = (struct gputop_pass_summary){
			.pass = row->item, .gpu_ms = row->stat, .gpu_share = row->share
		};
		return true;
	}
	if (!summary->pass_count)
		return false;
	summary->passes[summary->pass_count - 1].cpu_ms = row->stat;
	summary->passes[summary->pass_count - 1].cpu_share = row->share;
	return true;
}

static bool
load_stat(struct gputop_loading *loading, const void *data)
{
	const struct stat_row *row = data;
	struct gputop_stream_summary *summary = find_summary(loading, row->stream);

	if (!summary)
		return false;

	const struct gputop_context *context = summary->stream->context;
	const uint32_t item_counts[STAT_KIND_COUNT] = {
		GPUTOP_METRIC_COUNT,
		context->counter_count,
		context->pass_count,
		context->pass_count,
		GPUTOP_EXPERIMENT_COMBINATIONS,
		GPUTOP_EXPERIMENT_COMBINATIONS,
		GPUTOP_HISTOGRAM_BINS,
		GPUTOP_VERDICT_COUNT,
		GPUTOP_CAUSE_COUNT,
	};
	if (row->item >= item_counts[row->kind])
		return false;

	switch (row->kind) {
	case STAT_METRIC:
		summary->metrics[row->item] = row->stat;
		return true;
	case STAT_COUNTER:
		*GPUTOP_APPEND(summary->counters, summary->counter_count) =
			(struct gputop_counter_summary){ row->item, row->stat };
		return true;
	case STAT_EXPERIMENT_FRAME:
		summary->experiments[row->item].frames = (int64_t)row->stat.count;
		summary->experiments[row->item].frame_ms = row->stat.mean;
		return true;
	case STAT_EXPERIMENT_GPU:
		summary->experiments[row->item].gpu_ms = row->stat.mean;
		return true;
	case STAT_HISTOGRAM:
		summary->histogram[row->item] = row->stat.count;
		return true;
	case STAT_VERDICT:
		summary->judgement.windows[row->item] = row->stat.count;
		return true;
	case STAT_CAUSE:
		summary->hitches_by_cause[row->item] = (int64_t)row->stat.count;
		return true;
	default:
		return load_pass_stat(summary, row);
	}
}

#define STAT_COLUMN(member, ...) GPUTOP_COLUMN(#member, struct stat_row, stat.member, __VA_ARGS__)

static const struct gputop_stored_column stat_columns[] = {
	GPUTOP_COLUMN("stream", struct stat_row, stream),
	GPUTOP_COLUMN("kind", struct stat_row, kind, GPUTOP_AS_BELOW(STAT_KIND_COUNT)),
	GPUTOP_COLUMN("item", struct stat_row, item),
	STAT_COLUMN(count, GPUTOP_AS_AMOUNT),
	STAT_COLUMN(mean),
	STAT_COLUMN(min),
	STAT_COLUMN(p50),
	STAT_COLUMN(p95),
	STAT_COLUMN(p99),
	STAT_COLUMN(max),
	GPUTOP_COLUMN("share", struct stat_row, share),
};

static const struct gputop_stored_table stat_table = {
	GPUTOP_TABLE("summary_stats", struct stat_row, stat_columns),
	.load = load_stat,
};

struct call_row {
	uint32_t stream;
	struct gputop_call_summary call;
};

static bool
load_call(struct gputop_loading *loading, const void *data)
{
	const struct call_row *row = data;
	struct gputop_stream_summary *summary = find_summary(loading, row->stream);

	if (summary && row->call.name == GPUTOP_NONE)
		summary->call_classes[row->call.call_class] = row->call;
	else if (summary)
		*GPUTOP_APPEND(summary->calls, summary->call_count) = row->call;
	return summary;
}

#define CALL_COLUMN(member, ...) GPUTOP_COLUMN(#member, struct call_row, call.member, __VA_ARGS__)

static const struct gputop_stored_column call_columns[] = {
	GPUTOP_COLUMN("stream", struct call_row, stream),
	CALL_COLUMN(name, .optional = true),
	CALL_COLUMN(call_class, GPUTOP_AS_BELOW(GPUTOP_CALL_CLASS_COUNT)),
	CALL_COLUMN(count, .max = INT64_MAX, .optional = true),
	CALL_COLUMN(total_ns, .max = INT64_MAX, .optional = true),
	CALL_COLUMN(longest_ns, .max = INT64_MAX, .optional = true),
	CALL_COLUMN(bytes, .max = INT64_MAX, .optional = true),
};

static const struct gputop_stored_table call_table = {
	GPUTOP_TABLE("summary_calls", struct call_row, call_columns),
	.load = load_call,
};

struct hitch_row {
	uint32_t stream;
	struct gputop_hitch hitch;
};

static bool
load_hitch(struct gputop_loading *loading, const void *data)
{
	const struct hitch_row *row = data;
	struct gputop_stream_summary *summary = find_summary(loading, row->stream);
	uint32_t pass = row->hitch.pass;

	if (!summary || (pass != GPUTOP_NONE && pass >= summary->stream->context->pass_count))
		return false;
	*GPUTOP_APPEND(summary->hitches, summary->hitch_count) = row->hitch;
	return true;
}

#define HITCH_COLUMN(member, ...)                                                                  \
	GPUTOP_COLUMN(#member, struct hitch_row, hitch.member, __VA_ARGS__)

static const struct gputop_stored_column hitch_columns[] = {
	GPUTOP_COLUMN("stream", struct hitch_row, stream),
	HITCH_COLUMN(frame, GPUTOP_AS_AMOUNT),
	HITCH_COLUMN(end_ns, GPUTOP_AS_TIME),
	HITCH_COLUMN(frame_ns, .max = GPUTOP_MAX_TIME_NS),
	HITCH_COLUMN(typical_ns, .max = GPUTOP_MAX_TIME_NS),
	HITCH_COLUMN(cause, GPUTOP_AS_BELOW(GPUTOP_CAUSE_COUNT)),
	HITCH_COLUMN(cause_ns, .max = GPUTOP_MAX_TIME_NS, .optional = true),
	HITCH_COLUMN(call, .optional = true),
	HITCH_COLUMN(pass, .optional = true),
	HITCH_COLUMN(tid),
};

static const struct gputop_stored_table hitch_table = {
	GPUTOP_TABLE("summary_hitches", struct hitch_row, hitch_columns),
	.load = load_hitch,
};

const struct gputop_stored_table *const gputop_summary_tables[] = {
	&summary_table, &stat_table, &call_table, &hitch_table, NULL,
};

struct stat_writer {
	struct gputop_batch *batch;
	uint32_t stream;
};

static void
write_stat(struct stat_writer writer, enum stat_kind kind, uint32_t item, struct gputop_stat stat,
	   double share)
{
	gputop_batch_add(writer.batch, &stat_table,
			 &(struct stat_row){ writer.stream, kind, item, stat, share });
}

static void
write_mean(struct stat_writer writer, enum stat_kind kind, uint32_t item, uint64_t count,
	   double mean)
{
	write_stat(writer, kind, item, (struct gputop_stat){ count, mean, NAN, NAN, NAN, NAN, NAN },
		   NAN);
}

static void
write_stats(struct stat_writer writer, const struct gputop_stream_summary *summary)
{
	for (uint32_t i = 0; i < GPUTOP_METRIC_COUNT; i++)
		write_stat(writer, STAT_METRIC, i, summary->metrics[i], NAN);
	for (size_t i = 0; i < summary->counter_count; i++)
		write_stat(writer, STAT_COUNTER, summary->counters[i].counter,
			   summary->counters[i].stat, NAN);
	for (size_t i = 0; i < summary->pass_count; i++) {
		const struct gputop_pass_summary *pass = &summary->passes[i];

		write_stat(writer, STAT_PASS_GPU, pass->pass, pass->gpu_ms, pass->gpu_share);
		write_stat(writer, STAT_PASS_CPU, pass->pass, pass->cpu_ms, pass->cpu_share);
	}
	for (uint32_t i = 0; i < GPUTOP_EXPERIMENT_COMBINATIONS; i++) {
		const struct gputop_experiment_summary *experiment = &summary->experiments[i];

		write_mean(writer, STAT_EXPERIMENT_FRAME, i, experiment->frames,
			   experiment->frame_ms);
		write_mean(writer, STAT_EXPERIMENT_GPU, i, experiment->frames, experiment->gpu_ms);
	}
	for (uint32_t i = 0; i < GPUTOP_HISTOGRAM_BINS; i++) {
		if (summary->histogram[i])
			write_mean(writer, STAT_HISTOGRAM, i, summary->histogram[i], NAN);
	}
	for (uint32_t i = 0; i < GPUTOP_VERDICT_COUNT; i++)
		write_mean(writer, STAT_VERDICT, i, summary->judgement.windows[i], NAN);
	for (uint32_t i = 0; i < GPUTOP_CAUSE_COUNT; i++)
		write_mean(writer, STAT_CAUSE, i, summary->hitches_by_cause[i], NAN);
}

static void
write_summary(struct gputop_batch *batch, const struct gputop_stream_summary *summary,
	      struct gputop_range range)
{
	uint32_t id = summary->stream->id;

	gputop_batch_add(batch, &summary_table,
			 &(struct summary_row){ id, METHOD, range, *summary,
						summary->judgement.evidence,
						summary->judgement.advice });
	write_stats((struct stat_writer){ batch, id }, summary);
	for (size_t i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++)
		gputop_batch_add(batch, &call_table,
				 &(struct call_row){ id, summary->call_classes[i] });
	for (size_t i = 0; i < summary->call_count; i++)
		gputop_batch_add(batch, &call_table, &(struct call_row){ id, summary->calls[i] });
	for (size_t i = 0; i < summary->hitch_count; i++)
		gputop_batch_add(batch, &hitch_table,
				 &(struct hitch_row){ id, summary->hitches[i] });
}

void
gputop_summaries_write(struct gputop_batch *batch, const struct gputop_session *session)
{
	struct gputop_range range = session->range;

	if (range.begin_ns <= session->start_ns)
		range.begin_ns = INT64_MIN;
	for (const struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));) {
		struct gputop_stream_summary summary;

		gputop_summarize_stream_run(stream, &summary);
		write_summary(batch, &summary, range);
		gputop_stream_summary_free(&summary);
	}
}

int
gputop_summaries_read(struct gputop_reader *reader, struct gputop_loading loading,
		      struct gputop_summaries **usable, struct gputop_error *error)
{
	const struct gputop_session *session = loading.session;

	/* The CPU's part of a report needs the frames, to find the samples in slow ones. */
	if (gputop_cpu_has_data(session->cpu) ||
	    session->context_count > session->retention.contexts)
		return 0;

	struct gputop_summaries *summaries = gputop_alloc(1, sizeof(*summaries));
	summaries->gl = loading.state;
	summaries->stream_count = session->last_stream_id;
	summaries->streams = gputop_alloc(summaries->stream_count, sizeof(*summaries->streams));
	loading.state = summaries;

	int result = gputop_reader_load(reader, &summary_table, loading, error);
	bool use = summaries->usable_count == summaries->stream_count &&
		   summaries->frames >= GPUTOP_STORED_SUMMARY_FRAMES;
	for (size_t i = 1; use && result == 0 && gputop_summary_tables[i]; i++)
		result = gputop_reader_load(reader, gputop_summary_tables[i], loading, error);
	if (use && result == 0)
		*usable = summaries;
	else
		gputop_summaries_free(summaries);
	return result;
}

struct gputop_summary *
gputop_summaries_apply(struct gputop_summaries *summaries, const struct gputop_session *session)
{
	struct gputop_summary *summary = gputop_summarize_run(session);

	for (size_t i = 0; i < summary->stream_count; i++) {
		struct gputop_stream_summary empty = summary->streams[i];
		struct gputop_stream_summary *stored = &summaries->streams[empty.stream->id - 1];

		if (stored->stream) {
			summary->streams[i] = *stored;
			*stored = empty;
		}
	}
	return summary;
}

void
gputop_summaries_free(struct gputop_summaries *summaries)
{
	if (!summaries)
		return;
	for (size_t i = 0; i < summaries->stream_count; i++)
		gputop_stream_summary_free(&summaries->streams[i]);
	free(summaries->streams);
	free(summaries);
}
