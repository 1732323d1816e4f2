/* A context's records on their way into its channel. */
#pragma once

#include "protocol/channel.h"
#include "protocol/frame_records.h"
#include "util/log.h"

#define GPUTOP_MAX_NOTICES 64U

/* Room for any one record. */
union gputop_record_buffer {
	struct gputop_record header;
	struct gputop_text_record text;
	struct gputop_counter_record counter;
	struct gputop_calls_record calls;
	struct gputop_passes_record passes;
	struct gputop_counters_record counters;
	struct gputop_message_record message;
	struct gputop_call_object_record call_object;
	struct gputop_shader_record shader;
	struct gputop_shader_times_record shader_times;
	struct gputop_mark_record mark;
	char bytes[GPUTOP_RECORD_BLOCK_BYTES];
};

struct gputop_output {
	struct gputop_channel channel;
	/* Set in a forked child, which moves to a channel of its own before it writes. */
	bool inherited;
	bool broken; /* that move failed */
	unsigned char *held;
	size_t held_bytes;

	uint32_t notice_count;
	uint64_t notice_hashes[GPUTOP_MAX_NOTICES];
	uint32_t name_count;
	struct gputop_output_name {
		uint64_t hash; /* 0: empty */
		uint32_t number;
	} names[2 * GPUTOP_MAX_NAMES];
};

/* `output` starts zeroed. Returns 0 or a negative errno. */
int gputop_output_open(struct gputop_output *output, uint32_t context_number);
void gputop_output_close(struct gputop_output *output);

/* Sends the channel to the viewer at `socket_path`. Returns as gputop_channel_offer() does. */
int gputop_output_offer(struct gputop_output *output, const char *socket_path);

/* Writes to the ring, or to the records that are held back. */
void gputop_output_write(struct gputop_output *output, const struct gputop_record *record);

/* The same, for the records that every frame has. */
static inline __attribute__((always_inline)) void
gputop_output_write_sized(struct gputop_output *output, const struct gputop_record *record,
			  size_t size)
{
	if (output->held || output->inherited)
		gputop_output_write(output, record);
	else
		gputop_ring_write_sized(&output->channel.ring, record, size);
}

/*
 * Holds records back until gputop_output_release() publishes them, or drops the frames among them.
 * That must come soon after gputop_output_is_full(). Without the memory for it, nothing is held
 * back.
 */
void gputop_output_hold(struct gputop_output *output);
bool gputop_output_is_full(const struct gputop_output *output);
void gputop_output_release(struct gputop_output *output, bool publish);

/* Appends at most `limit` bytes of text and a NUL to a record, whose size is not yet rounded. */
void gputop_record_append(union gputop_record_buffer *record, const char *text, size_t limit);
/* Pads such a record to its final size. */
const struct gputop_record *gputop_record_finish(union gputop_record_buffer *record);

/* These write to the catalog. */
void gputop_output_describe(struct gputop_output *output, const struct gputop_record *record);
void gputop_output_info(struct gputop_output *output, enum gputop_info key, const char *text);

/* Explains a gap in the data to the user. Repeats are dropped. */
void gputop_output_notice(struct gputop_output *output, enum gputop_topic topic, const char *format,
			  ...) GPUTOP_PRINTF(3, 4);

/* Returns the number of a name, which ends after `length` bytes or at a NUL. */
uint32_t gputop_output_name(struct gputop_output *output, const char *name, size_t length);
/* The same, but GPUTOP_NO_NAME if it is new. */
uint32_t gputop_output_find_name(struct gputop_output *output, const char *name, size_t length);
/* The same for the probe's own few names, for which room is kept. */
uint32_t gputop_output_fixed_name(struct gputop_output *output, const char *name, size_t length);
