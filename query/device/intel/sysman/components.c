/* What all families of components share: listing, naming, rates and reporting. */
#include "query/device/intel/sysman/sysman.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *
name_of(const struct gputop_sysman_family *family, int type)
{
	bool named = type >= 0 && (size_t)type < family->name_count && family->names[type];

	return named ? family->names[type] : family->other_name;
}

static void
label(const struct gputop_sysman_components *components, struct gputop_sysman_component *component)
{
	const struct gputop_sysman_family *family = components->family;
	const char *name = name_of(family, component->type);
	size_t namesakes = 0;
	size_t place = 0;
	char tile[24] = "";

	for (size_t i = 0; i < components->count; i++) {
		const struct gputop_sysman_component *other = &components->items[i];

		namesakes += other->tile == component->tile &&
			     strcmp(name_of(family, other->type), name) == 0;
		if (other == component)
			place = namesakes;
	}
	if (component->tile >= 0)
		snprintf(tile, sizeof(tile), "tile%d ", component->tile);
	/* With a precision of 0, zero prints as nothing. */
	snprintf(component->label, sizeof(component->label), "%s%s%.0zu", tile, name,
		 namesakes > 1 || family->always_numbered ? place : 0);
}

static bool
list(struct gputop_sysman_components *components, void *device)
{
	struct gputop_ze_handles handles = { 0 };
	bool lost = false;

	components->listed = gputop_ze_list(components->family->lister, device, &handles);
	components->items =
		handles.count ? calloc(handles.count, sizeof(*components->items)) : NULL;
	components->count = components->items ? handles.count : 0;
	for (size_t i = 0; i < components->count; i++) {
		struct gputop_sysman_component *component = &components->items[i];

		component->handle = handles.items[i];
		component->type = GPUTOP_SYSMAN_UNKNOWN_TYPE;
		component->tile = -1;
		lost |= components->family->describe(component) == ZE_RESULT_ERROR_DEVICE_LOST;
	}
	for (size_t i = 0; i < components->count; i++)
		label(components, &components->items[i]);

	/* What a lost device said about its components is not worth keeping. */
	if (lost) {
		free(components->items);
		*components = (struct gputop_sysman_components){ components->family,
								 ZE_RESULT_ERROR_DEVICE_LOST };
	}
	return components->listed != ZE_RESULT_ERROR_DEVICE_LOST;
}

bool
gputop_sysman_measure(struct gputop_sysman_components *components, void *device)
{
	if (components->listed != ZE_RESULT_SUCCESS && !list(components, device))
		return false;

	for (size_t i = 0; i < components->count; i++) {
		struct gputop_sysman_component *component = &components->items[i];

		for (size_t value = 0; value < GPUTOP_SYSMAN_MAX_VALUES; value++)
			component->values[value] = NAN;
		component->flags = 0;
		component->problem = "Level Zero gave no usable value for this. "
				     "A newer kernel or Level Zero driver may.";

		ze_result_t result = components->family->measure(component);
		if (result == ZE_RESULT_ERROR_DEVICE_LOST)
			return false;
		if (result != ZE_RESULT_SUCCESS || !isnan(component->values[0]))
			component->problem = gputop_ze_explain(result);
		if (result != ZE_RESULT_SUCCESS)
			memset(component->rates, 0, sizeof(component->rates));
	}
	return true;
}

void
gputop_sysman_interrupt(struct gputop_sysman_components *components)
{
	for (size_t i = 0; i < components->count; i++)
		memset(components->items[i].rates, 0, sizeof(components->items[i].rates));
}

double
gputop_sysman_rate(struct gputop_sysman_rate *rate, uint64_t amount, uint64_t time)
{
	struct gputop_sysman_rate last = *rate;

	*rate = (struct gputop_sysman_rate){ true, amount, time };
	if (!last.started || time <= last.time || amount < last.amount)
		return NAN;
	return (double)(amount - last.amount) / (double)(time - last.time);
}

static struct gputop_reading
reading_of(const struct gputop_sysman_component *component, enum gputop_reading_kind kind)
{
	return (struct gputop_reading){
		.kind = kind,
		.label = component->label,
		.value = component->values[0],
		.problem = component->problem,
		.maximum = component->maximum,
	};
}

void
gputop_sysman_report_each(const struct gputop_sysman_components *components,
			  enum gputop_reading_kind kind, struct gputop_report *report)
{
	for (size_t i = 0; i < components->count; i++) {
		struct gputop_reading reading = reading_of(&components->items[i], kind);

		gputop_report_reading(report, &reading);
	}
}

/* Combines the components of one type. A whole device's own value beats those of its tiles. */
static struct gputop_reading
combine(const struct gputop_sysman_components *components, enum gputop_reading_kind kind, int type)
{
	struct gputop_reading whole = { kind, .value = NAN };
	struct gputop_reading tiles = whole;
	bool first_tile = true;

	for (size_t i = 0; i < components->count; i++) {
		const struct gputop_sysman_component *component = &components->items[i];
		struct gputop_reading *best = component->tile < 0 ? &whole : &tiles;
		struct gputop_reading reading = reading_of(component, kind);

		if (component->type != type)
			continue;
		if (best == &tiles && kind == GPUTOP_READING_POWER && !first_tile) {
			tiles.value += reading.value;
			tiles.maximum += reading.maximum;
			tiles.problem = tiles.problem ? tiles.problem : reading.problem;
		} else if (isnan(best->value) || reading.value > best->value) {
			*best = reading;
		}
		first_tile &= best != &tiles;
	}
	return first_tile || !isnan(whole.value) ? whole : tiles;
}

void
gputop_sysman_report_main(const struct gputop_sysman_components *components,
			  enum gputop_reading_kind kind, const int *types, size_t type_count,
			  struct gputop_report *report)
{
	struct gputop_reading reading = { kind, .value = NAN };
	const char *problem = gputop_ze_explain(components->listed);

	for (size_t i = 0; i < type_count && isnan(reading.value); i++) {
		reading = combine(components, kind, types[i]);
		problem = problem ? problem : reading.problem;
	}
	reading.label = NULL;
	if (isnan(reading.value))
		reading.problem =
			problem ? problem : gputop_ze_explain(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
	gputop_report_reading(report, &reading);
}

void
gputop_sysman_report_detail(const struct gputop_sysman_component *component, const char *what,
			    struct gputop_reading reading, struct gputop_report *report)
{
	char name[2 * GPUTOP_SYSMAN_LABEL_BYTES];

	if (isnan(reading.value))
		return;
	snprintf(name, sizeof(name), "%s %s", component->label, what);
	reading.label = name;
	gputop_report_reading(report, &reading);
}

void
gputop_sysman_report_labels(const struct gputop_sysman_components *components,
			    struct gputop_report *report)
{
	char text[GPUTOP_DEVICE_TEXT_BYTES] = "none";
	size_t length = 0;

	if (components->listed != ZE_RESULT_SUCCESS)
		return;
	for (size_t i = 0; i < components->count && length < sizeof(text); i++)
		length += (size_t)snprintf(text + length, sizeof(text) - length, "%s%s",
					   i ? ", " : "", components->items[i].label);
	gputop_report_info(report, components->family->info_key, "%s", text);
}
