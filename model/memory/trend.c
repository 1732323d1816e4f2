#include "model/memory/trend.h"

#include "util/clock.h"

#include <math.h>

/* The first fifth of the frames is taken as loading. */
#define LOADING_SHARE 0.2
#define MIN_FRAMES 60
#define MIN_LEAKED 10
/* The frames are cut into parts, and the lowest count of each must be above the one before. */
#define PARTS 5
#define CHURNING_SHARE 0.8

/*
 * The stretches, each up to the run's end, in which a leak is looked for. A late rise is more often
 * a level that is loading or the tail of a cache, so it must last longer and slow down less.
 */
static const struct window {
	double start; /* as a share of the frames */
	int64_t least_ns;
	double least_pace; /* of its last part, against its mean */
} windows[] = {
	{ LOADING_SHARE, 0, 0.5 },
	{ 0.5, 10 * GPUTOP_NS_PER_S, 0.8 },
	{ 0.75, 10 * GPUTOP_NS_PER_S, 0.8 },
};

/* The first point at or after a share of the frames. */
static size_t
point_after(const struct gputop_trend_point *points, size_t count, int64_t first_frame,
	    double share)
{
	double frames = (double)(points[count - 1].frames - first_frame) * share;
	size_t i = 0;

	while (i + 1 < count && (double)(points[i].frames - first_frame) < frames)
		i++;
	return i;
}

static double
slope(const struct gputop_trend_point *from, const struct gputop_trend_point *to)
{
	return (double)(to->count - from->count) / (double)(to->frames - from->frames);
}

/* Lowest counts, so that what a garbage collector frees now and then does not count. */
static bool
find_lows(const struct gputop_trend_point *points, size_t count,
	  const struct gputop_trend_point *lows[PARTS])
{
	int64_t frames = points[count - 1].frames - points[0].frames + 1;

	if (frames <= MIN_FRAMES)
		return false;
	for (size_t part = 0; part < PARTS; part++)
		lows[part] = NULL;
	for (size_t i = 0; i < count; i++) {
		const struct gputop_trend_point **low =
			&lows[(points[i].frames - points[0].frames) * PARTS / frames];

		if (!*low || points[i].count < (*low)->count)
			*low = &points[i];
	}
	for (size_t part = 0; part < PARTS; part++)
		if (!lows[part])
			return false;
	return true;
}

static bool
keeps_rising(const struct gputop_trend_point *const lows[PARTS])
{
	for (size_t part = 1; part < PARTS; part++)
		if (lows[part]->count <= lows[part - 1]->count)
			return false;
	return true;
}

bool
gputop_trend_can_tell(const struct gputop_trend_point *points, size_t count, int64_t first_frame)
{
	const struct gputop_trend_point *lows[PARTS];
	size_t begin = count ? point_after(points, count, first_frame, LOADING_SHARE) : 0;

	return count > 0 && find_lows(points + begin, count - begin, lows);
}

/* A cache that fills up slows down, and then stands still. */
static bool
has_levelled_off(const struct gputop_trend_point *points, size_t count,
		 const struct gputop_trend_point *const lows[PARTS], double per_frame,
		 double least_pace)
{
	const struct gputop_trend_point *last = &points[count - 1], *still = last;

	while (still > points && still[-1].count == last->count)
		still--;

	double still_frames = (double)(last->frames - still->frames);
	return slope(lows[PARTS - 2], lows[PARTS - 1]) < per_frame * least_pace ||
	       last->count < lows[PARTS - 1]->count ||
	       (still_frames * per_frame > 3 &&
		still_frames > (double)(last->frames - points[0].frames) / (2 * PARTS));
}

static double
above_line(const struct gputop_trend_point *point, const struct gputop_trend_point *low,
	   double per_frame)
{
	return (double)(point->count - low->count) -
	       per_frame * (double)(point->frames - low->frames);
}

/*
 * How many there were before the leak. Its line is followed back to where the counts stand above
 * it, or else to the first frame.
 */
static double
count_before(const struct gputop_trend_point *points, size_t begin, size_t count,
	     int64_t first_frame, const struct gputop_trend_point *low, double per_frame)
{
	double tolerance =
		fmax(2, per_frame * (double)(points[count - 1].frames - low->frames) / 100);
	double ripple = 0;

	for (size_t i = begin; i < count; i++)
		ripple = fmax(ripple, above_line(&points[i], low, per_frame));
	for (size_t i = begin; i-- > 0;)
		if (above_line(&points[i], low, per_frame) > ripple + tolerance)
			return (double)points[i].count;

	double at_first = (double)low->count - per_frame * (double)(low->frames - first_frame);
	return at_first > tolerance ? at_first : 0;
}

static bool
leaks_in(const struct window *window, const struct gputop_trend_point *points, size_t count,
	 int64_t first_frame, struct gputop_trend *leak)
{
	const struct gputop_trend_point *lows[PARTS], *last = &points[count - 1];
	size_t begin = point_after(points, count, first_frame, window->start);

	if (last->time_ns - points[begin].time_ns < window->least_ns ||
	    !find_lows(points + begin, count - begin, lows) || !keeps_rising(lows))
		return false;

	const struct gputop_trend_point *from = lows[0], *to = lows[PARTS - 1];
	double per_frame = slope(from, to);
	double grown = per_frame * (double)(last->frames - points[begin].frames);
	if (grown < MIN_LEAKED ||
	    has_levelled_off(points + begin, count - begin, lows, per_frame, window->least_pace))
		return false;

	double before = count_before(points, begin, count, first_frame, from, per_frame);
	double bytes_each =
		fmax(0, (double)(to->bytes - from->bytes) / (double)(to->count - from->count));
	int64_t leaked = last->count - llround(fmin(before, (double)from->count));

	*leak = (struct gputop_trend){
		.since_ns = points[begin].time_ns,
		.per_frame = per_frame,
		.bytes_per_frame = per_frame * bytes_each,
		.count = leaked,
		.bytes = leaked == last->count
				 ? last->bytes
				 : llround(fmin((double)leaked * bytes_each, (double)last->bytes)),
	};
	return true;
}

bool
gputop_trend_leaks(const struct gputop_trend_point *points, size_t count, int64_t first_frame,
		   struct gputop_trend *leak)
{
	for (size_t i = 0; count >= PARTS && i < GPUTOP_COUNT(windows); i++)
		if (leaks_in(&windows[i], points, count, first_frame, leak))
			return true;
	return false;
}

bool
gputop_trend_churns(const struct gputop_trend_point *points, size_t count, int64_t first_frame,
		    struct gputop_trend *churn)
{
	if (count < 2)
		return false;

	const struct gputop_trend_point *to = &points[count - 1];
	const struct gputop_trend_point *from =
		&points[point_after(points, count, first_frame, LOADING_SHARE)];
	double frames = (double)(to->frames - from->frames);
	int64_t freed = (uint32_t)(to->freed - from->freed);

	/* Where the count falls with each one that is freed, none are being made. */
	if (frames < MIN_FRAMES ||
	    (uint32_t)(to->freeing_frames - from->freeing_frames) < CHURNING_SHARE * frames ||
	    (double)(freed + to->count - from->count) < CHURNING_SHARE * frames)
		return false;
	*churn = (struct gputop_trend){ from->time_ns, (double)freed / frames, .count = freed };
	return true;
}
