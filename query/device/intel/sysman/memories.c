/* Memory modules. An integrated GPU lists the machine's RAM, whose use says nothing about it. */
#include "query/device/intel/sysman/sysman.h"

#define US_PER_S 1e6

enum {
	USED_BYTES,
	TOTAL_BYTES,
	READ_BYTES_PER_S,
	WRITE_BYTES_PER_S
};

/* A component's type is its zes_mem_type_t, or this. */
#define SYSTEM_MEMORY (-2)

static const char *const names[] = {
	"HBM",     "DDR",  "DDR3", "DDR4",  "DDR5",  "LPDDR", "LPDDR3", "LPDDR4", "LPDDR5", "SRAM",
	"L1",      "L3",   "GRF",  "SLM",   "GDDR4", "GDDR5", "GDDR5X", "GDDR6",  "GDDR6X", "GDDR7",
	"LPDDR5X", "HBM2", "DDR2", "HBM2E", "HBM3",  "HBM3E", "HBM4",   "LPDDR6",
};

static ze_result_t
describe(struct gputop_sysman_component *module)
{
	zes_mem_properties_t properties = { ZES_STRUCTURE_TYPE_MEM_PROPERTIES };
	ze_result_t result = gputop_ze.zesMemoryGetProperties(module->handle, &properties);

	if (result == ZE_RESULT_SUCCESS) {
		module->type = properties.location == ZES_MEM_LOC_DEVICE ? (int)properties.type
									 : SYSTEM_MEMORY;
		module->tile = GPUTOP_SYSMAN_TILE(properties);
		module->maximum = (double)properties.physicalSize;
	}
	return result;
}

static void
measure_bandwidth(struct gputop_sysman_component *module)
{
	zes_mem_bandwidth_t traffic = { 0 };

	if (gputop_ze.zesMemoryGetBandwidth(module->handle, &traffic) != ZE_RESULT_SUCCESS ||
	    traffic.readCounter == 0)
		return;
	module->values[READ_BYTES_PER_S] =
		US_PER_S *
		gputop_sysman_rate(&module->rates[0], traffic.readCounter, traffic.timestamp);
	module->values[WRITE_BYTES_PER_S] =
		US_PER_S *
		gputop_sysman_rate(&module->rates[1], traffic.writeCounter, traffic.timestamp);
}

static ze_result_t
measure(struct gputop_sysman_component *module)
{
	zes_mem_state_t state = { ZES_STRUCTURE_TYPE_MEM_STATE };
	ze_result_t result = gputop_ze.zesMemoryGetState(module->handle, &state);

	/* With no properties, this could be the machine's RAM too. */
	if (result != ZE_RESULT_SUCCESS || module->type < 0)
		return result;

	/* Old drivers give only `size`, which zes_api.h now deprecates for physicalSize. */
	double total = state.size ? (double)state.size : module->maximum;
	if (total > 0)
		module->values[TOTAL_BYTES] = total;
	if (total > 0 && (double)state.free == total)
		module->problem = GPUTOP_HIDDEN_MEMORY;
	else if (total > 0 && (double)state.free < total)
		module->values[USED_BYTES] = total - (double)state.free;
	module->flags = state.health;
	measure_bandwidth(module);
	return result;
}

static void
report_details(const struct gputop_sysman_component *module, struct gputop_report *report)
{
	struct gputop_reading traffic = { GPUTOP_READING_OTHER, .unit = "B/s" };

	traffic.value = module->values[READ_BYTES_PER_S];
	gputop_sysman_report_detail(module, "read", traffic, report);
	traffic.value = module->values[WRITE_BYTES_PER_S];
	gputop_sysman_report_detail(module, "write", traffic, report);
	if (module->flags > ZES_MEM_HEALTH_OK)
		gputop_report_notice(
			report, "Level Zero says that the GPU's memory (%s) %s.", module->label,
			module->flags == ZES_MEM_HEALTH_DEGRADED ? "has had many correctable errors"
								 : "is failing");
}

static void
report_memory(const struct gputop_sysman_components *modules, struct gputop_report *report)
{
	struct gputop_reading used = { GPUTOP_READING_MEMORY_USED };
	struct gputop_reading total = { GPUTOP_READING_MEMORY_TOTAL };
	const char *problem = gputop_ze_explain(modules->listed);
	bool any = false;

	for (size_t i = 0; i < modules->count; i++) {
		const struct gputop_sysman_component *module = &modules->items[i];

		if (module->type == SYSTEM_MEMORY)
			continue;
		any = true;
		used.value += module->values[USED_BYTES];
		total.value += module->values[TOTAL_BYTES];
		problem = problem ? problem : module->problem;
		report_details(module, report);
	}
	if (!any && !problem)
		return;
	if (!any)
		used.value = total.value = NAN;
	used.problem = problem;
	total.problem = isnan(total.value) ? problem : NULL;
	gputop_report_reading(report, &used);
	gputop_report_reading(report, &total);
}

const struct gputop_sysman_family gputop_sysman_memories = {
	.lister = "zesDeviceEnumMemoryModules",
	.info_key = "memory_modules",
	.names = names,
	.name_count = GPUTOP_COUNT(names),
	.other_name = "memory",
	.describe = describe,
	.measure = measure,
	.report = report_memory,
};
