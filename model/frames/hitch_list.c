#include "model/frames/hitch_list.h"

#include "model/cpu/cpu.h"
#include "model/format.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define MIN_RECURRENCES 5
#define MAX_PERIOD_SPREAD 0.1 /* between the quartiles, as a share of the period */
#define EXACT_INTERVALS 1024

/* Start-up goes last: the player has not begun. */
static int
compare_hitches(const void *left, const void *right)
{
	const struct gputop_hitch *a = left, *b = right;

	if (a->loading != b->loading)
		return a->loading - b->loading;
	if (a->duration_ns != b->duration_ns)
		return a->duration_ns < b->duration_ns ? 1 : -1;
	return (a->frame > b->frame) - (a->frame < b->frame);
}

static void
keep_worst(struct gputop_hitch_list *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_hitches);
	list->count = MIN(list->count, GPUTOP_MAX_HITCHES);
}

static bool
can_recur(const struct gputop_hitch *hitch)
{
	return hitch->kind == GPUTOP_HITCH_SPIKE && !hitch->loading;
}

static void
note_recurrence(struct gputop_recurrence *spikes, const struct gputop_hitch *hitch)
{
	if (spikes->frame_ns.count) {
		gputop_distribution_add(&spikes->frames_apart,
					(double)(hitch->frame - spikes->last_frame));
		gputop_distribution_add(&spikes->ns_apart,
					(double)(hitch->begin_ns - spikes->last_ns));
	} else {
		spikes->frames_apart = spikes->ns_apart = spikes->frame_ns =
			(struct gputop_distribution){ .exact_limit = EXACT_INTERVALS,
						      .is_coarse = true };
	}
	gputop_distribution_add(&spikes->frame_ns, (double)hitch->frame_ns);
	spikes->last_frame = hitch->frame;
	spikes->last_ns = hitch->begin_ns;
}

static void
add(struct gputop_hitch_list *list, const struct gputop_stream *stream,
    const struct gputop_hitch *hitch)
{
	/* A range that lies inside a hitch has that hitch. */
	if (hitch->begin_ns + hitch->duration_ns < list->range.begin_ns ||
	    hitch->begin_ns >= list->range.end_ns)
		return;
	if (list->cpu)
		gputop_cpu_note_hitch(list->cpu, stream, hitch);
	list->by_cause[hitch->cause]++;
	list->loading_count += hitch->loading;
	if (can_recur(hitch))
		note_recurrence(&list->recurrences[hitch->cause], hitch);
	*GPUTOP_APPEND(list->items, list->count) = *hitch;
	if (list->count == 2 * GPUTOP_MAX_HITCHES)
		keep_worst(list);
}

/* Adds the hitch that begins at `index`, if one does. Returns how many frames that dealt with. */
static size_t
add_at(struct gputop_hitch_list *list, const struct gputop_stream *stream, size_t index)
{
	struct gputop_hitch hitch, inner;

	if (!gputop_hitch_find(stream, index, &hitch))
		return 1;
	add(list, stream, &hitch);
	for (size_t i = 0; hitch.frames > 1 && i < (size_t)hitch.frames; i++) {
		if (gputop_hitch_find_inside(stream, index + i, &hitch, &inner))
			add(list, stream, &inner);
	}
	return (size_t)hitch.frames;
}

size_t
gputop_hitch_list_search(struct gputop_hitch_list *list, const struct gputop_stream *stream,
			 size_t begin, size_t end)
{
	while (begin + GPUTOP_HITCH_NEIGHBOURS < end) {
		size_t reach = gputop_hitch_reach(stream, begin);

		if (begin + reach >= end)
			break;
		begin += reach ? add_at(list, stream, begin) : 1;
	}
	return begin;
}

/* Returns the median, or NAN if the values do not keep to it. */
static double
steady_period(struct gputop_distribution *intervals, double *spread)
{
	double median = gputop_distribution_percentile(intervals, 0.5);

	*spread = (gputop_distribution_percentile(intervals, 0.75) -
		   gputop_distribution_percentile(intervals, 0.25)) /
		  median;
	return *spread <= MAX_PERIOD_SPREAD ? median : NAN;
}

static void
find_pattern(struct gputop_recurrence *spikes, enum gputop_cause cause,
	     struct gputop_stream_summary *summary)
{
	struct gputop_pattern pattern = { .count = (int64_t)spikes->frame_ns.count };
	double frame_spread, time_spread, nearest_ns = INFINITY;

	if (pattern.count < MIN_RECURRENCES)
		return;
	pattern.period_frames = steady_period(&spikes->frames_apart, &frame_spread);
	pattern.period_ms = steady_period(&spikes->ns_apart, &time_spread) / 1e6;
	pattern.is_by_frames = frame_spread <= time_spread;
	if (isnan(pattern.period_frames) && isnan(pattern.period_ms))
		return;

