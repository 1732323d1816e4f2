#include "model/compare/compare.h"

#include "model/compare/headline.h"
#include "model/compare/order.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

const char *const gputop_outcome_names[GPUTOP_OUTCOME_COUNT] = {
	"unknown", "same", "inconclusive", "better", "worse", "changed",
};

static const char *const default_gates[] = { "frame_ms.mean", "frame_ms.p99", "gpu_ms.mean" };

/* Which of a run's measures a part takes, besides a stream's index. */
enum {
	BUSIEST = -1,
	REST = -2,
};

static const struct gputop_run *
run_at(const struct gputop_comparison *comparison, size_t index)
{
	return index < comparison->base.count
		       ? comparison->base.runs[index]
		       : comparison->new.runs[index - comparison->base.count];
}

static size_t
run_count(const struct gputop_comparison *comparison)
{
	return comparison->base.count + comparison->new.count;
}

static const struct gputop_measures *
part_of(const struct gputop_run *run, int which)
{
	const struct gputop_measures *busiest = run->streams;

	if (which != BUSIEST)
		return which == REST ? &run->rest : &run->streams[which];
	for (size_t i = 1; i < run->stream_count; i++) {
		if (run->streams[i].frames > busiest->frames)
			busiest = &run->streams[i];
	}
	return busiest;
}

/* Free base.parts afterwards. */
static struct gputop_pairing
pair(const struct gputop_comparison *comparison, int which)
{
	const struct gputop_measures **parts = gputop_alloc(run_count(comparison), sizeof(*parts));

	for (size_t i = 0; i < run_count(comparison); i++)
		parts[i] = part_of(run_at(comparison, i), which);
	return (struct gputop_pairing){ { parts, comparison->base.count },
					{ parts + comparison->base.count, comparison->new.count } };
}

/* Takes over `text`. */
static void
warn(struct gputop_comparison *comparison, char *text)
{
	for (size_t i = 0; i < comparison->warning_count; i++) {
		if (strcmp(comparison->warnings[i], text) == 0) {
			free(text);
			return;
		}
	}
	*GPUTOP_APPEND(comparison->warnings, comparison->warning_count) = text;
}

static void
warn_of_settings(struct gputop_comparison *comparison, const struct gputop_pairing *pairing)
{
	const struct gputop_properties *first = &pairing->base.parts[0]->settings;

	for (size_t i = 0; i < first->count; i++) {
		const struct gputop_property *setting = &first->items[i];

		for (size_t j = 1; *setting->value && j < run_count(comparison); j++) {
			const char *other = gputop_properties_get(
				&gputop_pairing_part(pairing, j)->settings, setting->key, "");

			if (!*other || strcmp(other, setting->value) == 0)
				continue;
			warn(comparison,
			     gputop_format("the %s differs: %s in %s, but %s in %s", setting->key,
					   setting->value, run_at(comparison, 0)->name, other,
					   run_at(comparison, j)->name));
			break;
		}
	}
}

static void
warn_of_start_up(struct gputop_comparison *comparison, const struct gputop_pairing *pairing)
{
	double until_s = 0;

	for (size_t i = 0; i < run_count(comparison); i++)
		until_s = fmax(until_s, gputop_pairing_part(pairing, i)->slow_start_s);
	if (until_s > 0)
		warn(comparison, gputop_format("start-up's slow frames blur this comparison; "
					       "--warmup %.2f leaves them out",
					       until_s));
}

static bool
is_gate(const struct gputop_compare_options *options, const struct gputop_measure *measure)
{
	for (size_t i = 0; i < options->gate_count; i++) {
		if (strcmp(options->gates[i], measure->key) == 0)
			return true;
	}
	for (size_t i = 0; !options->gate_count && i < GPUTOP_COUNT(default_gates); i++) {
		if (strcmp(default_gates[i], measure->key) == 0)
			return true;
	}
	return false;
}

