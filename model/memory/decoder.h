/* Reads a process's channel of objects into the model. Nothing in it is trusted. */
#pragma once

#include "model/memory/memory.h"
#include "protocol/ring.h"

/* Start with a zeroed struct that has the first two fields set, and perhaps the next two. */
struct gputop_memory_decoder {
	struct gputop_memory *memory;
	struct gputop_memory_process *process;
	/* Returns the number of the stack in a record that holds so many bytes of it. */
	uint32_t (*unwind)(const struct gputop_memory_decoder *decoder,
			   const struct gputop_object_stack_record *record, size_t stack_bytes);
	int64_t frame_limit; /* what comes after so many frames is left out; 0: none */

	struct gputop_census last; /* its figures are indexed by group */
	int64_t last_frame_end;    /* the `frames` of the last census at one */
	size_t origins_ever;
	uint16_t numbers[GPUTOP_MAX_ORIGINS]; /* the probe's, for each slot */
	struct {
		uint64_t hash;
		bool is_repeat;
		char *stage, *text; /* NULL between stages */
		size_t length;
	} source;
};

/* A gputop_record_handler. */
void gputop_memory_decoder_read(const struct gputop_record *record, void *decoder);

/* Call when records were overwritten unread. */
void gputop_memory_decoder_lost(struct gputop_memory_decoder *decoder);

/*
 * Adds a census, if the board has news: of the last frame's end, or else of the present. The
 * process's last frame ended at `frame_end_ns`, which can be GPUTOP_UNKNOWN.
 * Returns false, and adds none, while `ring` has unread records: their censuses are earlier, and
 * could not be added afterwards. `ring` is NULL if no more of them will be read.
 */
bool gputop_memory_decoder_count(struct gputop_memory_decoder *decoder,
				 const struct gputop_object_board *board,
				 const struct gputop_ring *ring, int64_t now_ns,
				 int64_t frame_end_ns);

/*
 * For the end, after a count. A program that is stopped has not told the board of its last frames:
 * if nothing changed in them, this carries the last census on to `frames`.
 */
void gputop_memory_decoder_extend(struct gputop_memory_decoder *decoder,
				  const struct gputop_object_board *board, int64_t frame_end_ns,
				  int64_t frames);

void gputop_memory_decoder_finish(struct gputop_memory_decoder *decoder);
