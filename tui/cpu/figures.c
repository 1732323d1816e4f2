#include "tui/cpu/figures.h"

#include <stdio.h>

/* A summary is kept for this many times what it cost. */
#define REST_FACTOR 50

bool
gputop_cpu_figures_update(struct gputop_cpu_figures *figures, const struct gputop_view *view)
{
	const struct gputop_range *filter = gputop_view_filter(view);
	int64_t start_ns = view->session->start_ns;

	if (figures->summary && figures->edits == view->edits &&
	    (figures->revision == view->revision || gputop_now_ns() < figures->due_ns))
		return false;

	int64_t cost_ns = -gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	gputop_cpu_summary_free(figures->summary);
	*figures = (struct gputop_cpu_figures){ gputop_cpu_summarize(view->session->cpu, filter),
						"whole run", view->revision, view->edits };
	cost_ns += gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	figures->due_ns = gputop_now_ns() + cost_ns * REST_FACTOR;
	if (filter)
		snprintf(figures->covers, sizeof(figures->covers), "%.3f s to %.3f s",
			 (double)(figures->summary->range.begin_ns - start_ns) / 1e9,
			 (double)(figures->summary->range.end_ns - start_ns) / 1e9);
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
