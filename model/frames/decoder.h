/* Reads a probe's records into a context. It trusts none of them. */
#pragma once

#include "model/frames/assembler.h"

/* Set the assembler's context and window in a zeroed struct to start. */
struct gputop_frame_decoder {
	struct gputop_assembler assembler;
	uint64_t rejected_records;

	uint32_t *names; /* the context's number for each of the probe's, or GPUTOP_NONE */
	size_t name_count;
	uint32_t *shaders; /* likewise */
	size_t shader_count;
	/* Calls and passes that came before their frame. */
	struct gputop_frame early;
	/* The passes that enclose the next one, which can be in a later record. */
	uint32_t enclosing[GPUTOP_MAX_PASS_DEPTH];
	uint32_t depth;
	uint64_t pass_frame;
};

/* A gputop_record_handler. The record's size is sound, and nothing else need be. */
void gputop_frame_decoder_read(const struct gputop_record *record, void *decoder);

/* Settles the last frames, and ends the context. */
void gputop_frame_decoder_finish(struct gputop_frame_decoder *decoder);
