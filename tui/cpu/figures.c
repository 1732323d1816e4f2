#include "tui/cpu/figures.h"

/* A summary is kept for this many times what it cost. */
#define REST_FACTOR 50

bool
gputop_cpu_figures_update(struct gputop_cpu_figures *figures, const struct gputop_view *view)
{
	const struct gputop_range *filter = gputop_view_filter(view);

	if (figures->summary && figures->edits == view->edits &&
	    (figures->revision == view->revision || gputop_now_ns() < figures->due_ns))
		return false;

	int64_t cost_ns = -gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	gputop_cpu_summary_free(figures->summary);
	*figures = (struct gputop_cpu_figures){ gputop_cpu_summarize(view->session->cpu, filter),
						{ "whole run" },
						view->revision,
						view->edits };
	cost_ns += gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	figures->due_ns = gputop_now_ns() + cost_ns * REST_FACTOR;
	if (filter || gputop_range_cuts_run(view->session, view->session->range))
		figures->covers = gputop_range_phrase(view->session, figures->summary->range);
	return true;
}

void
gputop_cpu_figures_release(void *state)
{
	gputop_cpu_summary_free(((struct gputop_cpu_figures *)state)->summary);
}

bool
gputop_view_has_cpu(const struct gputop_view *view)
{
	return gputop_cpu_has_data(view->session->cpu);
}