	/* A much longer one is news, whatever its cause. The list has those, as it has the worst.
	 */
	double median_ns = gputop_distribution_percentile(&spikes->frame_ns, 0.5);
	for (size_t i = 0; i < summary->hitch_count; i++) {
		struct gputop_hitch *hitch = &summary->hitches[i];

		if (hitch->cause != cause || !can_recur(hitch))
			continue;
		hitch->recurs = (double)hitch->frame_ns <= 2 * median_ns;
		pattern.count -= !hitch->recurs;
		if (fabs((double)hitch->frame_ns - median_ns) < nearest_ns) {
			nearest_ns = fabs((double)hitch->frame_ns - median_ns);
			pattern.example = i;
		}
	}
	if (isfinite(nearest_ns))
		*GPUTOP_APPEND(summary->patterns, summary->pattern_count) = pattern;
}

static struct gputop_hitch_list
copy_of(const struct gputop_hitch_list *list)
{
	struct gputop_hitch_list copy = *list;

	copy.cpu = NULL;
	copy.items = NULL;
	copy.count = 0;
	for (size_t i = 0; i < list->count; i++)
		*GPUTOP_APPEND(copy.items, copy.count) = list->items[i];
	for (int i = 0; i < GPUTOP_CAUSE_COUNT; i++) {
		struct gputop_recurrence *spikes = &copy.recurrences[i];

		spikes->frames_apart = gputop_distribution_copy(&spikes->frames_apart);
		spikes->ns_apart = gputop_distribution_copy(&spikes->ns_apart);
		spikes->frame_ns = gputop_distribution_copy(&spikes->frame_ns);
	}
	return copy;
}

void
gputop_hitch_list_summarize(const struct gputop_hitch_list *list, size_t begin, size_t end,
			    struct gputop_stream_summary *summary)
{
	const struct gputop_stream *stream = summary->stream;
	struct gputop_hitch_list all = copy_of(list);
	struct gputop_hitch last;
	int64_t idle_ns;

	while (begin < end)
		begin += add_at(&all, stream, begin);
	if (gputop_hitch_find_last(stream, &last, &idle_ns))
		add(&all, stream, &last);
	else if (idle_ns && last.begin_ns < list->range.end_ns &&
		 last.end_ns > list->range.begin_ns)
		summary->idle_s += (double)(MIN(last.end_ns, list->range.end_ns) -
					    MAX(last.begin_ns, list->range.begin_ns)) /
				   1e9;

	keep_worst(&all);
	summary->hitches = all.items;
	summary->hitch_count = all.count;
	summary->loading_hitches = all.loading_count;
	all.items = NULL;
	for (int i = 0; i < GPUTOP_CAUSE_COUNT; i++) {
		summary->hitches_by_cause[i] = all.by_cause[i];
		find_pattern(&all.recurrences[i], i, summary);
	}
	gputop_hitch_list_free(&all);
}

void
gputop_hitch_list_free(struct gputop_hitch_list *list)
{
	for (int i = 0; i < GPUTOP_CAUSE_COUNT; i++) {
		gputop_distribution_free(&list->recurrences[i].frames_apart);
		gputop_distribution_free(&list->recurrences[i].ns_apart);
		gputop_distribution_free(&list->recurrences[i].frame_ns);
	}
	free(list->items);
}

static char *
describe_period(const struct gputop_pattern *pattern)
{
	bool is_a_second = fabs(pattern->period_ms - 1000) <= 50;

	if (pattern->period_frames <= 3)
		return gputop_format("uneven pacing, every %s frame",
				     pattern->period_frames > 2.5 ? "third" : "second");
	if (is_a_second)
		return gputop_strdup("a hitch once a second");
	if (pattern->is_by_frames)
		return gputop_format("a hitch every %.0f frames", pattern->period_frames);
	return gputop_format("a hitch every %s", gputop_format_ms(pattern->period_ms).text);
}

char *
gputop_pattern_describe(const struct gputop_stream_summary *summary,
			const struct gputop_pattern *pattern)
{
	const struct gputop_hitch *example = &summary->hitches[pattern->example];
	char *period = describe_period(pattern);
	char *cause = gputop_hitch_describe_cause(summary->stream->context, example);
	char *text = gputop_format("%s (%" PRId64 " times): %s instead of %s, %s", period,
				   pattern->count, gputop_format_ns(example->frame_ns).text,
				   gputop_format_ns(example->typical_ns).text, cause);

	free(period);
	free(cause);
	return text;
}
