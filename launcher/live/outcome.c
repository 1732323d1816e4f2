#include "launcher/live/outcome.h"

#include "capture/json.h"
#include "launcher/doctor/diagnosis.h"
#include "launcher/live/kept_run.h"
#include "model/cpu/cpu.h"
#include "model/format.h"
#include "model/summary.h"
#include "model/text.h"
#include "tui/report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void
log_notices(const struct gputop_session *session)
{
	/* Every machine lacks some device reading, and the report lists those. */
	for (size_t i = 0; i < session->notice_count; i++) {
		char *text = gputop_text_printable(session->notices[i].text);

		if (session->notices[i].topic != GPUTOP_TOPIC_DEVICES &&
		    strstr(text, GPUTOP_RECORDING_STOPPED) != text)
			gputop_log("%s", text);
		free(text);
	}
}

/* Returns true, having said why, if a program ran and there is nothing to show for it. */
static bool
explain_empty_run(const struct gputop_live *live)
{
	const struct gputop_session *session = live->session;

	if (!live->program || session->context_count || gputop_cpu_has_data(session->cpu))
		return false;

	const char *ending = gputop_properties_get(&session->run, GPUTOP_RUN_ENDING, "stopped");
	char *reason = gputop_diagnose_silence(live);
	char *name = gputop_text_printable(live->program[0]);
	gputop_log("no GL context or Vulkan device appeared in %s, which %s%s. %s", name,
		   strncmp(ending, "exited", strlen("exited")) ? "was " : "", ending, reason);
	free(reason);
	free(name);
	log_notices(session);
	return true;
}

static void
warn_of_long_warmup(const struct gputop_session *session)
{
	if (session->range.begin_ns >= session->end_ns)
		gputop_log("--warmup leaves out the whole run, which took %s; --frames and "
			   "--duration include the warm-up",
			   gputop_format_ns(session->end_ns - session->start_ns).text);
}

/* On a screen the answer must not scroll away, so the rest is left to `gputop report`. */
static void
report_briefly(const struct gputop_live *live, const struct gputop_summary *summary)
{
	const struct gputop_session *session = live->session;
	const struct gputop_stream *stream = NULL;
	char *kept = gputop_common.output ? NULL : gputop_kept_run_write(session);

	gputop_report_brief(summary, kept ? kept : gputop_common.output, stdout);
	while ((stream = gputop_session_next_stream(session, stream)) && !stream->forgotten)
		continue;
	if (kept && stream)
		printf("That file holds only the end of this long run; -o FILE keeps all of "
		       "one.\n");
	free(kept);
}

void
gputop_outcome_report(const struct gputop_live *live)
{
	if (!live->begun || (explain_empty_run(live) && !gputop_common.json))
		return;

	warn_of_long_warmup(live->session);

	struct gputop_summary *summary = gputop_summarize_run(live->session);
	if (gputop_common.json)
		gputop_json_print(gputop_json_report(summary), stdout);
	else if ((live->has_screen || isatty(STDOUT_FILENO)) && live->session->context_count)
		report_briefly(live, summary);
	else
		gputop_report_print(summary, stdout);
	gputop_summary_free(summary);
}

void
gputop_outcome_recorded(const struct gputop_live *live, const char *path)
{
	const struct gputop_session *session = live->session;

	if (!live->begun || explain_empty_run(live))
		return;
	warn_of_long_warmup(session);
	log_notices(session);
	if (path && isatty(STDERR_FILENO) && access(path, F_OK) == 0)
		gputop_log("recorded to %s; read it with `%s report` or `%s view`", path,
			   program_invocation_short_name, program_invocation_short_name);
}

int
gputop_outcome_environment(const struct gputop_service *const *services,
			   struct gputop_environment environment, struct gputop_error *error)
{
	int result = gputop_live_environment(services, &environment, error);

	if (result >= 0)
		gputop_environment_print(&environment, stdout);
	gputop_environment_free(&environment);
	return result;
}
