#include "model/frames/display.h"

#include "util/memory.h"

#include <stdlib.h>
#include <sys/param.h>

/* A hidden window's frames are reported late or never. */
#define PATIENCE_NS (250 * GPUTOP_NS_PER_MS)
#define MAX_LATENCY_NS (60 * GPUTOP_NS_PER_S)
#define MIN_PERIOD_NS 1e6
#define MAX_PERIOD_NS 1e8

void
gputop_display_report(struct gputop_stream *stream, size_t index, int64_t shown_ns)
{
	struct gputop_frame *frame = gputop_stream_frame(stream, index);
	int64_t swap_begin_ns = frame->end_ns - MAX(frame->swap_ns, 0);
	bool is_shown = shown_ns != GPUTOP_UNKNOWN;

	if (frame->number <= stream->reported_number)
		return;
	/* Nobody knows whether the frames in a gap were shown. */
	if (frame->number != stream->reported_number + 1)
		stream->shown_ns = 0;
	stream->reported_number = frame->number;
	if (is_shown && (shown_ns < stream->shown_ns || shown_ns < frame->end_ns - MAX_LATENCY_NS ||
			 shown_ns > frame->end_ns + MAX_LATENCY_NS)) {
		stream->shown_ns = 0;
		return;
	}

	if (index >= stream->frames.fresh) {
		frame->dropped = !is_shown;
		if (is_shown && stream->shown_ns)
			frame->display_ns = shown_ns - stream->shown_ns;
		/* A frame that tears is given the time of the refresh that it tore into. */
		if (is_shown && frame->swap_ns != GPUTOP_UNKNOWN && shown_ns >= swap_begin_ns)
			frame->display_latency_ns = shown_ns - swap_begin_ns;
	}
	if (is_shown)
		stream->shown_ns = shown_ns;
}

void
gputop_display_set_refresh(struct gputop_context *context, double period_ns)
{
	double known =
		strtod(gputop_context_info(context, GPUTOP_INFO_REFRESH_MILLIHERTZ, "0"), NULL);
	double millihertz = 1e12 / period_ns;

	if (!(period_ns >= MIN_PERIOD_NS && period_ns <= MAX_PERIOD_NS) ||
	    fabs(known - millihertz) < 0.005 * millihertz)
		return;

	char *text = gputop_format("%.0f", millihertz);
	gputop_context_set_info(context, GPUTOP_INFO_REFRESH_MILLIHERTZ, text);
	free(text);
}

int64_t
gputop_display_hold_ns(const struct gputop_stream *stream)
{
	if (!stream->reported_number || stream->context->ended)
		return INT64_MAX;

	size_t next = gputop_series_search(&stream->frames, offsetof(struct gputop_frame, number),
					   stream->reported_number + 1);
	if (next == stream->frames.count)
		return INT64_MAX;

	/* A viewer that was held up has yet to read the reports that came meanwhile. */
	const struct gputop_session *session = stream->context->session;
	return MAX(gputop_stream_frame(stream, next)->end_ns,
		   (session->read_ns ? session->read_ns : session->end_ns) - PATIENCE_NS);
}

const char *
gputop_display_problem(const struct gputop_stream_summary *summary)
{
	if (summary->dropped != GPUTOP_UNKNOWN)
		return NULL;
	return gputop_properties_get(&summary->stream->context->info, GPUTOP_DISPLAY_PROBLEM,
				     "No X11 or Wayland window is known for these frames.");
}

bool
gputop_serials_restart(const struct gputop_serials *serials, uint32_t serial)
{
	return serials->has_swapchains ? !serials->last || serial <= serials->last
				       : serial < serials->last;
}

/* A retired swapchain's queued frames are reported late or never, so its events cannot count them.
 */
int64_t
gputop_serials_take(struct gputop_serials *serials, uint32_t serial)
{
	if (gputop_serials_restart(serials, serial)) {
		serials->frames_before = serials->has_swapchains
						 ? serials->frames_before_swapchain
						 : serials->frames_before + serials->last;
		serials->retired = serials->last;
	} else if (serials->retired && serial == serials->retired + 1 &&
		   serial != serials->last + 1) {
		serials->retired++;
		return GPUTOP_UNKNOWN;
	}
	serials->last = serial;
	return serials->frames_before + serial;
}
