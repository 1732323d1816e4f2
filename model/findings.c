#include "model/findings.h"

#include "model/cpu/cpu.h"
#include "model/cpu/summary.h"
#include "model/format.h"
#include "model/frames/pass_order.h"
#include "model/memory/summary.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Below these shares, a pass or a function is not worth a sentence. */
#define NOTABLE_PASS_SHARE 0.2
#define NOTABLE_CALL_SHARE 0.05

/* Takes over `text`. It goes after the others of its level. */
static struct gputop_finding *
add(struct gputop_findings *findings, enum gputop_finding_level level, char *text,
    const char *advice)
{
	struct gputop_finding *place = GPUTOP_APPEND(findings->items, findings->count);

	for (; place > findings->items && place[-1].level > level; place--)
		place[0] = place[-1];
	*place = (struct gputop_finding){ level, text, advice };
	return place;
}

/* One for each cause, in the order of their worst hitches. */
static void
find_hitches(struct gputop_findings *findings, const struct gputop_stream_summary *stream)
{
	bool told[GPUTOP_CAUSE_COUNT] = { false };

	for (size_t i = 0; i < stream->hitch_count; i++) {
		const struct gputop_hitch *hitch = &stream->hitches[i];
		const struct gputop_cause_info *cause = &gputop_causes[hitch->cause];
		int64_t count = stream->hitches_by_cause[hitch->cause];
		char *words;

		if (told[hitch->cause])
			continue;
		told[hitch->cause] = true;
		words = gputop_hitch_describe(stream->stream->context, hitch);
		add(findings, GPUTOP_FINDING_FAULT,
		    gputop_format("%" PRId64 " %s hitch%s %s", count, cause->key,
				  count == 1 ? ":" : "es. The worst:", words),
		    cause->advice)
			->hitch = hitch;
		free(words);
	}
}

static void
find_gaps(struct gputop_findings *findings, const struct gputop_stream_summary *stream)
{
	int64_t altered = 0;

	if (stream->lost > 0)
		add(findings, GPUTOP_FINDING_WARNING,
		    gputop_format("%" PRId64 " frames never reached gputop", stream->lost),
		    "They count as frames, but their times are unknown.");
	for (int i = 1; i < GPUTOP_EXPERIMENT_COMBINATIONS; i++)
		altered += stream->experiments[i].frames;
	if (altered > 0)
		add(findings, GPUTOP_FINDING_WARNING,
		    gputop_format("An experiment altered %" PRId64 " of these frames", altered),
		    NULL);
}

static void
find_errors(struct gputop_findings *findings, const struct gputop_stream_summary *stream)
{
	const uint32_t gl_debug_type_error = 0x824c;
	const struct gputop_context *context = stream->stream->context;
	const struct gputop_message *commonest = NULL;
	int64_t count = 0;

	for (uint32_t i = 0; i < context->message_count; i++) {
		const struct gputop_message *message = &context->messages[i];

		if (message->gl_type != gl_debug_type_error)
			continue;
		count = gputop_add_known(count, message->count);
		if (!commonest || message->count > commonest->count)
			commonest = message;
	}
	if (commonest)
		add(findings, GPUTOP_FINDING_WARNING,
		    gputop_format(
			    "%" PRId64 " GL error%s in the whole run%s %.200s", count,
			    count == 1 ? "" : "s",
			    count == commonest->count ? ":" : ". The commonest:", commonest->text),
		    NULL);
}

/* Goes down the tree for as long as one pass holds most of the time of the one around it. */
static void
find_pass(struct gputop_findings *findings, const struct gputop_stream_summary *stream)
{
	const struct gputop_context *context = stream->stream->context;
	struct gputop_pass_order order = gputop_order_passes(stream, SIZE_MAX);
	size_t at = 0;

	while (at + 1 < order.count &&
	       context->passes[stream->passes[order.rows[at + 1]].pass].depth == at + 1 &&
	       gputop_pass_share(&order, order.rows[at + 1]) >
		       gputop_pass_share(&order, order.rows[at]) / 2)
		at++;
	if (order.count > 1 && gputop_pass_share(&order, order.rows[at]) >= NOTABLE_PASS_SHARE) {
		char *path = gputop_context_pass_path(context, stream->passes[order.rows[at]].pass);

		add(findings, GPUTOP_FINDING_FACT,
		    gputop_format("Pass %s takes %.0f%% of the %s time", path,
				  100 * gputop_pass_share(&order, order.rows[at]),
				  order.by_gpu ? "GPU" : "frame"),
		    NULL);
		free(path);
	}
	free(order.rows);
}

