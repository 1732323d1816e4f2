#include "launcher/flight/triggers.h"

#include "model/frames/idle.h"
#include "model/summary.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int
refuse_key(const char *text, struct gputop_error *error)
{
	gputop_fail(error, -EINVAL, "expected hitch, or KEY>NUMBER, not '%s'. The keys are", text);
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		gputop_fail(error, -EINVAL, "%s%s %s", error->message, i ? "," : "",
			    gputop_metrics[i].key);
	return -EINVAL;
}

int
gputop_trigger_rules_add(struct gputop_trigger_rules *rules, const char *text,
			 struct gputop_error *error)
{
	size_t length = strcspn(text, ">");
	int metric = 0;
	char *end;

	if (!strcmp(text, "hitch")) {
		rules->on_hitch = true;
		return 0;
	}
	while (metric < GPUTOP_METRIC_COUNT &&
	       (strlen(gputop_metrics[metric].key) != length ||
		strncmp(gputop_metrics[metric].key, text, length) != 0))
		metric++;
	if (metric == GPUTOP_METRIC_COUNT)
		return refuse_key(text, error);
	/* Unquoted, the shell has taken the rest for a redirection. */
	if (!text[length])
		return gputop_fail(error, -EINVAL, "%s needs a limit, in quotes: '%s>100'", text,
				   text);

	double limit = strtod(text + length + 1, &end);
	if (end == text + length + 1 || *end || !isfinite(limit) || limit < 0)
		return gputop_fail(error, -EINVAL, "expected a number from 0 up after '>' in '%s'",
				   text);
	if (rules->count == GPUTOP_MAX_TRIGGER_RULES)
		return gputop_fail(error, -EINVAL, "at most %d rules", GPUTOP_MAX_TRIGGER_RULES);
	rules->items[rules->count++] = (struct gputop_trigger_rule){ metric, limit };
	return 0;
}

static const struct gputop_trigger_rule *
find_broken_rule(const struct gputop_trigger_rules *rules, const struct gputop_stream *stream,
		 const struct gputop_frame *frame)
{
	for (const struct gputop_trigger_rule *rule = rules->items;
	     rule < rules->items + rules->count; rule++) {
		if (gputop_frame_metric(frame, rule->metric) > rule->limit &&
		    gputop_context_trusts(stream->context, rule->metric) &&
		    frame->number > stream->loading_frames &&
		    !gputop_frame_is_rest(stream->context, frame))
			return rule;
	}
	return NULL;
}

static void
check_frame(const struct gputop_trigger_watch *watch, const struct gputop_stream *stream,
	    const struct gputop_frame *frame)
{
	const struct gputop_trigger_rule *rule = find_broken_rule(&watch->rules, stream, frame);
	bool ends_hang = stream->id == watch->hung_stream && frame->number == watch->hung_frame;

	if (!rule && !ends_hang)
		return;

	enum gputop_metric metric = rule ? rule->metric : GPUTOP_METRIC_FRAME;
	struct gputop_trigger trigger = {
		rule ? gputop_metrics[metric].key : "hang",
		{ frame->end_ns - (frame->frame_ns > 0 ? frame->frame_ns : 0), frame->end_ns },
	};
	snprintf(trigger.why, sizeof(trigger.why), "frame %" PRId64 ": %s is %.1f", frame->number,
		 gputop_metrics[metric].key, gputop_frame_metric(frame, metric));
	watch->fire(watch->data, &trigger);
}

static void
fire_for_hitch(const struct gputop_trigger_watch *watch, const struct gputop_hitch *hitch)
{
	struct gputop_trigger trigger = {
		hitch->kind == GPUTOP_HITCH_HANG ? "hang" : "hitch",
		{ hitch->begin_ns, hitch->begin_ns + hitch->duration_ns },
	};

	snprintf(trigger.why, sizeof(trigger.why), "frame %" PRId64 ": a %s", hitch->frame,
		 gputop_hitch_kind_names[hitch->kind]);
	watch->fire(watch->data, &trigger);
}

static void
check_hitches(const struct gputop_trigger_watch *watch, const struct gputop_stream *stream,
	      struct gputop_range range)
{
	struct gputop_stream_summary summary;

	gputop_summarize_stream(stream, range, &summary);
	for (size_t i = 0; i < summary.hitch_count; i++) {
		const struct gputop_hitch *hitch = &summary.hitches[i];

		/* A hitch can touch several ranges, and fires in the one in which it ends. */
		if (!hitch->loading && hitch->frames &&
		    gputop_range_holds(range, hitch->begin_ns + hitch->duration_ns))
			fire_for_hitch(watch, hitch);
	}
	gputop_stream_summary_free(&summary);
}

static void
check_hang(struct gputop_trigger_watch *watch, const struct gputop_stream *stream)
{
	struct gputop_hitch hang;
	int64_t idle_ns;

	if (stream->context->ended || !gputop_hitch_find_last(stream, &hang, &idle_ns) ||
	    hang.frame <= stream->loading_frames + GPUTOP_HITCH_NEIGHBOURS ||
	    (stream->id == watch->hung_stream && hang.frame == watch->hung_frame))
		return;
	watch->hung_stream = stream->id;
	watch->hung_frame = hang.frame;
	fire_for_hitch(watch, &hang);
}

void
gputop_trigger_watch_check(struct gputop_trigger_watch *watch, const struct gputop_session *session,
			   int64_t until_ns)
{
	struct gputop_range range = { watch->checked_ns, until_ns };
	const struct gputop_stream *stream = NULL;

	if (range.begin_ns < session->range.begin_ns)
		range.begin_ns = session->range.begin_ns;
	if (range.begin_ns >= range.end_ns)
		return;
	watch->checked_ns = until_ns;
	while ((stream = gputop_session_next_stream(session, stream))) {
		size_t begin = gputop_stream_search(stream, range.begin_ns);
		size_t end = gputop_stream_search(stream, range.end_ns);

		for (size_t i = begin; i < end; i++)
			check_frame(watch, stream, gputop_stream_frame(stream, i));
		if (watch->rules.on_hitch && begin < end)
			check_hitches(watch, stream, range);
		check_hang(watch, stream);
	}
}