static void
add_group(struct gputop_compared *part, const struct gputop_pairing *pairing,
	  enum gputop_group group, const struct gputop_compare_options *options)
{
	const struct gputop_measure *frame_ms =
		gputop_measures_find(pairing->base.parts[0], default_gates[0]);
	struct gputop_index added = { 0 };
	size_t first = part->difference_count;

	for (size_t i = 0; i < pairing->base.count + pairing->new.count; i++) {
		const struct gputop_measures *measures = gputop_pairing_part(pairing, i);

		for (size_t j = 0; j < measures->count; j++) {
			const struct gputop_measure *measure = &measures->items[j];
			uint32_t count = added.count;

			if (measure->group != group)
				continue;

			bool gated = is_gate(options, measure);
			if (!(gated || measure->flags & GPUTOP_MEASURE_LISTED) ||
			    gputop_index_add(&added, measure->key, strlen(measure->key)) != count)
				continue;

			struct gputop_difference *difference =
				GPUTOP_APPEND(part->differences, part->difference_count);
			*difference = gputop_difference_of(pairing, measure, options->threshold_pct,
							   gated);
			difference->gated = gated && !difference->unreliable;
		}
	}
	if (added.count)
		gputop_order_group(part->differences + first, added.count,
				   frame_ms ? frame_ms->value : NAN, options->threshold_pct);
	gputop_index_free(&added);
}

static bool
is_frame_time(const struct gputop_difference *difference)
{
	return strncmp(difference->measure->key, "frame_ms.", strlen("frame_ms.")) == 0;
}

/* An improvement in one statistic must not hide what looks like a regression in another. */
static int
urgency(const struct gputop_difference *difference, double threshold_pct)
{
	bool higher_is_better =
		difference->measure && difference->measure->flags & GPUTOP_MEASURE_HIGHER_IS_BETTER;
	double loss = (difference->new - difference->base) * (higher_is_better ? -1 : 1);

	if (difference->outcome == GPUTOP_OUTCOME_INCONCLUSIVE &&
	    loss > fabs(difference->base) * threshold_pct / 100)
		return 2 * GPUTOP_OUTCOME_BETTER + 1;
	return 2 * (int)difference->outcome;
}

/* The more urgent outcome comes first; then what the user sees; then the larger change. */
static bool
outranks(const struct gputop_difference *a, const struct gputop_difference *b, double threshold_pct)
{
	if (urgency(a, threshold_pct) != urgency(b, threshold_pct))
		return urgency(a, threshold_pct) > urgency(b, threshold_pct);
	if (is_frame_time(a) != is_frame_time(b))
		return is_frame_time(a);
	return fabs(a->change_pct) > fabs(b->change_pct);
}

/* Adds a part, and takes the answer from it if it has the most telling difference so far. */
static void
add_part(struct gputop_comparison *comparison, int which,
	 const struct gputop_compare_options *options, struct gputop_difference *leader)
{
	struct gputop_compared *part = GPUTOP_APPEND(comparison->parts, comparison->part_count);
	struct gputop_pairing pairing = pair(comparison, which), rest = pair(comparison, REST);
	bool leads = false;

	part->title = pairing.new.parts[0]->title;
	warn_of_settings(comparison, &pairing);
	warn_of_start_up(comparison, &pairing);
	for (int group = 0; group < GPUTOP_GROUP_COUNT; group++)
		add_group(part, &pairing, group, options);
	for (size_t i = 0; i < part->difference_count; i++) {
		if (part->differences[i].gated && part->differences[i].outcome &&
		    outranks(&part->differences[i], leader, options->threshold_pct)) {
			*leader = part->differences[i];
			leads = true;
		}
	}
	if (leads) {
		char *headline = gputop_headline(leader, &pairing, &rest, options->threshold_pct);
		bool says_where = which >= 0 && run_at(comparison, 0)->stream_count > 1 &&
				  leader->outcome != GPUTOP_OUTCOME_SAME;

		free(comparison->headline);
		comparison->headline = says_where ? gputop_format("%s (%s)", headline, part->title)
						  : gputop_strdup(headline);
		comparison->outcome = leader->outcome;
		free(headline);
	}
	free(pairing.base.parts);
	free(rest.base.parts);
}

