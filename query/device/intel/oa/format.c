#include "query/device/intel/oa/format.h"

#include "util/clock.h"

#include <endian.h>
#include <string.h>

#define A_COUNTERS_OFFSET 16
#define A_TOP_BYTES_OFFSET 160

#define XE_FORMAT(type, select, wide) ((type) | (select) << 8 | (wide) << 16)
enum {
	XE_TYPE_OAG = 0,
	XE_TYPE_OAM_MPEC = 4,
	XE_TYPE_PEC = 5
};

/* Each starts with the timestamp and, but for Haswell's, the count of GPU clocks. */
const struct gputop_oa_format gputop_oa_formats[] = {
	/* A45_B8_C8: Haswell */
	{ .size = 256, .i915_id = 5, .runs = { { 4, 1, 32 }, { 12, 61, 32 } } },
	/* A32u40_A4u32_B8_C8: Broadwell to Raptor Lake */
	{ .size = 256,
	  .i915_id = 10,
	  .xe_library_id = 4,
	  .xe_id = XE_FORMAT(XE_TYPE_OAG, 5, 0),
	  .runs = { { 4, 1, 32 },
		    { 12, 1, 32 },
		    { 16, 32, 40 },
		    { 144, 4, 32 },
		    { 192, 16, 32 } } },
	/* A24u40_A14u32_B8_C8: Alchemist and Meteor Lake. A36 and A37 replace unused top bytes. */
	{ .size = 256,
	  .i915_id = 12,
	  .xe_library_id = 6,
	  .xe_id = XE_FORMAT(XE_TYPE_OAG, 5, 0),
	  .runs = { { 4, 1, 32 },
		    { 12, 5, 32 },
		    { 32, 20, 40 },
		    { 112, 4, 32 },
		    { 128, 4, 40 },
		    { 144, 5, 32 },
		    { 184, 1, 32 },
		    { 192, 16, 32 } } },
	/* MPEC8u32_B8_C8: the media unit of Meteor Lake and later */
	{ .size = 128,
	  .i915_id = 14,
	  .xe_library_id = 10,
	  .xe_id = XE_FORMAT(XE_TYPE_OAM_MPEC, 2, 0),
	  .is_media = true,
	  .runs = { { 8, 1, 64 }, { 24, 1, 64 }, { 32, 24, 32 } } },
	/* PEC64u64: Lunar Lake, Battlemage and later */
	{ .size = 576,
	  .xe_library_id = 11,
	  .xe_id = XE_FORMAT(XE_TYPE_PEC, 1, 1),
	  .runs = { { 8, 1, 64 }, { 24, 65, 64 } } },
};

const size_t gputop_oa_format_count = GPUTOP_COUNT(gputop_oa_formats);

static uint64_t
counter_at(const uint8_t *report, const struct gputop_oa_run *run, size_t index)
{
	size_t width = run->bits == 64 ? sizeof(uint64_t) : sizeof(uint32_t);
	size_t offset = run->offset + index * width;
	uint8_t bytes[sizeof(uint64_t)] = { 0 };
	uint64_t value;

	memcpy(bytes, report + offset, width);
	if (run->bits == 40)
		bytes[width] = report[A_TOP_BYTES_OFFSET + (offset - A_COUNTERS_OFFSET) / width];
	memcpy(&value, bytes, sizeof(value));
	return le64toh(value);
}

void
gputop_oa_accumulate(const struct gputop_oa_format *format, const uint8_t *earlier,
		     const uint8_t *later, struct gputop_oa_deltas *deltas)
{
	uint64_t *delta = deltas->values;

	for (const struct gputop_oa_run *run = format->runs; run->count; run++) {
		uint64_t mask = UINT64_MAX >> (64 - run->bits);

		for (size_t i = 0; i < run->count; i++)
			*delta++ +=
				(counter_at(later, run, i) - counter_at(earlier, run, i)) & mask;
	}
}
