#include "model/findings.h"

#include "model/cpu/cpu.h"
#include "model/cpu/summary.h"
#include "model/format.h"
#include "model/frames/pass_order.h"
#include "model/memory/summary.h"
#include "util/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Below these shares, a pass, shader or function is not worth a sentence. */
#define NOTABLE_SHARE 0.2
#define NOTABLE_CALL_SHARE 0.05
#define NOTABLE_COST_PCT 5
/* A shorter hitch costs at most one refresh at 60 Hz, and matters less than a leak. */
#define NOTABLE_HITCH_NS (34 * GPUTOP_NS_PER_MS)

/* Takes over `text`. It goes after the others of its level. */
static struct gputop_finding *
add(struct gputop_findings *findings, enum gputop_finding_level level, char *text,
    const char *advice)
{
	struct gputop_finding *place = GPUTOP_APPEND(findings->items, findings->count);

	for (; place > findings->items && place[-1].level > level; place--)
		place[0] = place[-1];
	*text = (char)toupper((unsigned char)*text);
	*place = (struct gputop_finding){ level, text, advice };
	return place;
}

static const struct gputop_pattern *
pattern_of(const struct gputop_stream_summary *stream, enum gputop_cause cause)
{
	for (size_t i = 0; i < stream->pattern_count; i++) {
		if (stream->hitches[stream->patterns[i].example].cause == cause)
			return &stream->patterns[i];
	}
	return NULL;
}

/* The hitches of one kind and cause, without those of start-up and of a pattern. */
static int64_t
count_alike(const struct gputop_stream_summary *stream, const struct gputop_hitch *hitch)
{
	const struct gputop_pattern *pattern = pattern_of(stream, hitch->cause);
	int64_t listed = 0, alike = 0;

	for (const struct gputop_hitch *other = stream->hitches;
	     other < stream->hitches + stream->hitch_count; other++) {
		listed += other->cause == hitch->cause;
		alike += other->cause == hitch->cause && other->kind == hitch->kind &&
			 !other->loading && !other->recurs;
	}
	/* What a full list leaves out is short. */
	if (hitch->kind == GPUTOP_HITCH_SPIKE && !pattern)
		alike += stream->hitches_by_cause[hitch->cause] - listed;
	return alike;
}

static char *
describe_alike(const struct gputop_stream_summary *stream, const struct gputop_hitch *hitch)
{
	static const char *const names[GPUTOP_HITCH_KIND_COUNT][2] = {
		[GPUTOP_HITCH_SPIKE] = { "hitch", "hitches" },
		[GPUTOP_HITCH_STRETCH] = { "slow stretch", "slow stretches" },
		[GPUTOP_HITCH_HANG] = { "hang", "hangs" },
	};
	bool names_cause =
		hitch->kind == GPUTOP_HITCH_SPIKE && hitch->cause != GPUTOP_CAUSE_UNKNOWN;
	int64_t count = count_alike(stream, hitch);
	char *words = gputop_hitch_describe(stream->stream->context, hitch);
	char *text = gputop_format("%" PRId64 " %s%s%s%s %s", count,
				   names_cause ? gputop_causes[hitch->cause].key : "",
				   names_cause ? " " : "", names[hitch->kind][count > 1],
				   count > 1 ? ". The worst was" : ",", words);

	free(words);
	return text;
}

/* One for each pattern, and for each kind and cause, in the order of their worst hitches. */
static void
find_hitches(struct gputop_findings *findings, const struct gputop_stream_summary *stream)
{
	bool told[GPUTOP_CAUSE_COUNT][GPUTOP_HITCH_KIND_COUNT + 1] = { 0 };

	for (size_t i = 0; i < stream->hitch_count && !stream->hitches[i].loading; i++) {
		const struct gputop_hitch *hitch = &stream->hitches[i];
		const struct gputop_pattern *pattern =
			hitch->recurs ? pattern_of(stream, hitch->cause) : NULL;
		bool *is_told =
			&told[hitch->cause][pattern ? GPUTOP_HITCH_KIND_COUNT : hitch->kind];

		if (*is_told)
			continue;
		*is_told = true;
		if (pattern)
			hitch = &stream->hitches[pattern->example];
		add(findings,
		    pattern || hitch->duration_ns >= NOTABLE_HITCH_NS ? GPUTOP_FINDING_FAULT
								      : GPUTOP_FINDING_WARNING,
		    pattern ? gputop_pattern_describe(stream, pattern)
			    : describe_alike(stream, hitch),
		    gputop_hitch_advice(stream->stream->context, hitch))
			->hitch = hitch;
	}
}