static void
find_call(struct gputop_findings *findings, const struct gputop_stream_summary *stream)
{
	const struct gputop_call_summary *most = NULL;
	double most_share = NOTABLE_CALL_SHARE;

	for (size_t i = 0; i < stream->call_count && stream->duration_s > 0; i++) {
		const struct gputop_call_summary *call = &stream->calls[i];
		double share =
			(double)(call->total_ns - call->untimed_ns) / 1e9 / stream->duration_s;

		/* A call that is not made in most frames shows among the hitches. */
		if (share > most_share && share <= 1 && call->count > stream->frames / 2) {
			most = call;
			most_share = share;
		}
	}
	if (most)
		add(findings, GPUTOP_FINDING_FACT,
		    gputop_format("%s takes %.0f%% of the frame time, in %s calls a frame",
				  gputop_context_name(stream->stream->context, most->name),
				  100 * most_share,
				  gputop_format_number((double)most->count / (double)stream->frames)
					  .text),
		    NULL);
}

static void
find_in_cpu(struct gputop_findings *findings, const struct gputop_cpu_summary *cpu)
{
	for (size_t i = 0; i < cpu->finding_count; i++)
		add(findings, GPUTOP_FINDING_WARNING, gputop_strdup(cpu->findings[i].evidence),
		    cpu->findings[i].advice);
}

/* The largest leak and the busiest churn of the stream's process, or of each with no stream. */
static void
find_in_memory(struct gputop_findings *findings, const struct gputop_memory_summary *memory,
	       const struct gputop_stream_summary *stream)
{
	for (size_t i = 0; i < memory->count; i++) {
		const struct gputop_process_memory *process = &memory->items[i];

		if (stream && stream->stream->context->pid != process->process->pid)
			continue;
		if (process->leak_count)
			add(findings, GPUTOP_FINDING_FAULT,
			    gputop_format("GPU leak: %s", process->leaks->text),
			    "Delete these objects when they are done with, or use them again.");
		if (process->churn_count)
			add(findings, GPUTOP_FINDING_WARNING,
			    gputop_format("Churn: %s", process->churn->text),
			    "Make these objects once, and keep them from frame to frame.");
	}
}

struct gputop_findings
gputop_find_findings(const struct gputop_summary *run, const struct gputop_stream_summary *stream)
{
	static void (*const finders[])(struct gputop_findings *,
				       const struct gputop_stream_summary *) = {
		find_hitches, find_errors, find_gaps, find_pass, find_call,
	};
	struct gputop_findings findings = { 0 };

	for (size_t i = 0; stream && i < GPUTOP_COUNT(finders); i++)
		finders[i](&findings, stream);
	if (run && run->memory)
		find_in_memory(&findings, run->memory, stream);
	if (run && run->cpu)
		find_in_cpu(&findings, run->cpu);
	return findings;
}

void
gputop_findings_free(struct gputop_findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		free(findings->items[i].text);
	free(findings->items);
	*findings = (struct gputop_findings){ 0 };
}

bool
gputop_wants_cpu_samples(const struct gputop_stream_summary *stream)
{
	const struct gputop_session *session = stream->stream->context->session;

	if (gputop_cpu_has_data(session->cpu) ||
	    !gputop_properties_get(&session->run, GPUTOP_RUN_VERSION, NULL) ||
	    strstr(gputop_properties_get(&session->run, GPUTOP_RUN_OPTIONS, ""), "--cpu"))
		return false;
	return stream->judgement.verdict == GPUTOP_VERDICT_CPU ||
	       stream->hitches_by_cause[GPUTOP_CAUSE_CPU] > 0;
}
