#include "tui/phrases.h"

#include "model/format.h"
#include "model/marks/wall_clock.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

void
gputop_phrase_add(struct gputop_phrase *list, const char *format, ...)
{
	size_t length = strlen(list->text);
	char entry[128];

	GPUTOP_FORMAT_ARGUMENTS(entry, format);
	snprintf(list->text + length, sizeof(list->text) - length, "%s%s", length ? ", " : "",
		 entry);
}

struct gputop_phrase
gputop_stream_title(const struct gputop_stream *stream)
{
	const struct gputop_context *context = stream->context;
	struct gputop_phrase which = { "" };
	struct gputop_phrase title;

	if (context->pid)
		gputop_phrase_add(&which, "pid %" PRId32, context->pid);
	if (context->session->context_count > 1)
		gputop_phrase_add(&which, "context %" PRIu32, context->number);
	if (context->stream_count > 1)
		gputop_phrase_add(&which, "drawable 0x%" PRIx64, stream->drawable);
	snprintf(title.text, sizeof(title.text), *which.text ? "%.200s (%.100s)" : "%.200s%.100s",
		 gputop_context_info(context, GPUTOP_INFO_COMMAND, "unnamed program"), which.text);
	return title;
}

struct gputop_phrase
gputop_stream_setup(const struct gputop_stream_summary *summary)
{
	const struct gputop_context *context = summary->stream->context;
	const char *api = gputop_context_info(context, GPUTOP_INFO_API, "");
	const char *boundary = gputop_context_info(context, GPUTOP_INFO_BOUNDARY, "swap");
	struct gputop_phrase setup = { "" };

	if (*api)
		gputop_phrase_add(&setup, "%s",
				  !strcmp(api, "glx")      ? "GLX"
				  : !strcmp(api, "egl")    ? "EGL"
				  : !strcmp(api, "vulkan") ? "Vulkan"
							   : api);
	if (summary->width)
		gputop_phrase_add(&setup, "%ux%u", summary->width, summary->height);
	if (strcmp(boundary, "swap") != 0)
		gputop_phrase_add(&setup, "frames end at %s", boundary);
	else if (summary->swap_interval != GPUTOP_SWAP_INTERVAL_UNKNOWN && summary->frames > 0)
		gputop_phrase_add(&setup, "swap interval %d", summary->swap_interval);
	return setup;
}

struct gputop_phrase
gputop_range_phrase(const struct gputop_session *session, struct gputop_range range)
{
	int64_t begin_ns = MAX(range.begin_ns, session->start_ns) - session->start_ns;
	int64_t end_ns =
		MAX(MIN(range.end_ns, session->end_ns), session->start_ns) - session->start_ns;
	int decimals = end_ns - begin_ns < GPUTOP_NS_PER_MS ? 6 : 3;
	struct gputop_phrase words;

	if (begin_ns > end_ns)
		snprintf(words.text, sizeof(words.text), "%.3f s on", (double)begin_ns / 1e9);
	else
		snprintf(words.text, sizeof(words.text), "%.*f s to %.*f s", decimals,
			 (double)begin_ns / 1e9, decimals, (double)end_ns / 1e9);
	return words;
}

struct gputop_phrase
gputop_moment(const struct gputop_session *session, int64_t time_ns)
{
	struct gputop_wall_clock clock = gputop_wall_clock(session, time_ns);
	struct gputop_phrase moment;

	snprintf(moment.text, sizeof(moment.text), *clock.time ? "%.3f s (%s)" : "%.3f s%s",
		 (double)(time_ns - session->start_ns) / 1e9, clock.time);
	return moment;
}

bool
gputop_range_cuts_run(const struct gputop_session *session, struct gputop_range range)
{
	return range.begin_ns > session->start_ns || range.end_ns < session->end_ns;
}

const char *
gputop_verdict_phrase(const struct gputop_judgement *judgement)
{
	if (judgement->verdict == GPUTOP_VERDICT_UNKNOWN ||
	    (judgement->verdict == GPUTOP_VERDICT_MIXED && !judgement->detail))
		return judgement->verdict == GPUTOP_VERDICT_MIXED ? "mixed limits"
								  : "limit unknown";
	return judgement->label;
}

