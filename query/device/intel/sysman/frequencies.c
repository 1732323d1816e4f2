/* Clocks, their voltage, and what holds them down. */
#include "query/device/intel/sysman/sysman.h"

/* Newer than the oldest headers that are supported. */
#define FREQ_DOMAIN_MEDIA 2

enum {
	ACTUAL_MHZ,
	REQUESTED_MHZ,
	VOLTS
};

static const char *const names[] = {
	[ZES_FREQ_DOMAIN_GPU] = "graphics",
	[ZES_FREQ_DOMAIN_MEMORY] = "memory",
	[FREQ_DOMAIN_MEDIA] = "media",
};

/* By bit of zes_freq_throttle_reason_flags_t. The first four are the kernel's, under its names. */
static const struct throttle_reason {
	const char *label;
	const char *description;
} throttle_reasons[] = {
	{ "pl1", "The sustained power limit" },
	{ "pl2", "The burst power limit" },
	{ "pl4", "The peak current limit" },
	{ "thermal", "The temperature limit" },
	{ "psu_alert", "An alert from the power supply" },
	{ "software_range", "A frequency range set by software" },
	{ "hardware_range", "A lower frequency that a hardware block needs" },
	{ "voltage", "A voltage limit" },
	{ "thermal_other", "Another temperature limit" },
	{ "power_other", "Another power limit" },
};

static ze_result_t
describe(struct gputop_sysman_component *clock)
{
	zes_freq_properties_t properties = { ZES_STRUCTURE_TYPE_FREQ_PROPERTIES };
	ze_result_t result = gputop_ze.zesFrequencyGetProperties(clock->handle, &properties);

	if (result == ZE_RESULT_SUCCESS) {
		clock->type = (int)properties.type;
		clock->tile = GPUTOP_SYSMAN_TILE(properties);
		clock->maximum = fmax(properties.max, 0);
	}
	return result;
}

/* Unknown values are negative. An actual clock of 0 is true: the domain is idle and gated. */
static ze_result_t
measure(struct gputop_sysman_component *clock)
{
	zes_freq_state_t state = { ZES_STRUCTURE_TYPE_FREQ_STATE };
	ze_result_t result = gputop_ze.zesFrequencyGetState(clock->handle, &state);

	if (result == ZE_RESULT_SUCCESS) {
		clock->values[ACTUAL_MHZ] = state.actual >= 0 ? state.actual : NAN;
		clock->values[REQUESTED_MHZ] = state.request > 0 ? state.request : NAN;
		clock->values[VOLTS] = state.currentVoltage > 0 ? state.currentVoltage : NAN;
		clock->flags = state.throttleReasons;
		clock->has_had_flags |= clock->flags != 0;
	}
	return result;
}

/* A driver that cannot read the reasons also gives none, so 0 counts only after it has given one.
 */
static void
report_throttling(const struct gputop_sysman_components *clocks, struct gputop_report *report)
{
	uint32_t reasons = 0;
	bool known = false;

	for (size_t i = 0; i < clocks->count; i++) {
		const struct gputop_sysman_component *clock = &clocks->items[i];

		if (clock->type == ZES_FREQ_DOMAIN_GPU && !clock->problem && clock->has_had_flags) {
			known = true;
			reasons |= clock->flags;
		}
	}
	for (size_t bit = 0; known && bit < GPUTOP_COUNT(throttle_reasons); bit++) {
		struct gputop_reading reading = {
			.kind = GPUTOP_READING_THROTTLE,
			.label = throttle_reasons[bit].label,
			.value = reasons >> bit & 1 ? 100 : 0,
			.description = throttle_reasons[bit].description,
		};

		gputop_report_reading(report, &reading);
	}
}

static void
report_clock(const struct gputop_sysman_component *clock, struct gputop_report *report)
{
	struct gputop_reading actual = { GPUTOP_READING_FREQUENCY, clock->label,
					 clock->values[ACTUAL_MHZ], clock->problem,
					 clock->maximum };
	struct gputop_reading requested = { GPUTOP_READING_FREQUENCY, "requested",
					    clock->values[REQUESTED_MHZ],
					    .description = "The clock that the driver asks for" };
	struct gputop_reading voltage = { GPUTOP_READING_OTHER, .value = clock->values[VOLTS],
					  .unit = "V" };

	if (clock->type != ZES_FREQ_DOMAIN_GPU || clock->tile >= 0) {
		gputop_report_reading(report, &actual);
		gputop_sysman_report_detail(clock, "requested", requested, report);
	} else if (!isnan(requested.value)) {
		gputop_report_reading(report, &requested);
	}
	gputop_sysman_report_detail(clock, "voltage", voltage, report);
}

static void
report_clocks(const struct gputop_sysman_components *clocks, struct gputop_report *report)
{
	static const int graphics[] = { ZES_FREQ_DOMAIN_GPU };

	gputop_sysman_report_main(clocks, GPUTOP_READING_FREQUENCY, graphics, 1, report);
	for (size_t i = 0; i < clocks->count; i++)
		report_clock(&clocks->items[i], report);
	report_throttling(clocks, report);
}

const struct gputop_sysman_family gputop_sysman_frequencies = {
	.lister = "zesDeviceEnumFrequencyDomains",
	.info_key = "frequency_domains",
	.names = names,
	.name_count = GPUTOP_COUNT(names),
	.other_name = "clock",
	.describe = describe,
	.measure = measure,
	.report = report_clocks,
};
