/* How the viewer and the report name things. Results are returned by value. */
#pragma once

#include "model/summary.h"
#include "tui/kit/canvas.h"

struct gputop_phrase {
	char text[320];
};

/* Adds an entry to a list with commas. */
void gputop_phrase_add(struct gputop_phrase *list, const char *format, ...) GPUTOP_PRINTF(2, 3);

/* "glxgears (pid 812)", with the context and the drawable if there are several. */
struct gputop_phrase gputop_stream_title(const struct gputop_stream *stream);

/* "EGL, 1280x720, swap interval 1": what is known of that. */
struct gputop_phrase gputop_stream_setup(const struct gputop_stream_summary *summary);

/* "2.000 s to 3.500 s": the part of a range that the run reaches, from the run's start. */
struct gputop_phrase gputop_range_phrase(const struct gputop_session *session,
					 struct gputop_range range);

/* "2.033 s (21:04:05.123)", with the time of day if it is known. */
struct gputop_phrase gputop_moment(const struct gputop_session *session, int64_t time_ns);

/* Does the range leave out any of the run? */
bool gputop_range_cuts_run(const struct gputop_session *session, struct gputop_range range);

/* "CPU-bound", or "limit unknown". */
const char *gputop_verdict_phrase(const struct gputop_judgement *judgement);

/* "2 hitches", or "no hitches after start-up". A pattern counts once. */
struct gputop_phrase gputop_hitch_tally(const struct gputop_stream_summary *summary);

/* Was it idle for long enough to lower its frame rate? */
bool gputop_rested(const struct gputop_stream_summary *summary);

/* "3 shader, 1 upload", and their sum. */
struct gputop_phrase gputop_hitch_causes(const struct gputop_stream_summary *summary);
int64_t gputop_hitch_total(const struct gputop_stream_summary *summary);

/* "1x1 scissor", for GPUTOP_EXPERIMENT_* bits. */
struct gputop_phrase gputop_experiments_name(unsigned experiments);

/* Why GPU times carry an asterisk; empty if they do not. */
struct gputop_phrase gputop_doubt_note(const struct gputop_context *context);

/* The colour of a kind of time. */
enum gputop_style gputop_metric_style(enum gputop_metric metric);

/* "performance", "error", ... */
const char *gputop_message_kind(const struct gputop_message *message);

/* "frame 5" or "frames 5-90". */
struct gputop_phrase gputop_message_frames(const struct gputop_message *message);