struct gputop_phrase
gputop_hitch_tally(const struct gputop_stream_summary *summary)
{
	int64_t count = gputop_hitch_total(summary) - summary->loading_hitches;
	struct gputop_phrase tally = { "" };

	for (size_t i = 0; i < summary->pattern_count; i++)
		count -= summary->patterns[i].count;
	if (count > 0)
		gputop_phrase_add(&tally, "%" PRId64 " hitch%s", count, count == 1 ? "" : "es");
	if (count > 0 && summary->hitches->kind == GPUTOP_HITCH_HANG && !summary->hitches->loading)
		gputop_phrase_add(&tally, "hung for %s",
				  gputop_format_ns(summary->hitches->duration_ns).text);
	if (summary->pattern_count > 0)
		gputop_phrase_add(&tally, "a recurring hitch");
	if (!*tally.text)
		gputop_phrase_add(&tally, "no hitches%s",
				  summary->loading_hitches ? " after start-up" : "");
	return tally;
}

bool
gputop_rested(const struct gputop_stream_summary *summary)
{
	return summary->idle_s > 0 && summary->active_fps > 1.05 * summary->fps;
}

struct gputop_phrase
gputop_hitch_causes(const struct gputop_stream_summary *summary)
{
	struct gputop_phrase causes = { "" };

	for (int cause = 0; cause < GPUTOP_CAUSE_COUNT; cause++) {
		if (summary->hitches_by_cause[cause] > 0)
			gputop_phrase_add(&causes, "%" PRId64 " %s",
					  summary->hitches_by_cause[cause],
					  gputop_causes[cause].key);
	}
	if (summary->loading_hitches > 0)
		gputop_phrase_add(&causes, "of which %" PRId64 " in start-up",
				  summary->loading_hitches);
	return causes;
}

int64_t
gputop_hitch_total(const struct gputop_stream_summary *summary)
{
	int64_t total = 0;

	for (int cause = 0; cause < GPUTOP_CAUSE_COUNT; cause++)
		total += summary->hitches_by_cause[cause];
	return total;
}

struct gputop_phrase
gputop_experiments_name(unsigned experiments)
{
	struct gputop_phrase names = { "" };

	for (size_t i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++) {
		if (experiments & gputop_experiments[i].bit)
			gputop_phrase_add(&names, "%s", gputop_experiments[i].label);
	}
	return *names.text ? names : (struct gputop_phrase){ "unchanged" };
}

struct gputop_phrase
gputop_doubt_note(const struct gputop_context *context)
{
	struct gputop_phrase note = { "" };

	if (!gputop_context_trusts_gpu_time(context))
		snprintf(note.text, sizeof(note.text), "* unreliable: %s",
			 gputop_context_gpu_time_doubt(context));
	return note;
}

enum gputop_style
gputop_metric_style(enum gputop_metric metric)
{
	static const enum gputop_style styles[GPUTOP_METRIC_COUNT] = {
		[GPUTOP_METRIC_FRAME] = GPUTOP_STYLE_STRONG,
		[GPUTOP_METRIC_CPU] = GPUTOP_STYLE_CPU,
		[GPUTOP_METRIC_WAIT] = GPUTOP_STYLE_WAIT,
		[GPUTOP_METRIC_SWAP] = GPUTOP_STYLE_SWAP,
		[GPUTOP_METRIC_GPU] = GPUTOP_STYLE_GPU,
	};

	return styles[metric];
}

const char *
gputop_message_kind(const struct gputop_message *message)
{
	/* KHR_debug numbers its types in this order, from GL_DEBUG_TYPE_ERROR. */
	static const char *const kinds[] = { "error", "deprecated", "undefined", "portability",
					     "performance" };
	uint32_t index = message->gl_type - 0x824c;

	return index < GPUTOP_COUNT(kinds) ? kinds[index] : "other";
}

struct gputop_phrase
gputop_message_frames(const struct gputop_message *message)
{
	struct gputop_phrase frames;

	if (message->first_frame == message->last_frame)
		snprintf(frames.text, sizeof(frames.text), "frame %" PRId64, message->first_frame);
	else
		snprintf(frames.text, sizeof(frames.text), "frames %" PRId64 "-%" PRId64,
			 message->first_frame, message->last_frame);
	return frames;
}
