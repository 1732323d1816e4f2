/*
 * As much of the xe driver as Sysman and OA streams need: a Battlemage card that runs no batches.
 * The layouts are those of the kernel's xe_drm.h; Intel's driver and IGT check them by using them.
 */
#include "query/device/intel/oa/xe_uapi.h"
#include "tests/sim/sim.h"

#include <string.h>

#define ENGINE_CLASSES 5
#define PEC64U64_FORMAT 0x010105
#define HWCONFIG_MAX_SLICES 1
#define HWCONFIG_MAX_DUAL_SUBSLICES 2
#define HWCONFIG_MAX_EUS 3

#define XE_IOCTL(number) DRM_IO(DRM_COMMAND_BASE + (number))

/* Each reply is built from 64-bit words, which pack smaller fields from the low end. */
#define REPLY(reply, ...)                                                                          \
	({                                                                                         \
		const uint64_t words[] = { __VA_ARGS__ };                                          \
		memcpy(reply, words, sizeof(words));                                               \
		sizeof(words);                                                                     \
	})
#define PAIR(low, high) ((uint64_t)(low) | (uint64_t)(high) << 32)

/* A count, then a class and three reserved words for each. */
static size_t
describe_engines(uint64_t *reply)
{
	reply[0] = ENGINE_CLASSES;
	for (size_t i = 0; i < ENGINE_CLASSES; i++)
		reply[1 + 4 * i] = i;
	return (1 + 4 * ENGINE_CLASSES) * sizeof(*reply);
}

/* A count, then for each: class, instance, page size; size; used; visible; 7 more words. */
static size_t
describe_memory(uint64_t *reply)
{
	reply[0] = 2;
	for (size_t i = 0; i < 2; i++)
		REPLY(reply + 1 + 11 * i, PAIR(i | i << 16, 4096), SIM_MEMORY_BYTES,
		      SIM_MEMORY_USED_BYTES, SIM_MEMORY_BYTES);
	return (1 + 2 * 11) * sizeof(*reply);
}

/* A count; the device id, "has VRAM", the alignment, the address bits and the top priority. */
static size_t
describe_config(uint64_t *reply)
{
	return REPLY(reply, 5, sim_machine()->device_id, 1, 65536, 48, 1);
}

/* One GT: its clock, its near and far memory, and graphics version 20.1. */
static size_t
describe_gts(uint64_t *reply)
{
	return REPLY(reply, 1, 0, PAIR(0, SIM_TIMESTAMP_HZ), 2, 1, 20 | 1 << 16, 0, 0, 0, 0, 0, 0,
		     0);
}

/* Keys, each with a length of 1 and a value, in 32-bit words. */
static size_t
describe_hardware(uint64_t *reply)
{
	const struct sim_machine *machine = sim_machine();
	const int32_t table[][3] = {
		{ HWCONFIG_MAX_SLICES, 1, 1 },
		{ HWCONFIG_MAX_DUAL_SUBSLICES, 1, machine->subslices },
		{ HWCONFIG_MAX_EUS, 1, machine->eus_per_subslice },
	};

	memcpy(reply, table, sizeof(table));
	return sizeof(table);
}

/* Masks of 8 bytes: geometry subslices, compute subslices, L3 banks and SIMD16 EUs. */
static size_t
describe_topology(uint64_t *reply)
{
	uint64_t subslices = (UINT64_C(1) << sim_machine()->subslices) - 1;

	return REPLY(reply, PAIR(1 << 16, 8), subslices, PAIR(2 << 16, 8), subslices,
		     PAIR(3 << 16, 8), 0xffffff, PAIR(5 << 16, 8),
		     (UINT64_C(1) << sim_machine()->eus_per_subslice) - 1);
}

/* The render engine; the clock id and the counter's width; its ticks; the CPU's time. */
static size_t
describe_clocks(uint64_t *reply)
{
	int64_t now_ns = gputop_now_ns();

	return REPLY(reply, 0, PAIR(CLOCK_MONOTONIC, 64), sim_ticks(now_ns), now_ns, 0);
}

/* One unit, for the render engine. */
static size_t
describe_oa_units(uint64_t *reply)
{
	return REPLY(reply, 0, 1, 0, PAIR(0, XE_OA_UNIT_GRAPHICS), 1, SIM_TIMESTAMP_HZ, 0, 0, 0, 0,
		     1, 0);
}

static int
query_device(void *argument)
{
	/* By query number. */
	static size_t (*const describers[])(uint64_t *) = {
		describe_engines,  describe_memory,
		describe_config,   describe_gts,
		describe_hardware, describe_topology,
		describe_clocks,   [XE_QUERY_OA_UNITS] = describe_oa_units,
	};
	struct xe_device_query *query = argument;
	uint64_t reply[64] = { 0 };

	if (query->query >= GPUTOP_COUNT(describers) || !describers[query->query])
		return -EINVAL;
	size_t size = describers[query->query](reply);
	if (query->size && query->size != size)
		return -EINVAL;
	if (query->size)
		memcpy(SIM_POINTER(query->data), reply, size);
	query->size = (uint32_t)size;
	return 0;
}

/* The id follows the extensions and the flags. */
static int
create_address_space(void *argument)
{
	((uint32_t *)argument)[3] = sim_new_id();
	return 0;
}

static int
open_oa_stream(const struct xe_property *property)
{
	uint64_t values[XE_OA_PERIOD_EXPONENT + 1] = { 0 };

	for (; property; property = SIM_POINTER(property->next)) {
		if (property->id < GPUTOP_COUNT(values))
			values[property->id] = property->value;
	}
	if (values[XE_OA_UNIT_ID] != 0 || !values[XE_OA_SAMPLE] ||
	    values[XE_OA_FORMAT] != PEC64U64_FORMAT)
		return -EINVAL;
	return sim_oa_open(&(struct sim_oa_request){ SIM_OA_PEC, values[XE_OA_METRIC_SET],
						     values[XE_OA_PERIOD_EXPONENT] });
}

static int
observe(void *argument)
{
	const struct xe_observation *request = argument;
	const struct xe_oa_config *config = SIM_POINTER(request->argument);

	if (request->operation == XE_OBSERVATION_OPEN)
		return open_oa_stream(SIM_POINTER(request->argument));
	if (request->operation == XE_OBSERVATION_ADD_CONFIG)
		return sim_oa_add_config(config->uuid, config->register_count);
	return -ENOENT;
}

const struct sim_ioctl sim_xe_ioctls[] = {
	{ XE_IOCTL_DEVICE_QUERY, query_device },
	{ XE_IOCTL(0x03), create_address_space },
	{ XE_IOCTL(0x04) }, /* destroys one */
	{ XE_IOCTL_OBSERVATION, observe },
	{ 0 },
};
