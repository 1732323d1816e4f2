#include "capture/frames/summaries.h"

#include "model/frames/analysis.h"
#include "util/memory.h"

#define METHOD 2 /* as version 1 numbered its way of summarizing */

struct summary_row {
	uint32_t stream;
	int32_t method;
	struct gputop_range range;
	struct gputop_stream_summary summary;
	const char *evidence, *advice;
};

#define SUMMARY_COLUMN(member) GPUTOP_COLUMN(#member, struct summary_row, summary.member)

static const struct gputop_stored_column summary_columns[] = {
	GPUTOP_COLUMN("stream", struct summary_row, stream),
	GPUTOP_COLUMN("method", struct summary_row, method),
	GPUTOP_COLUMN("begin_ns", struct summary_row, range.begin_ns, .optional = true),
	GPUTOP_COLUMN("end_ns", struct summary_row, range.end_ns),
	SUMMARY_COLUMN(frames),
	SUMMARY_COLUMN(lost),
	SUMMARY_COLUMN(duration_s),
	SUMMARY_COLUMN(fps),
	SUMMARY_COLUMN(low_1pct_fps),
	SUMMARY_COLUMN(width),
	SUMMARY_COLUMN(height),
	SUMMARY_COLUMN(swap_interval),
	GPUTOP_COLUMN("verdict", struct summary_row, summary.judgement.verdict),
	GPUTOP_COLUMN("evidence", struct summary_row, evidence),
	GPUTOP_COLUMN("advice", struct summary_row, advice),
};

enum stat_kind {
	METRIC,
	COUNTER,
	PASS_GPU,
	PASS_CPU,
	EXPERIMENT_FRAME,
	EXPERIMENT_GPU,
	HISTOGRAM,
	VERDICT,
	CAUSE,
};

struct stat_row {
	uint32_t stream, kind, item;
	struct gputop_stat stat;
	double share;
};

#define STAT_COLUMN(member) GPUTOP_COLUMN(#member, struct stat_row, stat.member)

static const struct gputop_stored_column stat_columns[] = {
	GPUTOP_COLUMN("stream", struct stat_row, stream),
	GPUTOP_COLUMN("kind", struct stat_row, kind),
	GPUTOP_COLUMN("item", struct stat_row, item),
	STAT_COLUMN(count),
	STAT_COLUMN(mean),
	STAT_COLUMN(min),
	STAT_COLUMN(p50),
	STAT_COLUMN(p95),
	STAT_COLUMN(p99),
	STAT_COLUMN(max),
	GPUTOP_COLUMN("share", struct stat_row, share),
};

struct call_row {
	uint32_t stream;
	struct gputop_call_summary call;
};

#define CALL_COLUMN(member) GPUTOP_COLUMN(#member, struct call_row, call.member, .optional = true)

static const struct gputop_stored_column call_columns[] = {
	GPUTOP_COLUMN("stream", struct call_row, stream),
	CALL_COLUMN(name),
	CALL_COLUMN(call_class),
	CALL_COLUMN(count),
	CALL_COLUMN(total_ns),
	CALL_COLUMN(longest_ns),
	CALL_COLUMN(bytes),
};

struct hitch_row {
	uint32_t stream;
	struct gputop_hitch hitch;
};

