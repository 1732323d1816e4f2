/* gputop report --show-frame */
#include "model/format.h"
#include "model/viewing.h"
#include "tui/frames.h"
#include "tui/frames/one_frame.h"
#include "tui/report/report.h"

#include <inttypes.h>
#include <stdlib.h>

static void
print_hitch(const struct gputop_context *context, const struct gputop_hitch *hitch, FILE *out)
{
	char *words = gputop_hitch_describe(context, hitch);

	gputop_report_field(out, "Hitch", "%s", words);
	gputop_report_field(out, "Typical", "%s", gputop_format_ns(hitch->typical_ns).text);
	gputop_report_field(out, "Advice", "%s", gputop_hitch_advice(context, hitch));
	free(words);
}

static void
print_counters(const struct gputop_context *context, const struct gputop_frame *frame, FILE *out)
{
	if (frame->detail && frame->detail->counter_count > 0)
		gputop_report_heading(out, "Counters");
	for (uint32_t i = 0; i < context->counter_count; i++) {
		double value = gputop_context_counter_value(context, frame, i);

		if (!isnan(value))
			gputop_report_field(
				out, context->counters[i].name, "%s",
				gputop_format_value(value, context->counters[i].unit).text);
	}
}

void
gputop_report_frame(const struct gputop_stream *stream, const struct gputop_frame *frame, FILE *out)
{
	const struct gputop_context *context = stream->context;
	struct gputop_one_frame subject = { context, frame };
	struct gputop_hitch hitch = { 0 };
	struct gputop_phrase length = { "" };

	if (frame->frame_ns != GPUTOP_UNKNOWN)
		gputop_phrase_add(&length, " took %s, and", gputop_format_ns(frame->frame_ns).text);
	gputop_report_paragraph(out, 0, "%s: frame %" PRId64 "%s ended at %s",
				gputop_stream_title(stream).text, frame->number, length.text,
				gputop_moment(context->session, frame->end_ns).text);
	if (gputop_hitch_holding(stream, gputop_frame_index(stream, frame), &hitch)) {
		gputop_hitch_add_stack(stream, &hitch);
		subject.hitch = &hitch;
		print_hitch(context, &hitch, out);
	}
	if (*gputop_frame_counts(frame).text)
		gputop_report_field(out, "Counts", "%s", gputop_frame_counts(frame).text);
	if (frame->experiments)
		gputop_report_field(out, "Altered", "%s",
				    gputop_experiments_name(frame->experiments).text);
	gputop_one_frame_open(&subject);
	for (size_t i = 0; i < subject.table_count; i++) {
		fputc('\n', out);
		gputop_report_table(out, &subject.tables[i], SIZE_MAX);
	}
	if (frame->gpu_ns != GPUTOP_UNKNOWN && !gputop_context_trusts_gpu_time(context))
		gputop_report_paragraph(out, 2, "%s", gputop_doubt_note(context).text);
	print_counters(context, frame, out);
	gputop_one_frame_close(&subject);
	gputop_hitch_free_stack(&hitch);
}
