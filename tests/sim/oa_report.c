/*
 * The OA unit's counters, in the A32u40_A4u32_B8_C8 format. The GPU runs at 1 GHz, and each counter
 * advances at a rate of its own, so that a reader that mixes two of them up is caught.
 */
#include "tests/sim/sim.h"

#include <string.h>

#define WIDE_COUNTERS 32
#define COUNTERS 52

enum {
	A_BUSY = 0,
	A_VERTEX_THREADS = 1,
	A_EU_ACTIVE = 7
};

struct report {
	uint32_t id;
	uint32_t timestamp;
	uint32_t context;
	uint32_t clock;
	uint32_t a[36];
	uint8_t a_high[WIDE_COUNTERS];
	uint32_t b_and_c[16];
};

_Static_assert(sizeof(struct report) == SIM_OA_REPORT_BYTES, "the hardware's format");

static uint64_t
counter(int index, const struct sim_progress *progress)
{
	const struct sim_machine *machine = sim_machine();
	int64_t clocks = progress->time_ns;

	switch (index) {
	case A_BUSY:
		return clocks * 3 / 4;
	case A_VERTEX_THREADS:
		return progress->vertices;
	case A_EU_ACTIVE:
		return clocks * machine->subslices * machine->eus_per_subslice / 2;
	default:
		return clocks / 100 * index;
	}
}

void
sim_oa_report(void *report, uint32_t id, const struct sim_progress *progress)
{
	struct report values = {
		.id = id,
		.timestamp = (uint32_t)sim_ticks(progress->time_ns),
		.context = 1,
		.clock = (uint32_t)progress->time_ns,
	};
	int narrow_from = GPUTOP_COUNT(values.a);

	for (int i = 0; i < COUNTERS; i++) {
		uint64_t value = counter(i, progress);

		*(i < narrow_from ? &values.a[i] : &values.b_and_c[i - narrow_from]) =
			(uint32_t)value;
		if (i < WIDE_COUNTERS)
			values.a_high[i] = (uint8_t)(value >> 32);
	}
	memcpy(report, &values, sizeof(values));
}
