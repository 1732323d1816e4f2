#include "tui/view.h"

#include "model/frames/hitch.h"
#include "model/viewing.h"
#include "tui/frames.h"
#include "tui/kit/keys.h"
#include "tui/kit/widgets.h"
#include "tui/tabs/tabs.h"
#include "tui/viewer/stream_choice.h"

#include <string.h>
#include <sys/param.h>

#define LIVE_SPAN_NS (10 * GPUTOP_NS_PER_S)
#define DEVICES_SPAN_NS (80 * GPUTOP_NS_PER_S) /* they are read about once a second */
#define MAX_LIVE_SPAN_NS (2560 * GPUTOP_NS_PER_S)
#define MIN_SPAN_NS (20 * GPUTOP_NS_PER_US)
#define DRAWS_WAIT_NS (5 * GPUTOP_NS_PER_S)
#define REMARK_NS (3 * GPUTOP_NS_PER_S)
#define REVISION_NS (450 * GPUTOP_NS_PER_MS)

static int64_t
span_of(struct gputop_range range)
{
	return range.end_ns - range.begin_ns;
}

static void
edited(struct gputop_view *view)
{
	view->revision++;
	view->edits++;
}

/* All the time that the user can move over. */
static struct gputop_range
bounds(const struct gputop_view *view)
{
	const struct gputop_session *session = view->session;
	struct gputop_range all = { session->start_ns, session->end_ns + 1 };

	if (!session->live && session->range.begin_ns < all.end_ns &&
	    session->range.end_ns > all.begin_ns) {
		all.begin_ns = MAX(all.begin_ns, session->range.begin_ns);
		all.end_ns = MIN(all.end_ns, session->range.end_ns);
	}
	all.end_ns = MAX(all.end_ns, all.begin_ns + MIN_SPAN_NS);
	return all;
}

/* Moves by whole columns, so that a graph scrolls and does not shimmer. */
static void
follow(struct gputop_view *view)
{
	int64_t span_ns = span_of(view->range);
	int64_t column_ns = gputop_column_ns(view->range, view->columns);

	view->range.end_ns = (view->session->end_ns / column_ns + 1) * column_ns;
	view->range.begin_ns = view->range.end_ns - span_ns;
}

static void
reset(struct gputop_view *view)
{
	bool has_program = view->stream_id ||
			   gputop_properties_get(&view->session->run, GPUTOP_RUN_COMMAND, NULL);

	view->paused = !view->session->live;
	view->range = (struct gputop_range){ 0, has_program ? LIVE_SPAN_NS : DEVICES_SPAN_NS };
	if (view->paused)
		view->range = bounds(view);
	view->zooms = 0;
	view->cursor_ns = view->anchor_ns = GPUTOP_UNKNOWN;
	if (!view->paused)
		follow(view);
	edited(view);
}

static void
pick_stream(struct gputop_view *view)
{
	const struct gputop_stream *stream = gputop_view_stream(view);

	if (stream && (view->stream_chosen || view->paused))
		return;
	stream = gputop_main_stream(view->session, stream);
	if (view->stream_id == (stream ? stream->id : 0))
		return;
	view->stream_id = stream ? stream->id : 0;
	view->stream_chosen = false;
	edited(view);
	if (!view->paused && view->zooms == 0)
		reset(view);
}

void
gputop_view_init(struct gputop_view *view, struct gputop_session *session)
{
	*view = (struct gputop_view){ .session = session, .columns = 70, .pressed_column = -1 };
	view->has_experiments = gputop_streams_have_experiments(session);
	reset(view);
	pick_stream(view);
}

static void
open_timed_frame(struct gputop_view *view)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	const struct gputop_frame *frame = stream ? gputop_stream_timed_frame(stream) : NULL;

	if (frame && frame->end_ns > view->draws_asked_ns) {
		gputop_view_point_at(view, frame->end_ns);
		view->next_tab = gputop_tabs[0].tab;
		view->remark.until_ns = view->draws_asked_ns = 0;
	} else if (view->session->end_ns - view->draws_asked_ns > DRAWS_WAIT_NS) {
		gputop_view_remark(view,
				   "No frame came with its draws timed. The Log tab may say why.");
		view->draws_asked_ns = 0;
	}
}

