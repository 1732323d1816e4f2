/* Welch's interval, on whole runs or on the blocks of one: never on frames, which correlate. */
#include "model/compare/difference.h"

/* With fewer blocks than this, a single run says too little about its noise. */
#define MIN_BLOCKS 5

struct spread {
	size_t count;
	double mean;
	double squares; /* the sum of squared deviations */
};

struct estimate {
	double value;
	double center;   /* the mean of the runs or blocks, which is what has the variance */
	double variance; /* NAN if it cannot be told */
	double degrees_of_freedom;
	double run_variance; /* between runs; NAN with one */
};

static void
spread_add(struct spread *spread, double value)
{
	double deviation = value - spread->mean;

	if (isnan(value))
		return;
	spread->mean += deviation / (double)++spread->count;
	spread->squares += deviation * (value - spread->mean);
}

static struct estimate
estimate_from(struct spread spread, size_t minimum)
{
	double count = (double)spread.count;

	return (struct estimate){
		.value = spread.count ? spread.mean : NAN,
		.center = spread.count ? spread.mean : NAN,
		.variance = spread.count >= minimum ? spread.squares / (count - 1) / count : NAN,
		.degrees_of_freedom = count - 1,
		.run_variance = NAN,
	};
}

static struct estimate
estimate_side(struct gputop_sample sample, const struct gputop_measure *like)
{
	struct spread runs = { 0 }, blocks = { 0 };

	for (size_t i = 0; i < sample.count; i++)
		spread_add(&runs, gputop_measures_value(sample.parts[i], like));

	struct estimate estimate = estimate_from(runs, 2);
	if (runs.count != 1 || sample.count != 1) {
		estimate.run_variance = estimate.variance * (double)runs.count;
		return estimate;
	}

	/* What a run never did, it never did in any block. */
	const struct gputop_measure *measure = gputop_measures_find(sample.parts[0], like->key);
	for (size_t i = 0; i < GPUTOP_BLOCKS; i++)
		spread_add(&blocks, measure ? measure->blocks[i] : 0);
	estimate = estimate_from(blocks, MIN_BLOCKS);
	estimate.value = runs.mean;
	return estimate;
}

/* Blocks miss what changes from run to run. If the other side shows that, a lone run has it too. */
static void
borrow_run_variance(struct estimate *lone, const struct estimate *other)
{
	if (isnan(lone->run_variance) && !isnan(other->run_variance) &&
	    !(lone->variance >= other->run_variance)) {
		lone->variance = other->run_variance;
		lone->degrees_of_freedom = other->degrees_of_freedom;
	}
}

double
gputop_t_quantile(double degrees_of_freedom)
{
	static const double table[] = { 12.706, 4.303, 3.182, 2.776, 2.571,
					2.447,  2.365, 2.306, 2.262, 2.228 };
	const size_t last = GPUTOP_COUNT(table);
	double inverse = 1 / fmax(degrees_of_freedom, 1);

	if (degrees_of_freedom >= (double)last)
		return 1.96 + inverse * (2.372 + inverse * 3.08);

	/* Its logarithm is close to linear in the inverse. */
	double below = floor(fmax(degrees_of_freedom, 1));
	double part = (1 / below - inverse) * below * (below + 1);
	size_t index = (size_t)below - 1;
	return table[index] * pow(table[index + 1] / table[index], part);
}

static double
margin(struct estimate a, struct estimate b)
{
	double variance = a.variance + b.variance;

	if (!(variance > 0))
		return variance;

	double share = a.variance / variance;
	double degrees_of_freedom = 1 / (share * share / a.degrees_of_freedom +
					 (1 - share) * (1 - share) / b.degrees_of_freedom);
	/* A variance that both sides share is known no better for being used twice. */
	if (a.variance == b.run_variance || b.variance == a.run_variance)
		degrees_of_freedom = a.degrees_of_freedom;
	return gputop_t_quantile(degrees_of_freedom) * sqrt(variance);
}

static bool
is_unreliable(const struct gputop_pairing *pairing, const struct gputop_measure *like)
{
	for (size_t i = 0; i < pairing->base.count + pairing->new.count; i++) {
		const struct gputop_measure *measure =
			gputop_measures_find(gputop_pairing_part(pairing, i), like->key);

		if (measure && measure->flags & GPUTOP_MEASURE_UNRELIABLE)
			return true;
	}
	return false;
}

static enum gputop_outcome
judge(const struct gputop_difference *difference, double threshold_pct, bool judged)
{
	unsigned flags = difference->measure->flags;
	double change = difference->new - difference->base;
	/* The last term keeps rounding in a sum from passing for a change. */
	double smallest = fabs(difference->base) * (threshold_pct / 100 + 1e-9);

	if (isnan(difference->low))
		return GPUTOP_OUTCOME_UNKNOWN;
	if (difference->low <= 0 && difference->high >= 0)
		return fmax(-difference->low, difference->high) > smallest
			       ? GPUTOP_OUTCOME_INCONCLUSIVE
			       : GPUTOP_OUTCOME_SAME;
	if (fabs(change) <= smallest)
		return GPUTOP_OUTCOME_SAME;
	if (difference->unreliable || (flags & GPUTOP_MEASURE_NEUTRAL && !judged))
		return GPUTOP_OUTCOME_CHANGED;
	return (change > 0) == !!(flags & GPUTOP_MEASURE_HIGHER_IS_BETTER) ? GPUTOP_OUTCOME_BETTER
									   : GPUTOP_OUTCOME_WORSE;
}

struct gputop_difference
gputop_difference_of(const struct gputop_pairing *pairing, const struct gputop_measure *measure,
		     double threshold_pct, bool judged)
{
	struct estimate base = estimate_side(pairing->base, measure);
	struct estimate new = estimate_side(pairing->new, measure);

	borrow_run_variance(&base, &new);
	borrow_run_variance(&new, &base);

	double change = new.value - base.value, half = margin(base, new);
	/* One outlier can move a whole run's p99, and only one of its blocks': cover both. */
	double low = fmin(change, new.center - base.center) - half;
	double high = fmax(change, new.center - base.center) + half;

	/* What is never negative cannot fall by more than all of it. */
	if (base.value > 0 && new.value >= 0 && low < -base.value)
		low = -base.value;

	double to_pct = base.value != 0 ? 100 / fabs(base.value) : NAN;
	struct gputop_difference difference = {
		.measure = measure,
		.base = base.value,
		.new = new.value,
		.low = low,
		.high = high,
		.change_pct = change *to_pct,
		.low_pct = low *to_pct,
		.high_pct = high *to_pct,
		.unreliable = is_unreliable(pairing, measure),
	};
	difference.outcome = judge(&difference, threshold_pct, judged);
	return difference;
}
