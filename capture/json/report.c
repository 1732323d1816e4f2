#include "capture/json.h"
#include "capture/section.h"

json_t *
gputop_json_notices(const struct gputop_session *session)
{
	static const char *const topics[GPUTOP_TOPIC_COUNT] = {
		[GPUTOP_TOPIC_RUN] = "run",           [GPUTOP_TOPIC_GPU_TIME] = "gpu_time",
		[GPUTOP_TOPIC_COUNTERS] = "counters", [GPUTOP_TOPIC_PASSES] = "passes",
		[GPUTOP_TOPIC_MESSAGES] = "messages", [GPUTOP_TOPIC_EXPERIMENTS] = "experiments",
		[GPUTOP_TOPIC_DEVICES] = "devices",   [GPUTOP_TOPIC_CPU] = "cpu",
	};
	json_t *notices = json_array();

	for (size_t i = 0; i < session->notice_count; i++)
		json_array_append_new(
			notices, json_pack("{ss so}", "topic", topics[session->notices[i].topic],
					   "text", gputop_json_text(session->notices[i].text)));
	return notices;
}

json_t *
gputop_json_report(const struct gputop_summary *summary)
{
	json_t *report = json_pack("{si}", "version", GPUTOP_JSON_VERSION);

	for (size_t i = 0; gputop_sections[i]; i++) {
		if (gputop_sections[i]->add_json)
			gputop_sections[i]->add_json(report, summary);
	}
	return report;
}
