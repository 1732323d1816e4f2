#include "tui/report/report.h"

#include "model/compare/source.h"
#include "model/format.h"
#include "model/marks/marks.h"
#include "tui/cpu/cpu.h"
#include "tui/device/tabs.h"
#include "tui/memory/memory.h"
#include "tui/phrases.h"
#include "tui/report/stream.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* This many streams with frames are told in full. Of more, only the busiest is, and the next get a
 * row each. */
#define MAX_TOLD 2
#define MAX_LISTED 12
#define MAX_MARKS 8

static const struct gputop_report_section *const sections[] = {
	&gputop_memory_report,
	&gputop_cpu_report_section,
	&gputop_device_report,
	NULL,
};

static int
compare_frames(const void *first, const void *second)
{
	const struct gputop_stream_summary *a = *(const struct gputop_stream_summary *const *)first;
	const struct gputop_stream_summary *b =
		*(const struct gputop_stream_summary *const *)second;

	if (a->frames != b->frames)
		return a->frames < b->frames ? 1 : -1;
	return (a > b) - (a < b);
}

static void
stream_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_stream_summary *summary =
		((const struct gputop_stream_summary *const *)data)[row];

	if (column == 0)
		gputop_cell_text(cell, "%s", gputop_stream_title(summary->stream).text);
	else if (column == 1)
		gputop_cell_count(cell, summary->frames);
	else if (column == 2)
		gputop_cell_value(cell, summary->fps, "");
	else if (column == 3)
		gputop_cell_count(cell, gputop_hitch_total(summary));
	else
		gputop_cell_text(cell, "%s", summary->judgement.label);
}

static void
print_others(const struct gputop_stream_summary **streams, size_t count, FILE *out)
{
	static const struct gputop_column columns[] = {
		{ "Context", 0 },       { "frames", 7, true }, { "fps", 6, true },
		{ "hitches", 7, true }, { "limit", 13 },
	};

	/* SDL and Qt make a context just to ask what the driver can do. */
	while (count > 0 && streams[count - 1]->frames == 0)
		count--;

	struct gputop_table table = { columns, GPUTOP_COUNT(columns), count, stream_cell, streams };
	if (count == 0)
		return;
	gputop_report_heading(out, "Other contexts (--json has each in full)");
	gputop_report_table(out, &table, MAX_LISTED);
}

static void
print_streams(const struct gputop_summary *summary, FILE *out)
{
	const struct gputop_stream_summary **streams =
		gputop_alloc(summary->stream_count, sizeof(*streams));
	size_t told = 0;
	bool crowded;

	for (size_t i = 0; i < summary->stream_count; i++)
		streams[i] = &summary->streams[i];
	qsort(streams, summary->stream_count, sizeof(*streams), compare_frames);
	crowded = summary->stream_count > MAX_TOLD && !isnan(streams[MAX_TOLD]->fps);
	for (; told < summary->stream_count && told < MAX_TOLD; told++) {
		if (told > 0 && (crowded || isnan(streams[told]->fps)))
			break;
		if (told > 0)
			fputc('\n', out);
		gputop_report_stream(streams[told], out);
	}
	print_others(streams + told, summary->stream_count - told, out);
	if (summary->session->forgotten_contexts > 0)
		gputop_report_paragraph(out, 2, "%" PRIu64 " more ended, and were not kept",
					summary->session->forgotten_contexts);
	free(streams);
}

static void
print_run(const struct gputop_summary *summary, FILE *out)
{
	const struct gputop_session *session = summary->session;
	const char *source = gputop_properties_get(&session->run, GPUTOP_RUN_SOURCE, "");
	const char *command = gputop_properties_get(&session->run, GPUTOP_RUN_COMMAND, "");
	const char *options = gputop_properties_get(&session->run, GPUTOP_RUN_OPTIONS, "");
	const char *ending = gputop_properties_get(&session->run, GPUTOP_RUN_ENDING, "");

	if (*source)
		gputop_report_field(out, "Source", "%s", source);
	if (*command)
		gputop_report_field(out, "Command", "%.400s", command);
	if (*options)
		gputop_report_field(out, "Options", "%.400s", options);
	gputop_report_field(out, "Length", "%s%s%s",
			    gputop_format_ns(session->end_ns - session->start_ns).text,
			    *ending ? "; " : "", ending);
	if (gputop_range_cuts_run(session, summary->range))
		gputop_report_field(out, "Reported", "from %s%s",
				    gputop_range_phrase(session, summary->range).text,
				    summary->range.begin_ns > session->end_ns
					    ? ", which is after the run's end"
					    : "");
}

static void
print_marks(const struct gputop_summary *summary, FILE *out)
{
	const struct gputop_session *session = summary->session;
	size_t count;
	struct gputop_mark *marks =
		gputop_marks_list(session->marks, summary->range, false, &count);

	if (count > 0)
		gputop_report_heading(out, "Marks");
	for (size_t i = 0; i < count && i < MAX_MARKS; i++)
		gputop_report_item(out, "%s: %s", gputop_moment(session, marks[i].time_ns).text,
				   marks[i].name);
	if (count > MAX_MARKS)
		gputop_report_paragraph(out, 2, "and %zu more", count - MAX_MARKS);
	free(marks);
}

void
gputop_report_print(const struct gputop_summary *summary, FILE *out)
{
	const struct gputop_session *session = summary->session;

	if (summary->stream_count > 0) {
		print_streams(summary, out);
	} else {
		gputop_report_paragraph(out, 0, "Run");
		print_run(summary, out);
	}
	print_marks(summary, out);
	for (size_t i = 0; sections[i]; i++)
		sections[i]->print(summary, out);
	if (summary->stream_count > 0) {
		gputop_report_heading(out, "Run");
		print_run(summary, out);
	}
	if (session->notice_count > 0)
		gputop_report_heading(out, "Notices");
	for (size_t i = 0; i < session->notice_count; i++)
		gputop_report_item(out, "%s", session->notices[i].text);
}
