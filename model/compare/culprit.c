#include "model/compare/culprit.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define MOST 0.501       /* so that rounding does not make exactly half most */
#define LEAST_SHARE 0.02 /* of the change, to be named among several */
#define MAX_NAMED 5

struct suspect {
	enum gputop_group group;
	const char *ending; /* of its measures' keys; the statistic that changed follows a dot */
	const char *one;    /* the measure's name follows */
	const char *many;   /* NULL: only one is ever named */
	bool explains_gpu;
};

/* A shader is named beside the passes, as it says what was drawn and they say where. */
static const struct suspect shaders = { GPUTOP_GROUP_SHADERS, ".gpu_ms", "shader ", "shaders " };

/* Most specific first. */
static const struct suspect suspects[] = {
	{ GPUTOP_GROUP_PASSES, ".gpu_ms.per_frame", "pass ", "passes ", true },
	{ GPUTOP_GROUP_PASSES, ".gpu_ms.", "pass ", NULL, true },
	{ GPUTOP_GROUP_PASSES, ".cpu_ms.per_frame", "pass ", "passes " },
	{ GPUTOP_GROUP_PASSES, ".cpu_ms.", "pass " },
	{ GPUTOP_GROUP_CALLS, ".total_ms.per_frame", "" },
	{ GPUTOP_GROUP_TASKS, ".total_s.per_frame", "task " },
	{ GPUTOP_GROUP_HOTSPOTS, ".self_s.per_frame", "" },
	{ GPUTOP_GROUP_FRAMES, "gpu_ms.", "GPU time" },
	{ GPUTOP_GROUP_FRAMES, "cpu_ms.", "CPU time" },
	{ GPUTOP_GROUP_FRAMES, "wait_ms.", "waiting" },
	{ GPUTOP_GROUP_FRAMES, "swap_ms.", "the swap" },
};

/* A measure that changed with the whole, beyond its noise. */
struct share {
	const char *name;
	double share;
};

struct shares {
	struct share *items; /* largest first */
	size_t count;
	bool nest; /* their names are paths, and an outer one's time holds the inner ones' */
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
	       gputop_measure_ms_per_unit(difference->measure);
}

static int
compare_shares(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return a->share != b->share ? (a->share < b->share ? 1 : -1) : strcmp(a->name, b->name);
}

static struct shares
find_shares(const struct gputop_pairing *pairing, enum gputop_group group, const char *ending,
	    double whole_ms)
{
	/* What grew is in the new runs, and what shrank in the base. */
	const struct gputop_measures *measures =
		whole_ms > 0 ? pairing->new.parts[0] : pairing->base.parts[0];
	struct shares shares = { .nest = group == GPUTOP_GROUP_PASSES };

	for (size_t i = 0; i < measures->count; i++) {
		const struct gputop_measure *measure = &measures->items[i];

		if (measure->group != group || !ends_with(measure->key, ending))
			continue;

		struct gputop_difference difference =
			gputop_difference_of(pairing, measure, 0, true);
		double share = change_ms(&difference) / whole_ms;
		if (share >= LEAST_SHARE && !difference.unreliable &&
		    !(difference.low <= 0 && difference.high >= 0))
			*GPUTOP_APPEND(shares.items, shares.count) =
				(struct share){ measure->name ? measure->name : "", share };
	}
	if (shares.count)
		qsort(shares.items, shares.count, sizeof(*shares.items), compare_shares);
	return shares;
}

static bool
is_inside(const struct share *inner, const struct share *outer)
{
	size_t size = strlen(outer->name);

	return strncmp(inner->name, outer->name, size) == 0 && inner->name[size] == '/';
}

/* Drops each pass that the passes inside it account for most of, and the inner ones otherwise. */
static void
untangle(struct shares *shares)
{
	bool *dropped = gputop_alloc(shares->count, sizeof(*dropped));
	size_t kept = 0;

	for (size_t i = 0; i < shares->count; i++) {
		const struct share *outer = &shares->items[i];
		double children = 0;

		for (size_t j = 0; j < shares->count; j++) {
			const struct share *inner = &shares->items[j];

			if (is_inside(inner, outer) &&
			    !strchr(inner->name + strlen(outer->name) + 1, '/'))
				children += inner->share;
		}
		/* The children must leave the claim of "most" standing. */
		bool yields = children > outer->share * MOST &&
			      (children > MOST || children > outer->share * 0.9);
		dropped[i] |= yields;
		for (size_t j = 0; !yields && j < shares->count; j++)
			dropped[j] |= is_inside(&shares->items[j], outer);
	}
	for (size_t i = 0; i < shares->count; i++) {
		if (!dropped[i])
			shares->items[kept++] = shares->items[i];
	}
	shares->count = kept;
	free(dropped);
}

/* Returns "a, b and c", to be freed. */
static char *
list_names(const char *lead, const struct shares *shares)
{
	size_t named = shares->count <= MAX_NAMED ? shares->count : MAX_NAMED - 1;
	char *text = gputop_format("%s%s", lead, shares->items[0].name);

	for (size_t i = 1; i <= named && i < shares->count; i++) {
		char *start = text;

		text = i < named ? gputop_format("%s%s%s", start,
						 i + 1 < shares->count ? ", " : " and ",
						 shares->items[i].name)
				 : gputop_format("%s and %zu more", start, shares->count - named);
		free(start);
	}
	return text;
}

static char *
accuse(const struct suspect *suspect, const struct gputop_pairing *pairing, const char *statistic,
       double whole_ms)
{
	bool by_statistic = ends_with(suspect->ending, ".");
	char *text = NULL;

	/* A pass's mean is over the frames in which it ran, so it is no part of the frames' mean.
	 */
	if (by_statistic && suspect->group == GPUTOP_GROUP_PASSES && !strcmp(statistic, "mean"))
		return NULL;

	char *ending = gputop_format("%s%s", suspect->ending, by_statistic ? statistic : "");
	struct shares shares = find_shares(pairing, suspect->group, ending, whole_ms);
	double sum = 0;

	if (shares.nest)
		untangle(&shares);
	for (size_t i = 0; i < shares.count; i++)
		sum += shares.items[i].share;
	if (shares.count && shares.items[0].share > MOST)
		text = gputop_format("%s%s", suspect->one, shares.items[0].name);
	else if (shares.count && suspect->many && sum > MOST)
		text = list_names(suspect->many, &shares);
	free(shares.items);
	free(ending);
	return text;
}

char *
gputop_find_culprit(const struct gputop_difference *difference,
		    const struct gputop_pairing *pairing, const struct gputop_pairing *rest)
{
	const char *key = difference->measure->key;
	bool is_gpu = strncmp(key, "gpu_ms.", strlen("gpu_ms.")) == 0;
	char *culprit = NULL;

	if (!is_gpu && strncmp(key, "frame_ms.", strlen("frame_ms.")) != 0)
		return NULL;

	char *shader = accuse(&shaders, pairing, "", change_ms(difference));
	for (size_t i = 0; !culprit && i < GPUTOP_COUNT(suspects); i++) {
		const struct suspect *suspect = &suspects[i];

		if ((!is_gpu && !shader) || suspect->explains_gpu)
			culprit = accuse(suspect,
					 suspect->group >= GPUTOP_GROUP_DEVICES ? rest : pairing,
					 strchr(key, '.') + 1, change_ms(difference));
	}
	if (!shader || !culprit)
		return shader ? shader : culprit;

	char *both = gputop_format("%s, in %s", shader, culprit);
	free(shader);
	free(culprit);
	return both;
}
