/* The routes that add up a range of time. */
#include "model/device/devices.h"
#include "model/findings.h"
#include "model/frames/pass_order.h"
#include "web/api/api.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The page's tables show the top of a list; /api/report and /api/tree have the rest. */
#define MAX_LIST_ROWS 200U

int
gputop_api_report(const struct gputop_question *question, json_t *answer,
		  struct gputop_error *error)
{
	struct gputop_summary *summary = gputop_query_summarize(question->query, question->session);

	(void)error;
	gputop_api_merge(answer, gputop_json_report(summary));
	gputop_summary_free(summary);
	return 0;
}

static json_t *
findings_json(const struct gputop_summary *run, const struct gputop_stream_summary *stream)
{
	static const char *const levels[GPUTOP_FINDING_LEVEL_COUNT] = { "fault", "warning",
									"fact" };
	struct gputop_findings findings = gputop_find_findings(run, stream);
	json_t *list = json_array();

	for (size_t i = 0; i < findings.count; i++) {
		const struct gputop_finding *finding = &findings.items[i];

		json_array_append_new(list,
				      json_pack("{ss so so so}", "level", levels[finding->level],
						"text", gputop_json_text(finding->text), "advice",
						gputop_json_text(finding->advice), "frame",
						finding->hitch && finding->hitch->frames
							? json_integer(finding->hitch->frame)
							: json_null()));
	}
	gputop_findings_free(&findings);
	return list;
}

static json_t *
ordered_passes(const json_t *passes, const struct gputop_stream_summary *summary)
{
	const struct gputop_context *context = summary->stream->context;
	struct gputop_pass_order order = gputop_order_passes(summary, SIZE_MAX);
	json_t *ordered = json_array();

	for (size_t i = 0; i < order.count; i++) {
		uint32_t name = context->passes[summary->passes[order.rows[i]].pass].name;
		json_t *pass = json_array_get(passes, order.rows[i]);

		json_object_set_new(pass, "label",
				    gputop_json_text(gputop_context_name(context, name)));
		json_array_append(ordered, pass);
	}
	free(order.rows);
	return ordered;
}

static void
extend_context(json_t *json, const struct gputop_summary *run,
	       const struct gputop_stream_summary *summary)
{
	json_object_set_new(json, "stream", json_integer(summary->stream->id));
	json_object_del(json, "messages");
	json_object_set_new(json, "passes",
			    ordered_passes(json_object_get(json, "passes"), summary));
	json_object_set_new(json, "findings", findings_json(run, summary));
	json_object_set_new(json, "wants_cpu_samples",
			    json_boolean(gputop_wants_cpu_samples(summary)));
}

/* In the order of the device's readings in /api/session. */
static json_t *
levels_json(const struct gputop_device_summary *summary)
{
	json_t *levels = json_array();

	for (uint32_t i = 0; i < summary->reading_count; i++) {
		const struct gputop_reading_summary *reading = &summary->readings[i];

		json_array_append_new(levels, json_pack("{so so so}", "mean",
							gputop_json_number(reading->mean), "min",
							gputop_json_number(reading->min), "max",
							gputop_json_number(reading->max)));
	}
	return levels;
}

static void
shorten(json_t *list)
{
	while (json_array_size(list) > MAX_LIST_ROWS)
		json_array_remove(list, json_array_size(list) - 1);
}

int
gputop_api_summary(const struct gputop_question *question, json_t *answer,
		   struct gputop_error *error)
{
	struct gputop_summary *summary = gputop_query_summarize(question->query, question->session);

	(void)error;
	gputop_api_merge(answer, gputop_json_report(summary));
	for (size_t i = 0; i < summary->stream_count; i++)
		extend_context(json_array_get(json_object_get(answer, "contexts"), i), summary,
			       &summary->streams[i]);
	for (size_t i = 0; i < summary->devices->count; i++)
		json_object_set_new(json_array_get(json_object_get(answer, "devices"), i), "levels",
				    levels_json(&summary->devices->items[i]));
	json_object_set_new(answer, "findings", findings_json(summary, NULL));
	shorten(json_object_get(answer, "hotspots"));
	shorten(json_object_get(answer, "slow_hotspots"));
	shorten(json_object_get(answer, "tasks"));
	gputop_summary_free(summary);
	return 0;
}

static struct gputop_run *
measure(const struct gputop_query *query, const struct gputop_web_run *run)
{
	struct gputop_summary *summary = gputop_query_summarize(query, run->session);
	struct gputop_run *measured = gputop_run_measure(summary, basename(run->path), NULL);

	gputop_run_measure_blocks(measured, summary, NULL);
	gputop_summary_free(summary);
	return measured;
}

int
gputop_api_compare(const struct gputop_question *question, json_t *answer,
		   struct gputop_error *error)
{
	const struct gputop_compare_options options = { GPUTOP_DEFAULT_THRESHOLD_PCT };
	struct gputop_comparison *comparison;
	struct gputop_run *base, *new;

	if (question->run_count < 2)
		return gputop_fail(error, -ENOENT,
				   "this needs two files: gputop view --remote BASE NEW");
	base = measure(question->query, &question->runs[0]);
	new = measure(question->query, &question->runs[1]);
	comparison = gputop_compare((struct gputop_side){ &base, 1 },
				    (struct gputop_side){ &new, 1 }, &options);
	gputop_api_merge(answer, gputop_json_comparison(comparison));
	gputop_comparison_free(comparison);
	gputop_run_free(base);
	gputop_run_free(new);
	return 0;
}
