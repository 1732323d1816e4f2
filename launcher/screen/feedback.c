#include "launcher/screen/feedback.h"

#include "launcher/screen/x11.h"
#include "model/frames/display.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAX_WINDOWS 16U
/* The server's times jitter, so a rate is taken over this many refreshes. */
#define MEASURED_REFRESHES 30U
/* Past this, the frame was another context's. */
#define MAX_EARLY_NS GPUTOP_NS_PER_S
/* No driver lets more frames than this wait for the display. */
#define MAX_QUEUED_FRAMES 16

struct gputop_watched_window {
	struct gputop_window_record record;
	bool is_watched;
	struct gputop_x11_watch *watch;
	bool has_early; /* a frame can be shown before its swap has returned */
	struct gputop_x11_completion early, rate_start;
	int64_t early_ns; /* when it was read */
	bool is_numbered;
	int64_t early_number;
	struct gputop_serials serials;
};

static struct gputop_stream *
find_stream(const struct gputop_context *context, uint64_t drawable)
{
	for (size_t i = 0; i < context->stream_count; i++) {
		if (context->streams[i]->drawable == drawable && context->streams[i]->frames.count)
			return context->streams[i];
	}
	return NULL;
}

static struct gputop_watched_window *
find_window(const struct gputop_feedback *feedback, uint64_t drawable)
{
	for (size_t i = 0; i < feedback->window_count; i++) {
		if (feedback->windows[i].record.drawable == drawable)
			return &feedback->windows[i];
	}
	return NULL;
}

static int64_t
newest_number(const struct gputop_stream *stream)
{
	return gputop_stream_frame(stream, stream->frames.count - 1)->number;
}

static void
set_problem(struct gputop_context *context, const char *problem)
{
	if (strcmp(gputop_properties_get(&context->info, GPUTOP_DISPLAY_PROBLEM, ""), problem) !=
	    0) {
		gputop_properties_set(&context->info, GPUTOP_DISPLAY_PROBLEM, problem);
		context->changed = true;
	}
}

static void
read_window(struct gputop_feedback *feedback, const struct gputop_window_record *record)
{
	struct gputop_watched_window *window = find_window(feedback, record->drawable);

	if (record->header.value != GPUTOP_WINDOW_X11) {
		set_problem(feedback->context, "The compositor reported none of the frames: it may "
					       "lack presentation-time.");
		return;
	}
	if (window ? window->record.x11_window == record->x11_window
		   : feedback->window_count == MAX_WINDOWS)
		return;
	if (!window)
		window = GPUTOP_APPEND(feedback->windows, feedback->window_count);
	gputop_x11_watch_close(window->watch);
	*window = (struct gputop_watched_window){ .record = *record };
	window->record.x11_display[sizeof(record->x11_display) - 1] = '\0';
}

static void
read_swapchain(struct gputop_feedback *feedback, const struct gputop_swapchain_record *record)
{
	struct gputop_watched_window *window = find_window(feedback, record->drawable);
	const struct gputop_stream *stream = find_stream(feedback->context, record->drawable);

	if (!window)
		return;
	window->serials.has_swapchains = true;
	window->serials.frames_before_swapchain = stream ? newest_number(stream) : 0;
}

/* The probe reads an answer at a later swap, so the frame has arrived before it. */
static void
read_shown(struct gputop_feedback *feedback, const struct gputop_shown_record *record)
{
	struct gputop_stream *stream = find_stream(feedback->context, record->drawable);
	size_t index = stream ? gputop_stream_search(stream, record->asked_ns) : 0;

	if (!index || index == stream->frames.count)
		return;
	gputop_display_report(stream, index, record->shown_ns);
	gputop_display_set_refresh(feedback->context, record->header.value);
}

bool
gputop_feedback_read(struct gputop_feedback *feedback, const struct gputop_record *record)
{
	if (record->type == GPUTOP_RECORD_WINDOW &&
	    record->size == sizeof(struct gputop_window_record))
		read_window(feedback, (const void *)record);
	else if (record->type == GPUTOP_RECORD_SHOWN &&
		 record->size == sizeof(struct gputop_shown_record))
		read_shown(feedback, (const void *)record);
	else if (record->type == GPUTOP_RECORD_SWAPCHAIN &&
		 record->size == sizeof(struct gputop_swapchain_record))
		read_swapchain(feedback, (const void *)record);
	else
		return false;
	return true;
}

static void
measure_rate(struct gputop_watched_window *window, struct gputop_context *context)
{
	const struct gputop_x11_completion *now = &window->early, *start = &window->rate_start;

	if (now->shown_ns == GPUTOP_UNKNOWN ||
	    (start->shown_ns && now->refresh - start->refresh < MEASURED_REFRESHES))
		return;
	if (start->shown_ns)
		gputop_display_set_refresh(context,
					   (double)(now->shown_ns - start->shown_ns) /
						   (double)(now->refresh - start->refresh));
	window->rate_start = *now;
}

/* Returns false if the event's frame or swapchain has yet to arrive. */
static bool
match_event(struct gputop_watched_window *window, struct gputop_stream *stream)
{
	if (!window->is_numbered) {
		if (gputop_serials_restart(&window->serials, window->early.serial) &&
		    stream->context->session->read_ns < window->early_ns)
			return false;
		window->early_number = gputop_serials_take(&window->serials, window->early.serial);
		window->is_numbered = true;
	}

	int64_t number = window->early_number, newest = newest_number(stream);
	if (number == GPUTOP_UNKNOWN)
		return true;
	if (number == newest + 1 && gputop_now_ns() - window->early_ns < MAX_EARLY_NS)
		return false;
	measure_rate(window, stream->context);

	/* Another context swaps the window too, or a swapchain began before we watched. */
	size_t index = gputop_series_search(&stream->frames, offsetof(struct gputop_frame, number),
					    number);
	if (number > newest || gputop_stream_frame(stream, index)->number != number ||
	    (window->early.shown_ns != GPUTOP_UNKNOWN &&
	     gputop_stream_search(stream, window->early.shown_ns) > index + MAX_QUEUED_FRAMES))
		set_problem(stream->context,
			    "The X server's reports cannot be matched with these frames.");
	else
		gputop_display_report(stream, index, window->early.shown_ns);
	return true;
}

static bool
has_event(struct gputop_watched_window *window)
{
	if (!window->has_early && gputop_x11_watch_next(window->watch, &window->early)) {
		window->has_early = true;
		window->early_ns = gputop_now_ns();
	}
	return window->has_early;
}

void
gputop_feedback_poll(struct gputop_feedback *feedback)
{
	for (size_t i = 0; i < feedback->window_count; i++) {
		struct gputop_watched_window *window = &feedback->windows[i];
		struct gputop_stream *stream =
			find_stream(feedback->context, window->record.drawable);

		/* Many windows are made only to ask the driver something. */
		if (!stream)
			continue;
		if (!window->is_watched)
			window->watch = gputop_x11_watch_open(window->record.x11_display,
							      window->record.x11_window);
		window->is_watched = true;
		while (has_event(window) && match_event(window, stream))
			window->has_early = window->is_numbered = false;
		if (!window->serials.last)
			set_problem(feedback->context, gputop_x11_watch_problem(window->watch));
	}
}

void
gputop_feedback_close(struct gputop_feedback *feedback)
{
	for (size_t i = 0; i < feedback->window_count; i++)
		gputop_x11_watch_close(feedback->windows[i].watch);
	free(feedback->windows);
}
