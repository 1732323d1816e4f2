#include "model/compare/headline.h"

#include "model/compare/culprit.h"
#include "model/format.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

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
	bool is_time = !isnan(gputop_measure_ms_per_unit(measure));
	bool grew = difference->new > difference->base;
	double size_pct = fabs(difference->change_pct);

	if (isnan(size_pct))
		return gputop_format("%s went from 0 to %s", subject_of(measure),
				     gputop_format_value(difference->new, measure->unit).text);
	return gputop_format("%s is %.*f%% %s", subject_of(measure), size_pct < 9.95, size_pct,
			     is_time ? (grew ? "slower" : "faster") : (grew ? "higher" : "lower"));
}

static char *
describe_doubt(const struct gputop_difference *difference, double threshold_pct)
{
	char *change =
		fabs(difference->change_pct) <= threshold_pct
			? gputop_format("%s is about the same", subject_of(difference->measure))
			: describe(difference);
	const char *unit = difference->measure->unit;
	char *interval =
		isnan(difference->low_pct)
			? gputop_format("%s to %s", gputop_format_value(difference->low, unit).text,
					gputop_format_value(difference->high, unit).text)
			: gputop_format("%+.1f%% to %+.1f%%", difference->low_pct,
					difference->high_pct);
	char *text = gputop_format("inconclusive: %s, but the change could be anywhere from %s; "
				   "more or longer runs would tell",
				   change, interval);

	free(interval);
	free(change);
	return text;
}

char *
gputop_headline(const struct gputop_difference *difference, const struct gputop_pairing *pairing,
		const struct gputop_pairing *rest, double threshold_pct)
{
	if (difference->outcome == GPUTOP_OUTCOME_SAME)
		return gputop_format("no change beyond the noise and the %g%% threshold",
				     threshold_pct);
	if (difference->outcome == GPUTOP_OUTCOME_INCONCLUSIVE)
		return describe_doubt(difference, threshold_pct);

	char *change = describe(difference);
	char *culprit = gputop_find_culprit(difference, pairing, rest);
	char *headline = gputop_format("%s%s%s", change, culprit ? "; most of it is in " : "",
				       culprit ? culprit : "");

	free(culprit);
	free(change);
	return headline;
}
