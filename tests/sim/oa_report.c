/*
 * The OA unit's counters. The GPU runs at 1 GHz, and each counter advances at a rate of its own, so
 * that a reader that mixes two of them up is caught.
 */
#include "tests/sim/sim.h"

#include <string.h>

enum {
	A_BUSY = 0,
	A_VERTEX_THREADS = 1,
	A_EU_ACTIVE = 7
};

union report {
	uint8_t bytes[SIM_OA_MAX_REPORT_BYTES];
	uint32_t words[SIM_OA_MAX_REPORT_BYTES / 4];
	uint64_t longs[SIM_OA_MAX_REPORT_BYTES / 8];
};

uint64_t
sim_oa_counter(int index, const struct sim_progress *progress)
{
	const struct sim_machine *machine = sim_machine();
	int64_t clocks = progress->time_ns;

	/* Equations take B0 - B4 and B5 - B4 without a sign, so the two halves of B swap rates. */
	if (index >= SIM_OA_FIRST_B_COUNTER && index < SIM_OA_FIRST_B_COUNTER + 8 &&
	    machine->oa_format != SIM_OA_A45)
		index = SIM_OA_FIRST_B_COUNTER + (index - SIM_OA_FIRST_B_COUNTER + 4) % 8;
	switch (index) {
	case A_BUSY:
		return clocks * 3 / 4;
	case A_VERTEX_THREADS:
		return progress->vertices;
	case A_EU_ACTIVE:
		return clocks * machine->subslices * machine->eus_per_subslice /
		       (progress->on_half_the_subslices ? 4 : 2);
	default:
		return clocks * index / 100;
	}
}

/* The header is the id, the timestamp, the context and the clock. */
static void
fill_narrow(union report *report, enum sim_oa_format format, const struct sim_progress *progress)
{
	int first = format == SIM_OA_A45 ? 3 : 4;

	report->words[2] = 1;
	report->words[3] = (uint32_t)progress->time_ns;
	for (int i = 0; first + i < 64; i++)
		report->words[first + i] = (uint32_t)sim_oa_counter(i, progress);
	for (int i = 0; format != SIM_OA_A45 && i < 32; i++) {
		bool is_wide = format == SIM_OA_A32U40 || (i >= 4 && i < 24) || i >= 28;

		if (is_wide)
			report->bytes[160 + i] = (uint8_t)(sim_oa_counter(i, progress) >> 32);
	}
}

static void
fill_wide(union report *report, enum sim_oa_format format, const struct sim_progress *progress)
{
	report->longs[2] = 1;
	report->longs[3] = progress->time_ns;
	for (int i = 0; format == SIM_OA_MPEC && i < 24; i++)
		report->words[8 + i] = (uint32_t)sim_oa_counter(i, progress);
	for (int i = 0; format == SIM_OA_PEC && i < 64; i++)
		report->longs[4 + i] = sim_oa_counter(i, progress);
}

int
sim_oa_timestamp_hz(void)
{
	return SIM_TIMESTAMP_HZ << (sim_machine()->oa_format == SIM_OA_A24U40);
}

size_t
sim_oa_report(void *report, enum sim_oa_format format, uint32_t id,
	      const struct sim_progress *progress)
{
	size_t size = format == SIM_OA_PEC ? 576 : format == SIM_OA_MPEC ? 128 : 256;
	union report values = { .words = { id } };
	uint64_t ticks = sim_ticks(progress->time_ns) * (sim_oa_timestamp_hz() / SIM_TIMESTAMP_HZ);

	if (format == SIM_OA_MPEC || format == SIM_OA_PEC) {
		values.longs[1] = ticks;
		fill_wide(&values, format, progress);
	} else {
		values.words[1] = (uint32_t)ticks;
		fill_narrow(&values, format, progress);
	}
	memcpy(report, &values, size);
	return size;
}
