/* Power domains, which are levels of one device and do not add up, and power supplies. */
#include "query/device/intel/sysman/sysman.h"

/* Newer than the oldest headers that are supported. */
#define POWER_DOMAIN_MEMORY 4
#define POWER_DOMAIN_GPU 5

static const char *const domain_names[] = {
	[ZES_POWER_DOMAIN_CARD] = "card",   [ZES_POWER_DOMAIN_PACKAGE] = "pkg",
	[ZES_POWER_DOMAIN_STACK] = "stack", [POWER_DOMAIN_MEMORY] = "vram",
	[POWER_DOMAIN_GPU] = "gpu",
};

static double
limit_w(void *handle, int32_t default_limit_mw)
{
	zes_power_sustained_limit_t sustained = { 0 };
	bool is_set =
		gputop_ze.zesPowerGetLimits(handle, &sustained, NULL, NULL) == ZE_RESULT_SUCCESS &&
		sustained.enabled && sustained.power > 0;

	return fmax(is_set ? sustained.power : default_limit_mw, 0) / 1000;
}

static ze_result_t
describe_domain(struct gputop_sysman_component *domain)
{
	zes_power_limit_ext_desc_t limit = { ZES_STRUCTURE_TYPE_POWER_LIMIT_EXT_DESC };
	zes_power_ext_properties_t extension = { ZES_STRUCTURE_TYPE_POWER_EXT_PROPERTIES,
						 .defaultLimit = &limit };
	zes_power_properties_t properties = { ZES_STRUCTURE_TYPE_POWER_PROPERTIES, &extension };
	ze_result_t result = gputop_ze.zesPowerGetProperties(domain->handle, &properties);

	/* Old drivers fail the whole call because of the extension. */
	if (result != ZE_RESULT_SUCCESS) {
		properties = (zes_power_properties_t){ ZES_STRUCTURE_TYPE_POWER_PROPERTIES };
		result = gputop_ze.zesPowerGetProperties(domain->handle, &properties);
	}
	domain->type = (int)extension.domain;
	domain->tile = GPUTOP_SYSMAN_TILE(properties);
	domain->maximum = limit_w(domain->handle, properties.defaultLimit);
	return result;
}

/* Microjoules for each microsecond are watts. Some cards have a counter that stands still. */
static ze_result_t
measure_domain(struct gputop_sysman_component *domain)
{
	zes_power_energy_counter_t counter = { 0 };
	ze_result_t result = gputop_ze.zesPowerGetEnergyCounter(domain->handle, &counter);

	if (result == ZE_RESULT_SUCCESS) {
		double watts = gputop_sysman_rate(domain->rates, counter.energy, counter.timestamp);

		domain->values[0] = watts > 0 ? watts : NAN;
	}
	return result;
}

static void
report_domains(const struct gputop_sysman_components *domains, struct gputop_report *report)
{
	static const int widest_first[] = { ZES_POWER_DOMAIN_CARD, ZES_POWER_DOMAIN_PACKAGE,
					    ZES_POWER_DOMAIN_UNKNOWN, ZES_POWER_DOMAIN_STACK,
					    POWER_DOMAIN_GPU };

	gputop_sysman_report_main(domains, GPUTOP_READING_POWER, widest_first,
				  GPUTOP_COUNT(widest_first), report);
	if (domains->count > 1 ||
	    (domains->count && domains->items->type != ZES_POWER_DOMAIN_UNKNOWN))
		gputop_sysman_report_each(domains, GPUTOP_READING_POWER, report);
}

const struct gputop_sysman_family gputop_sysman_power_domains = {
	.lister = "zesDeviceEnumPowerDomains",
	.info_key = "power_domains",
	.names = domain_names,
	.name_count = GPUTOP_COUNT(domain_names),
	.other_name = "domain",
	.describe = describe_domain,
	.measure = measure_domain,
	.report = report_domains,
};

enum {
	SUPPLY_AMPS,
	SUPPLY_CELSIUS,
	SUPPLY_VOLTAGE_FAULT,
	SUPPLY_FAN_FAULT
};
enum {
	SUPPLY_WITHOUT_FAN,
	SUPPLY_WITH_FAN
};

static ze_result_t
describe_supply(struct gputop_sysman_component *supply)
{
	zes_psu_properties_t properties = { ZES_STRUCTURE_TYPE_PSU_PROPERTIES };
	ze_result_t result = gputop_ze.zesPsuGetProperties(supply->handle, &properties);

	if (result == ZE_RESULT_SUCCESS) {
		supply->type = properties.haveFan ? SUPPLY_WITH_FAN : SUPPLY_WITHOUT_FAN;
		supply->tile = GPUTOP_SYSMAN_TILE(properties);
		supply->maximum = fmax(properties.ampLimit, 0) / 1000;
	}
	return result;
}

static ze_result_t
measure_supply(struct gputop_sysman_component *supply)
{
	zes_psu_state_t state = { ZES_STRUCTURE_TYPE_PSU_STATE };
	ze_result_t result = gputop_ze.zesPsuGetState(supply->handle, &state);

	if (result != ZE_RESULT_SUCCESS)
		return result;
	supply->values[SUPPLY_AMPS] = state.current >= 0 ? state.current / 1000.0 : NAN;
	supply->values[SUPPLY_CELSIUS] = state.temperature > 0 ? (double)state.temperature : NAN;
	supply->flags = state.voltStatus;
	if (state.voltStatus != ZES_PSU_VOLTAGE_STATUS_UNKNOWN)
		supply->values[SUPPLY_VOLTAGE_FAULT] = 100;
	if (supply->type == SUPPLY_WITH_FAN)
		supply->values[SUPPLY_FAN_FAULT] = state.fanFailed ? 100 : 0;
	return result;
}

static void
report_supply(const struct gputop_sysman_component *supply, struct gputop_report *report)
{
	double fault = supply->values[SUPPLY_VOLTAGE_FAULT];
	const struct {
		const char *what;
		double value;
		const char *unit;
	} details[] = {
		{ "temperature", supply->values[SUPPLY_CELSIUS], "C" },
		{ "over-voltage", fault * (supply->flags == ZES_PSU_VOLTAGE_STATUS_OVER), "%" },
		{ "under-voltage", fault * (supply->flags == ZES_PSU_VOLTAGE_STATUS_UNDER), "%" },
		{ "fan failed", supply->values[SUPPLY_FAN_FAULT], "%" },
	};
	struct gputop_reading current = {
		GPUTOP_READING_SUPPLY, supply->label,   supply->values[SUPPLY_AMPS],
		supply->problem,       supply->maximum, "A"
	};

	gputop_report_reading(report, &current);
	for (size_t i = 0; i < GPUTOP_COUNT(details); i++) {
		struct gputop_reading reading = { GPUTOP_READING_SUPPLY, .value = details[i].value,
						  .unit = details[i].unit };

		gputop_sysman_report_detail(supply, details[i].what, reading, report);
	}
}

static void
report_supplies(const struct gputop_sysman_components *supplies, struct gputop_report *report)
{
	for (size_t i = 0; i < supplies->count; i++)
		report_supply(&supplies->items[i], report);
}

const struct gputop_sysman_family gputop_sysman_supplies = {
	.lister = "zesDeviceEnumPsus",
	.info_key = "power_supplies",
	.other_name = "psu",
	.always_numbered = true,
	.describe = describe_supply,
	.measure = measure_supply,
	.report = report_supplies,
};
