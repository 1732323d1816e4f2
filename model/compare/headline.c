#include "model/compare/headline.h"

#include "model/format.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Where a change in frame time can come from, most specific first. */
struct suspect {
	enum gputop_group group;
	const char *ending; /* of a key; NULL: `stem`, then the statistic that changed */
	const char *stem;
	const char *place; /* the measure's name follows */
	bool explains_gpu;
};

static const struct suspect suspects[] = {
	{ GPUTOP_GROUP_PASSES, NULL, ".gpu_ms", "pass ", true },
	{ GPUTOP_GROUP_PASSES, NULL, ".cpu_ms", "pass " },
	{ GPUTOP_GROUP_CALLS, ".total_ms.per_frame", NULL, "" },
	{ GPUTOP_GROUP_TASKS, ".total_s.per_frame", NULL, "task " },
	{ GPUTOP_GROUP_HOTSPOTS, ".self_s.per_frame", NULL, "" },
	{ GPUTOP_GROUP_FRAMES, NULL, "gpu_ms", "GPU time" },
	{ GPUTOP_GROUP_FRAMES, NULL, "cpu_ms", "CPU time" },
	{ GPUTOP_GROUP_FRAMES, NULL, "wait_ms", "waiting" },
	{ GPUTOP_GROUP_FRAMES, NULL, "swap_ms", "the swap" },
};

static bool
ends_with(const char *text, const char *ending)
{
	size_t size = strlen(text), ending_size = strlen(ending);

	return size >= ending_size && strcmp(text + size - ending_size, ending) == 0;
}

static double
change_ms(const struct gputop_difference *difference)
{
	return (difference->new - difference->base) *
	       (strcmp(difference->measure->unit, "s") == 0 ? 1000 : 1);
}

static bool
is_inside(const struct gputop_measure *inner, const struct gputop_measure *outer)
{
	size_t size = outer ? strlen(outer->name) : 0;

	return outer && strncmp(inner->name, outer->name, size) == 0 && inner->name[size] == '/';
}

/* Returns the measure with `ending` that has most of `whole_ms`; of nested passes, the innermost.
 */
static const struct gputop_measure *
find_culprit(const struct gputop_pairing *pairing, enum gputop_group group, const char *ending,
	     double whole_ms)
{
	/* What grew is in the new runs, and what shrank in the base. */
	const struct gputop_measures *measures =
		whole_ms > 0 ? pairing->new.parts[0] : pairing->base.parts[0];
	const struct gputop_measure *best = NULL;
	double best_share = 0;

	for (size_t i = 0; i < measures->count; i++) {
		const struct gputop_measure *measure = &measures->items[i];

		if (measure->group != group || measure->flags & GPUTOP_MEASURE_UNRELIABLE ||
		    !ends_with(measure->key, ending))
			continue;

		struct gputop_difference difference =
			gputop_difference_of(pairing, measure, 0, true);
		double share = change_ms(&difference) / whole_ms;
		if (share > 0.5 && difference.outcome != GPUTOP_OUTCOME_SAME &&
		    (share > best_share ||
		     (group == GPUTOP_GROUP_PASSES && is_inside(measure, best)))) {
			best = measure;
			best_share = share;
		}
	}
	return best;
}

/* Returns "; most of it is in ..." or "", to be freed. */
static char *
explain(const struct gputop_difference *difference, const struct gputop_pairing *pairing,
	const struct gputop_pairing *rest)
{
	const char *key = difference->measure->key, *statistic = strchr(key, '.');
	bool is_gpu = strncmp(key, "gpu_ms.", strlen("gpu_ms.")) == 0;

	if (!is_gpu && strncmp(key, "frame_ms.", strlen("frame_ms.")) != 0)
		return gputop_strdup("");
	for (size_t i = 0; i < GPUTOP_COUNT(suspects) && (!is_gpu || suspects[i].explains_gpu);
	     i++) {
		const struct suspect *suspect = &suspects[i];
		bool by_cost = suspect->group == GPUTOP_GROUP_PASSES && !strcmp(statistic, ".mean");
		char *ending = suspect->ending ? gputop_strdup(suspect->ending)
					       : gputop_format("%s%s", suspect->stem,
							       by_cost ? ".per_frame" : statistic);
		const struct gputop_measure *culprit =
			find_culprit(suspect->group >= GPUTOP_GROUP_DEVICES ? rest : pairing,
				     suspect->group, ending, change_ms(difference));

		free(ending);
		if (culprit)
			return gputop_format("; most of it is in %s%s", suspect->place,
					     culprit->name ? culprit->name : "");
	}
	return gputop_strdup("");
}

static const char *
subject_of(const struct gputop_measure *measure)
{
	static const char *const names[][2] = {
		{ "frame_ms.mean", "mean frame time" },
		{ "frame_ms.p99", "p99" },
		{ "gpu_ms.mean", "mean GPU time" },
	};

	for (size_t i = 0; i < GPUTOP_COUNT(names); i++) {
		if (strcmp(measure->key, names[i][0]) == 0)
			return names[i][1];
	}
	return measure->key;
}

/* Returns "p99 is 18% slower", to be freed. */
static char *
describe(const struct gputop_difference *difference)
{
	const struct gputop_measure *measure = difference->measure;
	bool is_time = strcmp(measure->unit, "ms") == 0 || strcmp(measure->unit, "s") == 0;
	bool grew = difference->new > difference->base;
	double size_pct = fabs(difference->change_pct);

	if (isnan(size_pct))
		return gputop_format("%s went from 0 to %s", subject_of(measure),
				     gputop_format_value(difference->new, measure->unit).text);
	return gputop_format("%s is %.*f%% %s", subject_of(measure), size_pct < 9.95, size_pct,
			     is_time ? (grew ? "slower" : "faster") : (grew ? "higher" : "lower"));
}

char *
gputop_headline(const struct gputop_difference *difference, const struct gputop_pairing *pairing,
		const struct gputop_pairing *rest, double threshold_pct)
{
	char *change = describe(difference), *headline;

	if (difference->outcome != GPUTOP_OUTCOME_SAME) {
		char *reason = explain(difference, pairing, rest);

		headline = gputop_format("%s%s", change, reason);
		free(reason);
	} else if (fabs(difference->change_pct) > threshold_pct) {
		headline =
			gputop_format("no change beyond the noise: %s, but could be anywhere from "
				      "%+.1f%% to %+.1f%%; more or longer runs would tell",
				      change, difference->low_pct, difference->high_pct);
	} else {
		headline = gputop_format("no change beyond the noise and the %g%% threshold",
					 threshold_pct);
	}
	free(change);
	return headline;
}