void
gputop_view_update(struct gputop_view *view, int64_t now_ns)
{
	pick_stream(view);
	if (view->draws_asked_ns)
		open_timed_frame(view);
	if (view->session->live && view->paused != (view->session->held_ns != 0))
		gputop_session_hold(view->session, view->paused ? view->session->end_ns + 1 : 0);
	if (view->paused)
		return;
	follow(view);
	if (now_ns - view->revised_ns >= REVISION_NS) {
		view->revised_ns = now_ns;
		view->revision++;
	}
}

const struct gputop_range *
gputop_view_filter(const struct gputop_view *view)
{
	return view->zooms > 0 ? &view->range : NULL;
}

struct gputop_stream *
gputop_view_stream(const struct gputop_view *view)
{
	return gputop_session_find_stream(view->session, view->stream_id);
}

const struct gputop_frame *
gputop_view_frame(const struct gputop_view *view)
{
	const struct gputop_stream *stream = gputop_view_stream(view);

	if (!stream || view->cursor_ns == GPUTOP_UNKNOWN)
		return NULL;
	return gputop_frame_at(stream, view->cursor_ns);
}

static void
pause_view(struct gputop_view *view)
{
	if (!view->paused)
		edited(view);
	view->paused = true;
}

/* Shows `span_ns` from `begin_ns`, or as near to that as the run reaches. */
static void
place(struct gputop_view *view, int64_t begin_ns, int64_t span_ns)
{
	struct gputop_range all = bounds(view);

	begin_ns = MIN(MAX(begin_ns, all.begin_ns), all.end_ns - span_ns);
	if (begin_ns == view->range.begin_ns && span_ns == span_of(view->range))
		return;
	view->range = (struct gputop_range){ begin_ns, begin_ns + span_ns };
	if (!gputop_range_holds(view->range, view->cursor_ns))
		view->cursor_ns = GPUTOP_UNKNOWN;
	edited(view);
}

/* When the stack is full, the oldest step but the first goes. */
static void
remember_range(struct gputop_view *view)
{
	if (view->zooms == GPUTOP_MAX_ZOOMS)
		memmove(&view->undo[1], &view->undo[2],
			(--view->zooms - 1) * sizeof(view->undo[0]));
	view->undo[view->zooms++] = view->range;
	edited(view);
}

void
gputop_view_zoom_to(struct gputop_view *view, struct gputop_range range)
{
	pause_view(view);
	remember_range(view);
	view->anchor_ns = GPUTOP_UNKNOWN;
	place(view, range.begin_ns, MAX(span_of(range), MIN_SPAN_NS));
}

void
gputop_view_point_at(struct gputop_view *view, int64_t time_ns)
{
	pause_view(view);
	if (!gputop_range_holds(view->range, time_ns))
		place(view, time_ns - span_of(view->range) / 2, span_of(view->range));
	view->cursor_ns = time_ns;
}

static void
undo_zoom(struct gputop_view *view)
{
	if (view->zooms == 0)
		return;
	view->range = view->undo[--view->zooms];
	edited(view);
	if (view->cursor_ns != GPUTOP_UNKNOWN)
		gputop_view_point_at(view, view->cursor_ns);
}

/* Around the cursor, or else the middle. A view that follows goes on following. */
static void
zoom(struct gputop_view *view, int64_t span_ns)
{
	int64_t middle_ns = view->range.begin_ns + span_of(view->range) / 2;
	int64_t most_ns = view->session->live ? MAX_LIVE_SPAN_NS : span_of(bounds(view));

	span_ns = MIN(MAX(span_ns, MIN_SPAN_NS), most_ns);
	if (span_ns == span_of(view->range))
		return;
	if (view->cursor_ns != GPUTOP_UNKNOWN)
		middle_ns = view->cursor_ns;
	remember_range(view);
	place(view, middle_ns - span_ns / 2, span_ns);
	/* Back at the size that it began with, the view is not zoomed. */
	if (span_ns == span_of(view->undo[0]))
		view->zooms = 0;
}

