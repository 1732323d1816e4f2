/*
 * What every record starts with. Records have the same layout in 32-bit and 64-bit programs: each
 * field sits at a multiple of its size, and static assertions pin the totals.
 */
#pragma once

#include <stdint.h>

/* Type 0 fills the end of a ring block. Each kind of channel numbers its own types from 1. */
#define GPUTOP_RECORD_PADDING 0

struct gputop_record {
	_Alignas(8) uint16_t type;
	uint16_t size;  /* in bytes, with this header: a multiple of 8 */
	uint32_t value; /* its meaning depends on the type */
};

#define GPUTOP_RECORD_SIZE(bytes) ((uint16_t)(((bytes) + 7U) & ~7U))
