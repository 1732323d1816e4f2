/* What the files of the frames' section share. */
#pragma once

#include "capture/frames/section.h"

/* A duration in one frame: three days at most, so that a run's sums stay in range. */
#define GPUTOP_MAX_DURATION_NS (INT64_C(1) << 48)
#define GPUTOP_AS_DURATION .max = GPUTOP_MAX_DURATION_NS

/* Finds what was loaded by its id in the file, which is not its id in the session. */
struct gputop_id_map {
	struct gputop_index ids;
	void **items;
};

struct gputop_loaded_context {
	struct gputop_context *context;
	bool ended; /* applied last, because a commit may free an ended context */
};

/* The latest frame of a stream that was written before it had settled. */
struct gputop_early_frame {
	uint32_t stream;
	int64_t number;
};

/* How many of a context's the file has. They are only ever added to. */
struct gputop_written {
	uint32_t names, passes;
};

struct gputop_frames_state {
	/* Writing. */
	struct gputop_written *written; /* by the context's id */
	size_t written_count;
	struct gputop_early_frame *early;
	size_t early_count;
	/* Loading. */
	struct gputop_id_map contexts; /* of struct gputop_loaded_context, owned */
	struct gputop_id_map streams;
	uint32_t last_stream_id;
	struct gputop_stream *last_stream;
	const struct gputop_frame_detail *pass_owner; /* which got the last pass */
	uint32_t last_pass_count, pass_room;
};

/* Returns false if the id is taken. */
bool gputop_id_map_add(struct gputop_id_map *map, uint32_t id, void *item);

/* Each returns NULL if the file has no such id. */
struct gputop_context *gputop_frames_find_context(struct gputop_frames_state *state, uint32_t id);
struct gputop_stream *gputop_frames_find_stream(struct gputop_frames_state *state, uint32_t id);

extern const struct gputop_stored_table gputop_context_table, gputop_context_info_table,
	gputop_stream_table, gputop_name_table, gputop_pass_table, gputop_counter_set_table,
	gputop_counter_table, gputop_message_table, gputop_shader_table;
void gputop_write_context(const struct gputop_writing *writing,
			  const struct gputop_context *context);
void gputop_write_stream(const struct gputop_writing *writing, const struct gputop_stream *stream);

extern const struct gputop_stored_table gputop_frame_table, gputop_frame_call_table,
	gputop_frame_pass_table, gputop_frame_shader_table, gputop_frame_draw_table,
	gputop_frame_span_table, gputop_frame_counter_table;
void gputop_write_frame(struct gputop_batch *batch, const struct gputop_stream *stream,
			const struct gputop_frame *frame);