static void
zoom_to_selection(struct gputop_view *view)
{
	if (view->anchor_ns == GPUTOP_UNKNOWN || view->cursor_ns == GPUTOP_UNKNOWN)
		return;
	gputop_view_zoom_to(view,
			    (struct gputop_range){ MIN(view->anchor_ns, view->cursor_ns),
						   MAX(view->anchor_ns, view->cursor_ns) + 1 });
	view->cursor_ns = GPUTOP_UNKNOWN;
}

/* Points at the slowest frame in `range`, or else at its middle. */
static void
point_into(struct gputop_view *view, struct gputop_range range)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	const struct gputop_frame *frame = stream ? gputop_slowest_frame(stream, range) : NULL;
	struct gputop_range all = bounds(view);
	int64_t time_ns =
		frame ? MIN(frame->end_ns, range.end_ns - 1) : range.begin_ns + span_of(range) / 2;

	gputop_view_point_at(view, MIN(MAX(time_ns, all.begin_ns), all.end_ns - 1));
}

static struct gputop_range
time_in_columns(const struct gputop_view *view, int first, int last)
{
	return (struct gputop_range){ gputop_column_time(view->range, view->columns, first),
				      gputop_column_time(view->range, view->columns, last + 1) };
}

static void
step_column(struct gputop_view *view, int direction)
{
	int column = gputop_time_column(view->range, view->columns, view->cursor_ns) + direction;

	if (view->cursor_ns == GPUTOP_UNKNOWN) {
		point_into(view, view->range);
		return;
	}
	point_into(view, time_in_columns(view, column, column));
}

/* To the next frame, or the next hitch, in a direction. With no cursor, from the range's edge. */
static void
step_frame(struct gputop_view *view, int direction, bool hitches_only)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	int64_t from_ns = view->cursor_ns;
	struct gputop_hitch hitch;
	size_t index;

	if (!stream)
		return;
	if (from_ns == GPUTOP_UNKNOWN)
		from_ns = direction > 0 ? view->range.begin_ns : view->range.end_ns;
	index = gputop_stream_search(stream, from_ns);
	if (direction < 0 || gputop_view_frame(view))
		index += direction;
	for (; index < stream->frames.count; index += direction) {
		int64_t end_ns = gputop_stream_frame(stream, index)->end_ns;

		if (!view->session->live && !gputop_range_holds(view->session->range, end_ns))
			continue;
		if (!hitches_only || gputop_hitch_find(stream, index, &hitch)) {
			gputop_view_point_at(view, end_ns);
			return;
		}
	}
}

static void
step_stream(struct gputop_view *view, bool forward)
{
	const struct gputop_stream *current = gputop_view_stream(view);

	if (!current)
		return;
	view->stream_id = gputop_stream_beside(current, forward)->id;
	view->stream_chosen = true;
	edited(view);
}

static void
toggle_pause(struct gputop_view *view)
{
	if (!view->session->live)
		return;
	view->paused = !view->paused;
	view->cursor_ns = view->anchor_ns = GPUTOP_UNKNOWN;
	edited(view);
}

static void
select_range(struct gputop_view *view)
{
	if (view->anchor_ns != GPUTOP_UNKNOWN) {
		zoom_to_selection(view);
		return;
	}
	if (view->cursor_ns == GPUTOP_UNKNOWN)
		point_into(view, view->range);
	view->anchor_ns = view->cursor_ns;
}

/* Drops the selection, or else the cursor; a live view then runs on, unless it is zoomed. */
static void
step_back(struct gputop_view *view)
{
	if (view->anchor_ns == GPUTOP_UNKNOWN) {
		view->cursor_ns = GPUTOP_UNKNOWN;
		if (view->paused && view->zooms == 0)
			toggle_pause(view);
	}
	view->anchor_ns = GPUTOP_UNKNOWN;
}

