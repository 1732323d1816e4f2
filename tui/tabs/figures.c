#include "tui/tabs/figures.h"

#include "model/format.h"
#include "tui/kit/widgets.h"

#include <sys/param.h>

/* A summary is kept for this many times what it cost, so a fast program does not slow the viewer.
 */
#define REST_FACTOR 400
#define MAX_REST_NS (3 * GPUTOP_NS_PER_S)

static struct gputop_phrase
describe_range(const struct gputop_view *view)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	int64_t begin_ns = MAX(view->range.begin_ns, view->session->start_ns);
	int64_t end_ns = MIN(view->range.end_ns, view->session->end_ns);
	struct gputop_phrase words;

	/* The oldest frames of a fast program leave memory. */
	if (view->session->live && stream->frames.count > 0)
		begin_ns = MAX(begin_ns, gputop_stream_frame(stream, 0)->end_ns);
	if (view->paused)
		return gputop_range_phrase(
			view->session, begin_ns < end_ns ? (struct gputop_range){ begin_ns, end_ns }
							 : view->range);
	snprintf(words.text, sizeof(words.text), "last %s",
		 gputop_format_ns(MAX(end_ns - begin_ns, 0)).text);
	return words;
}

/* --warmup, --from and --to narrow what the totals cover. */
static struct gputop_phrase
describe_run(const struct gputop_session *session)
{
	if (gputop_range_cuts_run(session, session->range))
		return gputop_range_phrase(session, session->range);
	return (struct gputop_phrase){ "whole run" };
}

static void
summarize(struct gputop_figures *figures, const struct gputop_view *view, enum gputop_scope scope)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	int64_t cost_ns = -gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);

	gputop_figures_release(figures);
	if (gputop_view_filter(view) || (scope == GPUTOP_SCOPE_RECENT && view->session->live)) {
		gputop_summarize_stream(stream, view->range, &figures->summary);
		figures->covers = describe_range(view);
	} else {
		gputop_summarize_stream_run(stream, &figures->summary);
		figures->covers = describe_run(view->session);
	}
	cost_ns += gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	figures->due_ns = gputop_now_ns() + MIN(cost_ns * REST_FACTOR, MAX_REST_NS);
	figures->revision = view->revision;
	figures->edits = view->edits;
}

const struct gputop_stream_summary *
gputop_figures_get(struct gputop_figures *figures, const struct gputop_view *view,
		   enum gputop_scope scope)
{
	if (figures->edits != view->edits ||
	    (figures->revision != view->revision && gputop_now_ns() >= figures->due_ns))
		summarize(figures, view, scope);
	return &figures->summary;
}

void
gputop_figures_release(void *state)
{
	struct gputop_figures *figures = state;

	gputop_stream_summary_free(&figures->summary);
	*figures = (struct gputop_figures){ 0 };
}

bool
gputop_listing_key(__attribute__((unused)) struct gputop_view *view, void *listing, int key)
{
	return gputop_table_key(&((struct gputop_listing *)listing)->table, key);
}

struct gputop_area
gputop_take_history(struct gputop_area *area, size_t table_rows)
{
	int spare = area->height - gputop_panel_rows(*area) - 1 - (int)MAX(table_rows, 5);

	return gputop_take_bottom(area, area->height < 14 ? 0 : MAX(spare, area->height * 2 / 5));
}

bool
gputop_view_has_frames(const struct gputop_view *view)
{
	const struct gputop_stream *stream = gputop_view_stream(view);

	return stream && stream->frames.count > 0;
}