static const struct gputop_run *
find_run_without_frames(const struct gputop_comparison *comparison)
{
	for (size_t i = 0; i < run_count(comparison); i++) {
		if (!run_at(comparison, i)->stream_count)
			return run_at(comparison, i);
	}
	return NULL;
}

static void
add_parts(struct gputop_comparison *comparison, const struct gputop_compare_options *options)
{
	struct gputop_difference leader = { .outcome = GPUTOP_OUTCOME_UNKNOWN };
	size_t stream_count = run_at(comparison, 0)->stream_count;
	bool streams_match = true;

	for (size_t i = 1; i < run_count(comparison); i++)
		streams_match &= run_at(comparison, i)->stream_count == stream_count;
	if (streams_match) {
		for (int i = 0; i < (int)stream_count; i++)
			add_part(comparison, i, options, &leader);
	} else if (!find_run_without_frames(comparison)) {
		warn(comparison,
		     gputop_strdup("the runs have different numbers of contexts, so only "
				   "the busiest of each is compared"));
		add_part(comparison, BUSIEST, options, &leader);
	}
	add_part(comparison, REST, options, &leader);
}

/* Returns why the gate with this key gives no answer, to be freed, or NULL if it gives one. */
static char *
check_gate(const struct gputop_comparison *comparison, const char *key)
{
	const struct gputop_run *empty = find_run_without_frames(comparison);
	bool measured = false, unreliable = false;

	for (size_t i = 0; i < comparison->part_count; i++) {
		const struct gputop_compared *part = &comparison->parts[i];

		for (size_t j = 0; j < part->difference_count; j++) {
			const struct gputop_difference *difference = &part->differences[j];

			if (strcmp(difference->measure->key, key) != 0)
				continue;
			if (difference->gated && difference->outcome != GPUTOP_OUTCOME_UNKNOWN)
				return NULL;
			unreliable |= difference->unreliable;
			measured |= !isnan(difference->new - difference->base);
		}
	}
	if (unreliable)
		return gputop_format("in %s, " GPUTOP_UNRELIABLE_REASON, key);
	if (measured)
		return gputop_format("the runs are too short to tell the noise in %s", key);
	if (empty)
		return gputop_format("%s has no frames in the range", empty->name);
	return gputop_format("%s is no statistic, or a side did not measure it", key);
}

/* Every gate that the user named needs an answer; of the default ones, the first does. */
static void
check_gates(struct gputop_comparison *comparison, const struct gputop_compare_options *options)
{
	char *problem = options->gate_count ? NULL : check_gate(comparison, default_gates[0]);

	for (size_t i = 0; !problem && i < options->gate_count; i++)
		problem = check_gate(comparison, options->gates[i]);
	if (!problem)
		return;
	if (comparison->outcome == GPUTOP_OUTCOME_WORSE) {
		warn(comparison, problem);
		return;
	}
	free(comparison->headline);
	comparison->headline = gputop_format("nothing to judge: %s", problem);
	comparison->outcome = GPUTOP_OUTCOME_UNKNOWN;
	free(problem);
}

struct gputop_comparison *
gputop_compare(struct gputop_side base, struct gputop_side new,
	       const struct gputop_compare_options *options)
{
	struct gputop_comparison *comparison = gputop_alloc(1, sizeof(*comparison));

	comparison->base = base;
	comparison->new = new;
	comparison->threshold_pct = options->threshold_pct;
	add_parts(comparison, options);
	check_gates(comparison, options);
	return comparison;
}

void
gputop_comparison_free(struct gputop_comparison *comparison)
{
	if (!comparison)
		return;
	for (size_t i = 0; i < comparison->part_count; i++)
		free(comparison->parts[i].differences);
	for (size_t i = 0; i < comparison->warning_count; i++)
		free(comparison->warnings[i]);
	free(comparison->parts);
	free(comparison->warnings);
	free(comparison->headline);
	free(comparison);
}
