#include "model/compare/naming.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

const char *const gputop_group_names[GPUTOP_GROUP_COUNT] = {
	"frames",  "passes",     "shaders", "counters", "hitches", "calls",
	"devices", "gpu_memory", "cpu",     "hotspots", "tasks",
};

const char *const gputop_group_labels[GPUTOP_GROUP_COUNT] = {
	"Frames",
	"Passes, per frame",
	"Shaders, per frame",
	"Counters",
	"Hitches",
	"Calls, per frame",
	"Devices",
	"GPU memory",
	"CPU",
	"Hotspots",
	"Tasks",
};

/* Joins those of three texts that are there. */
static char *
join(const char *separator, const char *first, const char *second, const char *third)
{
	bool has_first = first && *first, has_second = second && *second;

	return gputop_format("%s%s%s%s%s", has_first ? first : "",
			     has_first && has_second ? separator : "", has_second ? second : "",
			     (has_first || has_second) && *third ? separator : "", third);
}

void
gputop_measure_add(const struct gputop_subject *subject, struct gputop_part part, double value)
{
	struct gputop_measures *measures = subject->measures;

	if (!isfinite(value))
		return;

	char *key = join(".", subject->prefix, subject->name, part.key);
	uint32_t index = gputop_index_add(&measures->keys, key, strlen(key));
	if (index < measures->count) {
		double *known = &measures->items[index].value;

		*known = part.flags & PEAK ? fmax(*known, value) : *known + value;
		free(key);
		return;
	}

	struct gputop_measure *measure = GPUTOP_APPEND(measures->items, measures->count);
	*measure = (struct gputop_measure){
		.key = key,
		.name = subject->name ? gputop_strdup(subject->name) : NULL,
		.label = join(" ", NULL, subject->name, part.label),
		.unit = gputop_strdup(part.unit),
		.group = subject->group,
		.flags = subject->flags | part.flags,
		.value = value,
	};
	for (size_t i = 0; i < GPUTOP_BLOCKS; i++)
		measure->blocks[i] = NAN;
}

void
gputop_measure_add_detail(const struct gputop_subject *subject, struct gputop_part part,
			  const char *key, const char *label, double value)
{
	char *full_key = join(".", NULL, part.key, key);
	char *full_label = join(" ", NULL, part.label, label);

	gputop_measure_add(subject,
			   (struct gputop_part){ full_key, full_label, part.unit, part.flags },
			   value);
	free(full_key);
	free(full_label);
}

void
gputop_measure_add_stat(const struct gputop_subject *subject, struct gputop_part part,
			const struct gputop_stat *stat, bool list_all)
{
	const struct {
		const char *name;
		double value;
		bool listed;
	} fields[] = {
		{ "mean", stat->mean, true },   { "min", stat->min, false },
		{ "p50", stat->p50, list_all }, { "p95", stat->p95, list_all },
		{ "p99", stat->p99, list_all }, { "p99_9", stat->p99_9, false },
		{ "max", stat->max, list_all },
	};

	for (size_t i = 0; stat->count && i < GPUTOP_COUNT(fields); i++) {
		struct gputop_part field = part;

		if (!fields[i].listed)
			field.flags &= ~LISTED;
		gputop_measure_add_detail(subject, field, fields[i].name,
					  i || !subject->name ? fields[i].name : "",
					  fields[i].value);
	}
}

void
gputop_measure_add_total(const struct gputop_subject *subject, struct gputop_part part,
			 double value)
{
	int64_t frames = subject->measures->frames;

	if (frames) {
		gputop_measure_add_detail(subject, part, "per_frame", "per frame",
					  value / (double)frames);
		part.flags &= ~LISTED;
	}
	part.flags |= TOTAL;
	gputop_measure_add(subject, part, value);
}

double
gputop_measure_amount(int64_t value, double per_unit)
{
	return value == GPUTOP_UNKNOWN ? NAN : (double)value / per_unit;
}

void
gputop_measures_set(struct gputop_measures *measures, const char *name, char *value)
{
	gputop_properties_set(&measures->settings, name, value);
	free(value);
}