static void
mark(struct gputop_view *view)
{
	if (view->session->live)
		gputop_view_remark(view, "Marked this moment as \"%s\".",
				   gputop_mark_now(view->session, "").text);
	else
		gputop_view_remark(view, "Only a live run takes marks.");
}

static void
time_draws(struct gputop_view *view)
{
	struct gputop_stream *stream = gputop_view_stream(view);

	if (!stream || !view->session->live || stream->context->ended) {
		gputop_view_remark(view, "Only a running program can have its draws timed.");
		return;
	}
	stream->context->controls.draw_requests++;
	view->draws_asked_ns = view->session->end_ns;
	gputop_view_remark(view, "Timing every draw of the next frame...");
}

bool
gputop_view_key(struct gputop_view *view, int key)
{
	int64_t span_ns = span_of(view->range);

	switch (key) {
	case 'c':
	case 'C':
		step_stream(view, key == 'c');
		break;
	case ' ':
	case 'p':
		toggle_pause(view);
		break;
	case '+':
	case '=':
		zoom(view, span_ns / 2);
		break;
	case '-':
		/* Halving rounds down, so a size that is nearly the first one stands for it. */
		if (view->zooms > 0 && span_of(view->undo[0]) / span_ns == 2)
			zoom(view, span_of(view->undo[0]));
		else
			zoom(view, MIN(span_ns, INT64_MAX / 2) * 2);
		break;
	case '[':
	case ']':
		pause_view(view);
		place(view, view->range.begin_ns + (key == '[' ? -span_ns : span_ns) / 4, span_ns);
		break;
	case 'u':
	case GPUTOP_KEY_BACKSPACE:
		undo_zoom(view);
		break;
	case '0':
		reset(view);
		break;
	case 'v':
		select_range(view);
		break;
	case GPUTOP_KEY_ENTER:
		zoom_to_selection(view);
		break;
	case GPUTOP_KEY_ESCAPE:
		step_back(view);
		break;
	case GPUTOP_KEY_LEFT:
	case GPUTOP_KEY_RIGHT:
		step_column(view, key == GPUTOP_KEY_RIGHT ? 1 : -1);
		break;
	case ',':
	case '.':
		step_frame(view, key == '.' ? 1 : -1, false);
		break;
	case 'n':
	case 'N':
		step_frame(view, key == 'n' ? 1 : -1, true);
		break;
	case 'M':
		mark(view);
		break;
	case 'D':
		time_draws(view);
		break;
	case 'w':
		point_into(view, view->range);
		break;
	default:
		return false;
	}
	return true;
}

bool
gputop_view_mouse(struct gputop_view *view, struct gputop_pointer pointer)
{
	int column = gputop_clamp(pointer.x - view->lanes.x, 0, view->columns - 1);
	int pressed = view->pressed_column;

	view->pressed_column = -1;
	if (pointer.action == GPUTOP_MOUSE_RELEASE) {
		if (pressed < 0 || pressed == column)
			return true;
		view->cursor_ns = GPUTOP_UNKNOWN;
		gputop_view_zoom_to(
			view, time_in_columns(view, MIN(pressed, column), MAX(pressed, column)));
		return true;
	}
	if (!gputop_area_holds(view->lanes, pointer.x, pointer.y))
		return false;
	if (pointer.action != GPUTOP_MOUSE_PRESS)
		return gputop_view_key(view, pointer.action == GPUTOP_MOUSE_WHEEL_UP ? '+' : '-');
	point_into(view, time_in_columns(view, column, column));
	view->pressed_column = column;
	return true;
}

void
gputop_view_remark(struct gputop_view *view, const char *format, ...)
{
	GPUTOP_FORMAT_ARGUMENTS(view->remark.text, format);
	view->remark.until_ns = gputop_now_ns() + REMARK_NS;
}
