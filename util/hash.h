/* FNV-1a. Captures and cache folders are named by it, so it must not change. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define GPUTOP_HASH_START UINT64_C(0xcbf29ce484222325)

/* Continues `hash`, which is GPUTOP_HASH_START at first. */
static inline uint64_t
gputop_hash(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
	return hash;
}