#define HITCH_COLUMN(member)                                                                       \
	GPUTOP_COLUMN(#member, struct hitch_row, hitch.member, .optional = true)

static const struct gputop_stored_column hitch_columns[] = {
	GPUTOP_COLUMN("stream", struct hitch_row, stream),
	HITCH_COLUMN(frame),
	HITCH_COLUMN(end_ns),
	HITCH_COLUMN(frame_ns),
	HITCH_COLUMN(typical_ns),
	HITCH_COLUMN(cause),
	HITCH_COLUMN(cause_ns),
	HITCH_COLUMN(call),
	HITCH_COLUMN(pass),
	HITCH_COLUMN(tid),
};

static const struct gputop_stored_table summaries = {
	GPUTOP_TABLE("summaries", struct summary_row, summary_columns),
	.key_columns = 1,
};
static const struct gputop_stored_table stats = {
	GPUTOP_TABLE("summary_stats", struct stat_row, stat_columns),
};
static const struct gputop_stored_table calls = {
	GPUTOP_TABLE("summary_calls", struct call_row, call_columns),
};
static const struct gputop_stored_table hitches = {
	GPUTOP_TABLE("summary_hitches", struct hitch_row, hitch_columns),
};

const struct gputop_section gputop_summaries_section = {
	.tables = (const struct gputop_stored_table *const[]){ &summaries, &stats, &calls, &hitches,
							       NULL },
};

#define ADD_STAT(kind, item, stat, share)                                                          \
	gputop_batch_add(batch, &stats,                                                            \
			 &(struct stat_row){ summary->stream->id, kind, item, stat, share })
#define ADD_MEAN(kind, item, count, mean)                                                          \
	ADD_STAT(kind, item, ((struct gputop_stat){ count, mean, NAN, NAN, NAN, NAN, NAN }), NAN)

static void
write_stats(struct gputop_batch *batch, const struct gputop_stream_summary *summary)
{
	for (uint32_t i = 0; i <= GPUTOP_METRIC_DISPATCHES; i++)
		ADD_STAT(METRIC, i, summary->metrics[i], NAN);
	for (size_t i = 0; i < summary->counter_count; i++)
		ADD_STAT(COUNTER, summary->counters[i].counter, summary->counters[i].stat, NAN);
	for (size_t i = 0; i < summary->pass_count; i++) {
		const struct gputop_pass_summary *pass = &summary->passes[i];

		ADD_STAT(PASS_GPU, pass->pass, pass->gpu_ms, pass->gpu_share);
		ADD_STAT(PASS_CPU, pass->pass, pass->cpu_ms, pass->cpu_share);
	}
	for (uint32_t i = 0; i < GPUTOP_EXPERIMENT_COMBINATIONS; i++) {
		const struct gputop_experiment_summary *experiment = &summary->experiments[i];

		ADD_MEAN(EXPERIMENT_FRAME, i, experiment->frames, experiment->frame_ms);
		ADD_MEAN(EXPERIMENT_GPU, i, experiment->frames, experiment->gpu_ms);
	}
	for (uint32_t i = 0; i < GPUTOP_HISTOGRAM_BINS; i++) {
		if (summary->histogram[i])
			ADD_MEAN(HISTOGRAM, i, summary->histogram[i], NAN);
	}
	for (uint32_t i = 0; i < GPUTOP_VERDICT_COUNT; i++)
		ADD_MEAN(VERDICT, i, summary->judgement.windows[i], NAN);
	for (uint32_t i = 0; i < GPUTOP_CAUSE_COUNT; i++)
		ADD_MEAN(CAUSE, i, summary->hitches_by_cause[i], NAN);
}

void
gputop_summaries_write(struct gputop_batch *batch, const struct gputop_session *session)
{
	struct summary_row row = { .method = METHOD, .range = session->range };
	const struct gputop_stream_summary *summary = &row.summary;

	if (row.range.begin_ns <= session->start_ns)
		row.range.begin_ns = GPUTOP_UNKNOWN;
	for (const struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));) {
		row.stream = stream->id;
		gputop_summarize_stream_run(stream, &row.summary);
		row.evidence = summary->judgement.evidence;
		row.advice = summary->judgement.advice;
		gputop_batch_add(batch, &summaries, &row);
		write_stats(batch, summary);
		for (size_t i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++)
			gputop_batch_add(
				batch, &calls,
				&(struct call_row){ stream->id, summary->call_classes[i] });
		for (size_t i = 0; i < summary->call_count; i++)
			gputop_batch_add(batch, &calls,
					 &(struct call_row){ stream->id, summary->calls[i] });
		for (size_t i = 0; i < summary->hitch_count; i++)
			gputop_batch_add(batch, &hitches,
					 &(struct hitch_row){ stream->id, summary->hitches[i] });
		gputop_stream_summary_free(&row.summary);
	}
}
