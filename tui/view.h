/*
 * What all tabs share: the stream in view, the stretch of time, and the cursor in it. The viewer
 * handles the keys for these on every tab: a tab only reads them.
 */
#pragma once

#include "model/session.h"
#include "tui/kit/canvas.h"
#include "tui/kit/keys.h"

#define GPUTOP_MAX_ZOOMS 64
#define GPUTOP_REMEMBERED_COLUMNS 512

/* The slowest frame in a stretch of time that can gain no more frames. */
struct gputop_slowest {
	uint32_t stream_id;
	struct gputop_range range;
	int64_t number;
	size_t place; /* among all the frames that the stream has had */
};

struct gputop_view {
	struct gputop_session *session;
	uint32_t stream_id; /* 0: none yet */
	bool paused;        /* `range` stays where it is; always so for a file */
	/* What graphs and timelines show: never empty. It follows a live run, unless paused. */
	struct gputop_range range;
	int64_t cursor_ns; /* or GPUTOP_UNKNOWN */
	int64_t anchor_ns; /* where a selection began, or GPUTOP_UNKNOWN; it ends at the cursor */
	/*
	 * Never 0. It changes when figures are due again: with the filter and the stream, and
	 * about twice a second unless paused. Keep what is costly to compute until then.
	 */
	uint64_t revision;

	struct gputop_range undo[GPUTOP_MAX_ZOOMS];
	size_t zooms;
	int columns;    /* of the last time axis drawn: the cursor moves by one of them */
	uint64_t edits; /* counts the changes of revision that the user caused */
	int64_t revised_ns;
	double frame_top_ms;               /* of the last frame graph's scale */
	bool has_experiments;              /* in a file: some frame ran with one */
	bool stream_chosen;                /* by the user; until then the view picks */
	const struct gputop_tab *next_tab; /* a tab's key can set this, to open another */
	struct gputop_area lanes;          /* of the last time axis drawn, for the mouse */
	int64_t draws_asked_ns; /* when the user asked to time every draw; 0 once answered */
	int pressed_column;     /* where a drag began in them, or -1 */
	struct {
		char text[160];
		int64_t until_ns;
	} remark;
	struct gputop_slowest slowest[GPUTOP_REMEMBERED_COLUMNS]; /* for the frame graph */
};

void gputop_view_init(struct gputop_view *view, struct gputop_session *session);

/* Catches up with the session, before each draw. */
void gputop_view_update(struct gputop_view *view, int64_t now_ns);

/* Handles the keys for the stream, pause, zoom and the cursor. Returns true if it was one. */
bool gputop_view_key(struct gputop_view *view, int key);

/* On a graph: a click selects a frame, and a drag or the wheel zooms. Returns true if used. */
bool gputop_view_mouse(struct gputop_view *view, struct gputop_pointer pointer);

/* Answers a key with a line in the footer, which goes after a few seconds or with the next key. */
void gputop_view_remark(struct gputop_view *view, const char *format, ...) GPUTOP_PRINTF(2, 3);

/* What tables cover: `range` once the user has zoomed, and until then NULL, for the whole run. */
const struct gputop_range *gputop_view_filter(const struct gputop_view *view);

/* The stream in view, and its frame under the cursor; or NULL. Good until the next commit. */
struct gputop_stream *gputop_view_stream(const struct gputop_view *view);
const struct gputop_frame *gputop_view_frame(const struct gputop_view *view);

/* Pauses and shows `range`, as one step that the user can undo. */
void gputop_view_zoom_to(struct gputop_view *view, struct gputop_range range);

/* Pauses and puts the cursor at a time, moving the range if it has to. */
void gputop_view_point_at(struct gputop_view *view, int64_t time_ns);

/*
 * Call this after drawing graphs or lanes that span the width of `lanes`. It marks the cursor and
 * the selection on them, and labels the times on `axis`: one row, in the same columns.
 */
void gputop_draw_time_axis(struct gputop_view *view, struct gputop_area lanes,
			   struct gputop_area axis);

/* Draws the session's notices on a topic, and takes their rows off the top of `area`. */
void gputop_draw_notices(const struct gputop_view *view, struct gputop_area *area,
			 enum gputop_topic topic);

/* The rows that they need at this width: 0 if there are none. */
int gputop_notice_rows(const struct gputop_view *view, int width, enum gputop_topic topic);