static void
find_start_up(struct gputop_findings *findings, const struct gputop_stream_summary *stream)
{
	for (size_t i = 0; i < stream->hitch_count; i++) {
		if (stream->hitches[i].loading) {
			char *words =
				gputop_hitch_describe(stream->stream->context, &stream->hitches[i]);

			add(findings, GPUTOP_FINDING_FACT,
			    gputop_format("Slowest in start-up was %s", words), NULL)
				->hitch = &stream->hitches[i];
			free(words);
			return;
		}
	}
}

static void
find_shader(struct gputop_findings *findings, const struct gputop_stream_summary *stream)
{
	const struct gputop_context *context = stream->stream->context;
	const struct gputop_shader_summary *most = stream->shaders;

	if (stream->shader_count > 1 && most->gpu_share >= NOTABLE_SHARE &&
	    gputop_context_trusts_gpu_time(context))
		add(findings, GPUTOP_FINDING_FACT,
		    gputop_format("Shader %s takes %.0f%% of the GPU time: %s in %s draws a frame",
				  context->shaders[most->shader].name, 100 * most->gpu_share,
				  gputop_format_ms(most->gpu_ms).text,
				  gputop_format_number(most->draws).text),
		    NULL);
}

static void
find_gaps(struct gputop_findings *findings, const struct gputop_stream_summary *stream)
{
	int64_t altered = 0;

	if (stream->lost > 0)
		add(findings, GPUTOP_FINDING_WARNING,
		    gputop_format("%" PRId64 " frames never reached gputop", stream->lost),
		    "They count as frames, but their times are unknown.");
	if (stream->dropped > 0)
		add(findings, GPUTOP_FINDING_FACT,
		    gputop_format("%" PRId64 " frames were drawn but never shown", stream->dropped),
		    NULL);
	if (stream->probe_cost_pct >= NOTABLE_COST_PCT)
		add(findings, GPUTOP_FINDING_WARNING,
		    gputop_format("Measuring added %.0f%% to the frame time",
				  stream->probe_cost_pct),
		    NULL);
	for (int i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++) {
		char *effect = gputop_experiment_describe(&stream->effects[i]);

		if (effect)
			add(findings, GPUTOP_FINDING_WARNING,
			    gputop_format("With %s, %s", gputop_experiments[i].label, effect),
			    NULL);
		free(effect);
	}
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
	if (order.count > 1 && !stream->passes[order.rows[at]].only_at_start &&
	    gputop_pass_share(&order, order.rows[at]) >= NOTABLE_SHARE) {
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
		double share = (double)(call->steady_ns - call->other_thread_ns) / 1e9 /
			       stream->duration_s;

		/* A call that is not made in most frames shows among the hitches. */
		if (share > most_share && share <= 1 &&
		    call->steady_count > stream->steady_frames / 2) {
			most = call;
			most_share = share;
		}
	}
	if (most)
		add(findings, GPUTOP_FINDING_FACT,
		    gputop_format("Calls of %s take %.0f%% of the frame time (%s a frame)",
				  gputop_context_name(stream->stream->context, most->name),
				  100 * most_share,
				  gputop_format_number((double)most->steady_count /
						       (double)stream->steady_frames)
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
		find_hitches, find_errors, find_gaps,     find_shader,
		find_pass,    find_call,   find_start_up,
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
	const struct gputop_judgement *judgement = &stream->judgement;

	if (gputop_cpu_has_data(session->cpu) ||
	    !gputop_properties_get(&session->run, GPUTOP_RUN_VERSION, NULL) ||
	    strstr(gputop_properties_get(&session->run, GPUTOP_RUN_OPTIONS, ""), "--cpu"))
		return false;
	for (size_t i = 0; i < stream->hitch_count; i++) {
		if (stream->hitches[i].cause == GPUTOP_CAUSE_CPU && !stream->hitches[i].loading)
			return true;
	}
	/* A software renderer's threads hold no surprise. */
	return judgement->verdict == GPUTOP_VERDICT_CPU &&
	       (!gputop_context_is_software(stream->stream->context) ||
		(judgement->detail && strcmp(judgement->detail, "program") == 0));
}
