#include "protocol/ring.h"

#include <errno.h>
#include <string.h>

/*
 * Readers copy first and check afterwards that the writer was elsewhere, as with a seqlock. Words
 * are stored with release and loaded with acquire, so a reader that saw an overwritten word also
 * sees the head that gives it away.
 */

static _Atomic uintptr_t *
word_at(const struct gputop_ring *ring, uint64_t position)
{
	return ring->words + (position & (ring->size_bytes - 1)) / sizeof(uintptr_t);
}

static uint32_t
room_in_block(const struct gputop_ring *ring, uint64_t position)
{
	return ring->block_bytes - (uint32_t)(position & (ring->block_bytes - 1));
}

static inline void
store_words(_Atomic uintptr_t *to, const void *from, size_t size)
{
	const char *next = from;

#pragma GCC unroll 4
	for (const char *end = next + size; next < end; next += sizeof(uintptr_t)) {
		uintptr_t word;

		memcpy(&word, next, sizeof(word));
		atomic_store_explicit(to++, word, memory_order_release);
	}
}

void
gputop_ring_write(struct gputop_ring *ring, const struct gputop_record *record)
{
	uint64_t position = ring->position;
	uint32_t room = room_in_block(ring, position);

	if (record->size > room) {
		struct gputop_record padding = { GPUTOP_RECORD_PADDING, (uint16_t)room, 0 };

		if (record->size > ring->block_bytes)
			return;
		store_words(word_at(ring, position), &padding, sizeof(padding));
		position += room;
	}
	store_words(word_at(ring, position), record, record->size);
	ring->position = position + record->size;
	atomic_store_explicit(ring->head, ring->position, memory_order_release);
}

uint64_t
gputop_ring_head(const struct gputop_ring *ring)
{
	return atomic_load_explicit(ring->head, memory_order_acquire);
}

/* The writer may be at work in the head's block and, after padding that, in the next. */
static uint64_t
oldest_intact(const struct gputop_ring *ring)
{
	uint64_t head = gputop_ring_head(ring);
	uint64_t touched_end = head + room_in_block(ring, head) + ring->block_bytes;

	return touched_end > ring->size_bytes ? touched_end - ring->size_bytes : 0;
}

int
gputop_records_each(const void *records, size_t size, gputop_record_handler *handler, void *data)
{
	for (size_t offset = 0; offset < size;) {
		const struct gputop_record *record = (const void *)((const char *)records + offset);

		/* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): it loses count of copied words */
		if (size - offset < sizeof(*record) || record->size < sizeof(*record) ||
		    record->size % 8 || record->size > size - offset)
			return -EPROTO;
		if (record->type != GPUTOP_RECORD_PADDING)
			handler(record, data);
		offset += record->size;
	}
	return 0;
}

int64_t
gputop_ring_read(struct gputop_ring *ring, uint64_t head, gputop_record_handler *handler,
		 void *data)
{
	_Alignas(8) uintptr_t copy[GPUTOP_RING_MAX_BLOCK_BYTES / sizeof(uintptr_t)];
	int64_t lost_bytes = 0;

	if (head % 8 || head > INT64_MAX)
		return -EPROTO;

	/* However the head moves meanwhile, one call reads at most one ring's worth. */
	uint64_t oldest = head > ring->size_bytes ? head - ring->size_bytes : 0;
	while (ring->position < head) {
		uint32_t size = room_in_block(ring, ring->position);
		_Atomic uintptr_t *from = word_at(ring, ring->position);

		if (size > head - ring->position)
			size = (uint32_t)(head - ring->position);
		for (size_t i = 0; i < size / sizeof(uintptr_t); i++)
			copy[i] = atomic_load_explicit(from + i, memory_order_acquire);

		uint64_t intact = oldest_intact(ring);
		if (intact > INT64_MAX || intact < oldest)
			return -EPROTO;
		oldest = intact;
		if (ring->position < oldest) {
			lost_bytes += (int64_t)(oldest - ring->position);
			ring->position = oldest;
			continue;
		}
		if (gputop_records_each(copy, size, handler, data) < 0)
			return -EPROTO;
		ring->position += size;
	}
	return lost_bytes;
}
