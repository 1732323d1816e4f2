/* gputop report */
#include "tui/report/report.h"

#include "capture/frames/thin.h"
#include "capture/json.h"
#include "launcher/cpu/cpu.h"
#include "launcher/files/input.h"
#include "launcher/files/output.h"
#include "launcher/files/show_frame.h"
#include "model/compare/budget.h"
#include "model/text.h"
#include "util/memory.h"
#include "web/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Of a capture, about this much has its passes kept in memory for a page. */
#define PAGE_SAMPLE_BYTES (32 << 20)

static bool html;
static int64_t shown_frame;
static struct gputop_budgets budgets;

static int
parse_budget(const char *text, void *target, struct gputop_error *error)
{
	return gputop_budgets_add(target, text, error);
}

/* Leaves only the streams of --process. */
static void
select_streams(struct gputop_summary *summary)
{
	size_t kept = 0;

	for (size_t i = 0; i < summary->stream_count; i++) {
		if (gputop_process_matches(summary->streams[i].stream->context, gputop_process))
			summary->streams[kept++] = summary->streams[i];
		else
			gputop_stream_summary_free(&summary->streams[i]);
	}
	summary->stream_count = kept;
}

static void
print_checks(FILE *out)
{
	gputop_report_heading(out, "Budgets");
	for (size_t i = 0; i < budgets.check_count; i++) {
		char *text = gputop_check_describe(&budgets.checks[i]);

		gputop_report_field(out, budgets.checks[i].met ? "met" : "FAILED", "%s", text);
		free(text);
	}
}

static int
print_report(const struct gputop_summary *summary, const char *path, FILE *out,
	     struct gputop_error *error)
{
	const struct gputop_session *session = summary->session;

	if (!session->context_count && !summary->cpu &&
	    gputop_properties_get(&session->run, GPUTOP_RUN_COMMAND, NULL))
		gputop_log("%s has no frames: no GL context appeared in that run", path);
	if (html || gputop_common.json)
		gputop_warn_of_notices(session, path);
	if (html)
		return gputop_web_write_report(session, basename(path), out, error);
	if (gputop_common.json) {
		json_t *json = gputop_json_report(summary);

		if (budgets.count)
			json_object_set_new(json, "budgets", gputop_json_budgets(&budgets));
		gputop_json_print(json, out);
	} else {
		gputop_report_print(summary, out);
		if (budgets.check_count)
			print_checks(out);
	}
	return 0;
}

/* Says on standard error which budgets failed, where a build log shows it. */
static int
budget_status(void)
{
	int status = 0;

	fflush(stdout);
	for (size_t i = 0; i < budgets.check_count; i++) {
		if (budgets.checks[i].met)
			continue;

		char *text = gputop_check_describe(&budgets.checks[i]);
		char *printable = gputop_text_printable(text);
		gputop_log("budget failed: %s", printable);
		free(printable);
		free(text);
		status = GPUTOP_EXIT_FAILED;
	}
	return status;
}

static int
report_summary(struct gputop_summary *summary, const char *path, FILE *out,
	       struct gputop_error *error)
{
	select_streams(summary);
	if (shown_frame) {
		gputop_warn_of_notices(summary->session, path);
		return gputop_show_frame(summary, path, shown_frame, gputop_common.json, out,
					 error);
	}

	int result = budgets.count
			     ? gputop_budgets_check(&budgets, summary, path, gputop_process, error)
			     : 0;
	if (result == 0)
		result = print_report(summary, path, out, error);
	else
		gputop_warn_of_notices(summary->session, path);
	return result < 0 ? result : budget_status();
}

/* A page zooms in only so far, so there a sample of a long run's passes tells as much as all. */
static int
load_for_page(struct gputop_session *session, const char *path,
	      const struct gputop_load_options *options, struct gputop_error *error)
{
	struct gputop_thinning thinning = { 0 };
	struct stat status;

	if (stat(path, &status) == 0 && status.st_size <= GPUTOP_MAX_FILE_BYTES)
		thinning.every = (uint16_t)(status.st_size / PAGE_SAMPLE_BYTES);
	if (thinning.every > 1)
		gputop_session_add_consumer(
			session, (struct gputop_consumer){ gputop_thin_passes, &thinning });

	int result = gputop_load(session, path, options, error);
	gputop_session_remove_consumer(session, &thinning);
	free(thinning.done);
	if (thinning.dropped)
		gputop_session_notice(
			session, GPUTOP_TOPIC_PASSES,
			"This run is long, so when the page is zoomed in, its passes come "
			"from one frame in %u and from the slow frames. gputop view has "
			"them all.",
			thinning.every);
	return result;
}

static int
report_file(const char *path, FILE *out, struct gputop_error *error)
{
	struct gputop_session *session = gputop_session_new(
		html || shown_frame ? &gputop_retain_all : &gputop_retain_totals);
	struct gputop_summary *summary = NULL;
	struct gputop_load_options options;
	int result = gputop_file_options(&options, error);

	if (result == 0)
		result = html ? load_for_page(session, path, &options, error)
			      : gputop_load_summary(session, path, &options, &summary, error);
	if (result == 0)
		result = gputop_check_process(session, path, error);
	if (result == 0) {
		summary = summary ? summary : gputop_summarize_run(session);
		result = report_summary(summary, path, out, error);
	}
	gputop_summary_free(summary);
	gputop_session_free(session);
	return result;
}

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	struct gputop_output_file output;
	int result = gputop_expect_one_file("report", operands, error);

	if (result < 0)
		return result;
	if (html && gputop_common.json)
		return gputop_fail(error, -EINVAL, "give either --json or --html");
	if (shown_frame && (html || budgets.count))
		return gputop_fail(error, -EINVAL,
				   "--show-frame does not go with --html or --budget");
	result = gputop_output_open(&output, operands, error);
	if (result == 0)
		result = report_file(operands->items[0], output.file, error);
	gputop_budgets_free(&budgets);
	return gputop_output_close(&output, result, error);
}

static const struct gputop_option_group options = {
	"Report",
	(const struct gputop_option[]){
		{ "budget", 0, "KEY=MAX",
		  "fail above it, as in frame_ms.p99=16.7, or below KEY>=MIN; repeatable",
		  parse_budget, &budgets },
		{ "show-frame", 0, "N", "print that frame in full", gputop_option_count,
		  &shown_frame },
		{ "html", 0, NULL, "write the web page, with the run in it, as one file",
		  gputop_option_switch, &html },
		{ NULL },
	},
};

const struct gputop_command gputop_report_command = {
	.name = "report",
	.usage = "[--json | --html] [--budget KEY=MAX] FILE",
	.summary = "summarize a capture or another tool's log",
	.groups =
		(const struct gputop_option_group *const[]){
			&options, &gputop_json_option, &gputop_output_option,
			&gputop_process_option, &gputop_range_options, &gputop_warmup_option,
			&gputop_cpu_report_options, NULL },
	.run = run,
};
