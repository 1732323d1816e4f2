/*
 * A ring of records in shared memory, with one writer who never waits and any number of readers.
 * A full ring overwrites its oldest records. No record crosses a block boundary, so a reader that
 * was overtaken finds its footing again at the next one.
 */
#pragma once

#include "protocol/record.h"

#include <stdatomic.h>
#include <stddef.h>

#define GPUTOP_RING_MAX_BLOCK_BYTES 32768U

struct gputop_ring {
	_Atomic uint64_t *head;   /* shared: the bytes ever written */
	_Atomic uintptr_t *words; /* shared */
	uint32_t size_bytes;      /* a power of two, and at least four blocks */
	uint32_t block_bytes;     /* a power of two */
	uint64_t position;        /* private: where this side writes or reads next */
};

typedef void gputop_record_handler(const struct gputop_record *record, void *data);

/* Appends a record of at most one block. It is safe in a signal handler. */
void gputop_ring_write(struct gputop_ring *ring, const struct gputop_record *record);

/* The same, for a `size` that is known at compile time: the copy then needs no loop. */
static inline __attribute__((always_inline)) void
gputop_ring_write_sized(struct gputop_ring *ring, const struct gputop_record *record, size_t size)
{
	uint64_t position = ring->position;

	if ((position & (ring->block_bytes - 1)) + size > ring->block_bytes) {
		gputop_ring_write(ring, record);
		return;
	}

	_Atomic uintptr_t *to = ring->words + (position & (ring->size_bytes - 1)) / sizeof(*to);
#pragma GCC unroll 32
	for (size_t i = 0; i < size / sizeof(*to); i++) {
		uintptr_t word;

		__builtin_memcpy(&word, (const char *)record + i * sizeof(word), sizeof(word));
		atomic_store_explicit(to + i, word, memory_order_release);
	}
	ring->position = position + size;
	atomic_store_explicit(ring->head, position + size, memory_order_release);
}

/* Returns how far the writer has come; every record before that is complete. */
uint64_t gputop_ring_head(const struct gputop_ring *ring);

/*
 * Hands a private copy of each unread record before `head` to `handler`. Only the header is
 * checked. Returns the bytes that were overwritten unread, or -EPROTO if the ring holds garbage.
 */
int64_t gputop_ring_read(struct gputop_ring *ring, uint64_t head, gputop_record_handler *handler,
			 void *data);

/* Hands each record in a private, aligned buffer to `handler`. Returns 0 or -EPROTO. */
int gputop_records_each(const void *records, size_t size, gputop_record_handler *handler,
			void *data);
