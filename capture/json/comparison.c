/* Comparisons and budgets. */
#include "capture/json.h"

static json_t *
json_pair(double low, double high)
{
	return isfinite(low) && isfinite(high) ? json_pack("[ff]", low, high) : json_null();
}

static json_t *
json_difference(const struct gputop_difference *difference, const char *title)
{
	const struct gputop_measure *measure = difference->measure;
	json_t *json = json_object();

	json_object_set_new(json, "key", gputop_json_text(measure->key));
	json_object_set_new(json, "context", gputop_json_text(title));
	json_object_set_new(json, "group", json_string(gputop_group_names[measure->group]));
	json_object_set_new(json, "label", gputop_json_text(measure->label));
	json_object_set_new(json, "unit", gputop_json_text(measure->unit));
	json_object_set_new(json, "base", gputop_json_number(difference->base));
	json_object_set_new(json, "new", gputop_json_number(difference->new));
	json_object_set_new(json, "change", gputop_json_number(difference->new - difference->base));
	json_object_set_new(json, "interval", json_pair(difference->low, difference->high));
	json_object_set_new(json, "change_pct", gputop_json_number(difference->change_pct));
	json_object_set_new(json, "interval_pct",
			    json_pair(difference->low_pct, difference->high_pct));
	json_object_set_new(json, "outcome",
			    json_string(gputop_outcome_names[difference->outcome]));
	json_object_set_new(json, "gated", json_boolean(difference->gated));
	json_object_set_new(json, "minor", json_boolean(difference->minor));
	return json;
}

static json_t *
json_side(struct gputop_side side)
{
	json_t *names = json_array();

	for (size_t i = 0; i < side.count; i++)
		json_array_append_new(names, gputop_json_text(side.runs[i]->name));
	return names;
}

json_t *
gputop_json_comparison(const struct gputop_comparison *comparison)
{
	json_t *warnings = json_array(), *differences = json_array();

	for (size_t i = 0; i < comparison->warning_count; i++)
		json_array_append_new(warnings, gputop_json_text(comparison->warnings[i]));
	for (size_t i = 0; i < comparison->part_count; i++) {
		const struct gputop_compared *part = &comparison->parts[i];

		for (size_t j = 0; j < part->difference_count; j++)
			json_array_append_new(differences,
					      json_difference(&part->differences[j], part->title));
	}
	return json_pack("{si so ss sb so so so so so}", "version", GPUTOP_JSON_VERSION, "headline",
			 gputop_json_text(comparison->headline), "outcome",
			 gputop_outcome_names[comparison->outcome], "regression",
			 comparison->outcome == GPUTOP_OUTCOME_WORSE, "threshold_pct",
			 gputop_json_number(comparison->threshold_pct), "base",
			 json_side(comparison->base), "new", json_side(comparison->new), "warnings",
			 warnings, "differences", differences);
}

json_t *
gputop_json_budgets(const struct gputop_budgets *budgets)
{
	json_t *checks = json_array();

	for (size_t i = 0; i < budgets->check_count; i++) {
		const struct gputop_check *check = &budgets->checks[i];

		json_array_append_new(
			checks,
			json_pack("{so so sf so sb}", "key", gputop_json_text(check->budget->key),
				  "context", gputop_json_text(check->title),
				  check->budget->is_minimum ? "min" : "max", check->budget->limit,
				  "value", gputop_json_number(check->value), "met", check->met));
	}
	return checks;
}
