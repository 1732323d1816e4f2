/* The screenful that ends a live run. */
#include "model/device/devices.h"
#include "model/findings.h"
#include "model/text.h"
#include "tui/report/report.h"
#include "tui/report/stream.h"

#include <stdlib.h>

#define MAX_FINDINGS 3
#define MAX_NOTICES 2

static void
print_findings(const struct gputop_summary *summary, const struct gputop_stream_summary *stream,
	       FILE *out)
{
	struct gputop_findings findings = gputop_find_findings(summary, stream);

	if (findings.count > 0)
		gputop_report_heading(out, "What matters most");
	for (size_t i = 0; i < findings.count && i < MAX_FINDINGS; i++) {
		const struct gputop_finding *finding = &findings.items[i];

		gputop_report_item(out, "%.300s", finding->text);
		if (finding->hitch && i == 0)
			gputop_report_stack(finding->hitch, out);
		if (finding->advice && i == 0)
			gputop_report_paragraph(out, 4, "%s", finding->advice);
	}
	gputop_findings_free(&findings);
}

/* Every machine lacks some device reading, so those notices are left to the whole report. */
static void
print_gaps(const struct gputop_summary *summary, size_t other_streams, FILE *out)
{
	const struct gputop_session *session = summary->session;
	size_t told = 0;

	fputc('\n', out);
	for (size_t i = 0; i < session->notice_count; i++) {
		if (session->notices[i].topic != GPUTOP_TOPIC_DEVICES && told++ < MAX_NOTICES)
			gputop_report_field(out, "Notice", "%s", session->notices[i].text);
	}
	if (told > MAX_NOTICES)
		gputop_report_field(out, "", "and %zu more", told - MAX_NOTICES);
	if (other_streams > 0)
		gputop_report_field(out, "Others", "%zu more context%s drew frames", other_streams,
				    other_streams == 1 ? "" : "s");
	if (session->devices->count == 0 && session->devices->sources.count > 0)
		gputop_report_field(out, "GPU", "none found; `gputop doctor` says why");
	gputop_report_field(out, "Ending", "%s",
			    gputop_properties_get(&session->run, GPUTOP_RUN_ENDING, "unknown"));
}

/* A command is not wrapped, so that it can be copied. */
static void
print_command(FILE *out, const char *label, const char *start, const char *rest)
{
	char *printable = gputop_text_printable(rest);

	fprintf(out, "  %-11s%s%s\n", label, start, printable);
	free(printable);
}

static void
print_next(const struct gputop_stream_summary *stream, const char *capture, FILE *out)
{
	const struct gputop_session *session = stream->stream->context->session;
	const char *command = gputop_properties_get(&session->run, GPUTOP_RUN_COMMAND, NULL);
	bool wants_cpu = gputop_wants_cpu_samples(stream);

	if (capture) {
		char *word = gputop_text_shell_word(capture);

		print_command(out, "Next", *capture == '-' ? "gputop report -- " : "gputop report ",
			      word);
		free(word);
	}
	if (command && (wants_cpu || !capture))
		print_command(out, capture ? "Stacks" : "Next",
			      wants_cpu ? "gputop --cpu -o run.gputop -- "
					: "gputop -o run.gputop -- ",
			      command);
}

void
gputop_report_brief(const struct gputop_summary *summary, const char *capture, FILE *out)
{
	const struct gputop_stream_summary *busiest = NULL;
	size_t drawing = 0;

	for (size_t i = 0; i < summary->stream_count; i++) {
		const struct gputop_stream_summary *stream = &summary->streams[i];

		drawing += !isnan(stream->fps);
		if (!isnan(stream->fps) && (!busiest || stream->frames > busiest->frames))
			busiest = stream;
	}
	if (!busiest) {
		gputop_report_print(summary, out);
		return;
	}
	gputop_report_answer(busiest, out);
	print_findings(summary, busiest, out);
	print_gaps(summary, drawing - 1, out);
	print_next(busiest, capture, out);
}
