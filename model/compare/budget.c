#include "model/compare/budget.h"

#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A value that prints as its limit does is not over it by a rounding error. */
#define TOLERANCE 1e-9

int
gputop_budgets_add(struct gputop_budgets *budgets, const char *text, struct gputop_error *error)
{
	const char *equals = strrchr(text, '=');
	char *end = NULL;
	double limit = equals ? strtod(equals + 1, &end) : NAN;

	if (!equals || equals == text || end == equals + 1 || *end || !isfinite(limit))
		return gputop_fail(error, -EINVAL,
				   "expected KEY=MAX or KEY>=MIN with a plain number, as in "
				   "frame_ms.p99=16.7");

	int key_size = (int)(equals - text) - (equals[-1] == '<' || equals[-1] == '>');
	*GPUTOP_APPEND(budgets->items, budgets->count) = (struct gputop_budget_check){
		.key = gputop_format("%.*s", key_size, text),
		.limit = limit,
		.is_minimum = equals[-1] == '>',
	};
	return 0;
}

/* The key that starts most like one that was not found. */
struct suggestion {
	char *key;
	size_t common;
	bool found;
	bool unreliable; /* it was found, but cannot be judged */
};

static void
suggest(struct suggestion *suggestion, const struct gputop_measures *measures, const char *key)
{
	for (size_t i = 0; i < measures->count; i++) {
		const char *other = measures->items[i].key;
		size_t common = 0;

		while (key[common] && key[common] == other[common])
			common++;
		if (common > suggestion->common && (!key[common] || memchr(key, '.', common))) {
			free(suggestion->key);
			suggestion->key = gputop_strdup(other);
			suggestion->common = common;
		}
	}
}

/* Takes over `measures`. */
static void
check_part(struct gputop_budgets *budgets, struct gputop_measures measures,
	   struct suggestion *suggestions)
{
	for (size_t i = 0; i < budgets->count; i++) {
		const struct gputop_budget_check *budget = &budgets->items[i];
		const struct gputop_measure *measure = gputop_measures_find(&measures, budget->key);

		if (!measure) {
			suggest(&suggestions[i], &measures, budget->key);
			continue;
		}
		if (measure->flags & GPUTOP_MEASURE_UNRELIABLE) {
			suggestions[i].unreliable = true;
			continue;
		}

		double excess = (measure->value - budget->limit) * (budget->is_minimum ? -1 : 1);
		*GPUTOP_APPEND(budgets->checks, budgets->check_count) = (struct gputop_check){
			.budget = budget,
			.title = measures.title ? gputop_strdup(measures.title) : NULL,
			.value = measure->value,
			.met = excess <= fabs(budget->limit) * TOLERANCE,
		};
		suggestions[i].found = true;
	}
	gputop_measures_free(&measures);
}

static int
nothing_to_judge(const char *key, const char *suggestion, const char *name, bool has_frames,
		 struct gputop_error *error)
{
	if (!has_frames && !suggestion)
		return gputop_fail(error, -ENODATA,
				   "cannot judge the budget for %s: %s has no frames in the range",
				   key, name);
	return gputop_fail(error, -ENODATA,
			   "cannot judge the budget for %s: %s has no such statistic, or did not "
			   "measure it. It has %s, for one",
			   key, name, suggestion ? suggestion : "frame_ms.p99");
}

int
gputop_budgets_check(struct gputop_budgets *budgets, const struct gputop_summary *summary,
		     const char *name, const char *process, struct gputop_error *error)
{
	const struct gputop_stream_summary *busiest = gputop_busiest_stream(summary, process);
	struct suggestion *suggestions = gputop_alloc(budgets->count, sizeof(*suggestions));
	int result = 0;

	for (size_t i = 0; i < summary->stream_count; i++) {
		if (gputop_stream_is_measured(&summary->streams[i], process))
			check_part(budgets, gputop_measure_stream(&summary->streams[i]),
				   suggestions);
	}
	check_part(budgets, gputop_measure_rest(summary, busiest ? busiest->frames : 0, process),
		   suggestions);

	for (size_t i = 0; i < budgets->count; i++) {
		if (result == 0 && !suggestions[i].found && suggestions[i].unreliable)
			result = gputop_fail(
				error, -ENODATA,
				"cannot judge the budget for %s: " GPUTOP_UNRELIABLE_REASON,
				budgets->items[i].key);
		if (result == 0 && !suggestions[i].found)
			result = nothing_to_judge(budgets->items[i].key, suggestions[i].key, name,
						  busiest, error);
		free(suggestions[i].key);
	}
	free(suggestions);
	return result;
}

char *
gputop_check_describe(const struct gputop_check *check)
{
	static const char *const relations[2][2] = { { "above", "at most" },
						     { "below", "at least" } };
	const struct gputop_budget_check *budget = check->budget;

	return gputop_format("%s is %.7g, %s %.10g%s%s%s", budget->key, check->value,
			     relations[budget->is_minimum][check->met], budget->limit,
			     check->title ? " (" : "", check->title ? check->title : "",
			     check->title ? ")" : "");
}

void
gputop_budgets_free(struct gputop_budgets *budgets)
{
	for (size_t i = 0; i < budgets->count; i++)
		free(budgets->items[i].key);
	for (size_t i = 0; i < budgets->check_count; i++)
		free(budgets->checks[i].title);
	free(budgets->items);
	free(budgets->checks);
	*budgets = (struct gputop_budgets){ 0 };
}
