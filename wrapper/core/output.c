#include "wrapper/core/output.h"

#include "protocol/screen.h"
#include "util/clock.h"
#include "util/hash.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TEXT_BYTES 1024U
#define MAX_HELD_BYTES (1U << 20)
/* Names that are left for the GL functions when passes have taken the rest. */
#define SPARE_NAMES 256U

static const struct gputop_channel_layout layout = {
	.kind = GPUTOP_CHANNEL_FRAMES,
	.catalog_bytes = GPUTOP_FRAME_CATALOG_BYTES + GPUTOP_OVERLAY_BYTES,
	.ring_bytes = 2U << 20,
	.block_bytes = GPUTOP_RECORD_BLOCK_BYTES,
};

int
gputop_output_open(struct gputop_output *output, uint32_t context_number)
{
	return gputop_channel_create(&output->channel, &layout, context_number);
}

void
gputop_output_close(struct gputop_output *output)
{
	gputop_output_release(output, false);
	if (output->inherited)
		gputop_channel_release(&output->channel);
	else
		gputop_channel_close(&output->channel);
}

static void
copy_description(const struct gputop_record *record, void *channel)
{
	gputop_channel_describe(channel, record);
}

static __attribute__((cold, noinline)) void
leave_parent(struct gputop_output *output)
{
	struct gputop_channel *parents = &output->channel;
	struct gputop_channel own;

	output->broken =
		output->broken || gputop_channel_create(&own, &layout, parents->header->id) < 0;
	if (output->broken)
		return;
	gputop_records_each(parents->catalog, parents->catalog_position, copy_description, &own);
	gputop_channel_release(parents);
	output->channel = own;
	output->inherited = false;
}

static bool
owns_channel(struct gputop_output *output)
{
	if (output->inherited)
		leave_parent(output);
	return !output->inherited;
}

int
gputop_output_offer(struct gputop_output *output, const char *socket_path)
{
	return owns_channel(output) ? gputop_channel_offer(&output->channel, socket_path) : -EBADF;
}

void
gputop_output_write(struct gputop_output *output, const struct gputop_record *record)
{
	if (!output->held) {
		if (owns_channel(output))
			gputop_ring_write(&output->channel.ring, record);
	} else if (record->size <= MAX_HELD_BYTES - output->held_bytes) {
		memcpy(output->held + output->held_bytes, record, record->size);
		output->held_bytes += record->size;
		if (record->type == GPUTOP_RECORD_FRAME && !output->inherited)
			output->channel.header->held_frames++;
	}
}

void
gputop_output_hold(struct gputop_output *output)
{
	output->held = malloc(MAX_HELD_BYTES);
	output->held_bytes = 0;
}

bool
gputop_output_is_full(const struct gputop_output *output)
{
	return output->held_bytes > MAX_HELD_BYTES / 2;
}

static void
write_held(const struct gputop_record *record, void *output)
{
	gputop_output_write(output, record);
}

static void
write_if_no_frame(const struct gputop_record *record, void *output)
{
	if (record->type == GPUTOP_RECORD_MESSAGE || record->type == GPUTOP_RECORD_MARK)
		gputop_output_write(output, record);
}

void
gputop_output_release(struct gputop_output *output, bool publish)
{
	unsigned char *held = output->held;

	output->held = NULL;
	if (!held)
		return;
	gputop_records_each(held, output->held_bytes, publish ? write_held : write_if_no_frame,
			    output);
	if (!output->inherited)
		output->channel.header->held_frames = 0;
	output->held_bytes = 0;
	free(held);
}

void
gputop_record_append(union gputop_record_buffer *record, const char *text, size_t limit)
{
	size_t size = record->header.size;
	size_t room = sizeof(*record) - size - 8;
	size_t length = strnlen(text, limit < room ? limit : room);

	memcpy(record->bytes + size, text, length);
	record->bytes[size + length] = '\0';
	record->header.size = (uint16_t)(size + length + 1);
}

const struct gputop_record *
gputop_record_finish(union gputop_record_buffer *record)
{
	while (record->header.size % 8)
		record->bytes[record->header.size++] = '\0';
	return &record->header;
}

void
gputop_output_describe(struct gputop_output *output, const struct gputop_record *record)
{
	if (owns_channel(output))
		gputop_channel_describe(&output->channel, record);
}

static void
describe_text(struct gputop_output *output, uint16_t type, uint32_t value, const char *text,
	      size_t limit)
{
	union gputop_record_buffer record;

	record.header = (struct gputop_record){ type, sizeof(record.text), value };
	gputop_record_append(&record, text, limit);
	gputop_output_describe(output, gputop_record_finish(&record));
}

void
gputop_output_info(struct gputop_output *output, enum gputop_info key, const char *text)
{
	if (text)
		describe_text(output, GPUTOP_RECORD_INFO, key, text, MAX_TEXT_BYTES);
}

/* Never 0. With 64 bits and a few thousand texts, the hash can stand for the text. */
static uint64_t
hash_text(const char *text, size_t limit)
{
	uint64_t hash = gputop_hash(GPUTOP_HASH_START, text, strnlen(text, limit));

	return hash ? hash : 1;
}

void
gputop_output_notice(struct gputop_output *output, enum gputop_topic topic, const char *format, ...)
{
	char text[MAX_TEXT_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	uint64_t hash = hash_text(text, sizeof(text));
	for (uint32_t i = 0; i < output->notice_count; i++)
		if (output->notice_hashes[i] == hash)
			return;
	if (output->notice_count == GPUTOP_MAX_NOTICES)
		return;
	output->notice_hashes[output->notice_count++] = hash;
	if (output->notice_count == GPUTOP_MAX_NOTICES)
		snprintf(text, sizeof(text),
			 "A context had over %u notices; later ones are left out.",
			 GPUTOP_MAX_NOTICES - 1);
	describe_text(output, GPUTOP_RECORD_NOTICE, topic, text, sizeof(text));
}

static struct gputop_output_name *
find_name(struct gputop_output *output, uint64_t hash)
{
	size_t slot = (size_t)(hash >> 32) % GPUTOP_COUNT(output->names);

	while (output->names[slot].hash && output->names[slot].hash != hash)
		slot = (slot + 1) % GPUTOP_COUNT(output->names);
	return &output->names[slot];
}

uint32_t
gputop_output_find_name(struct gputop_output *output, const char *name, size_t length)
{
	const struct gputop_output_name *entry =
		find_name(output, hash_text(name, length < GPUTOP_MAX_NAME_BYTES
							  ? length
							  : GPUTOP_MAX_NAME_BYTES - 1));

	return entry->hash ? entry->number : GPUTOP_NO_NAME;
}

uint32_t
gputop_output_fixed_name(struct gputop_output *output, const char *name, size_t length)
{
	uint64_t hash = hash_text(name, length);
	struct gputop_output_name *entry = find_name(output, hash);

	if (!entry->hash && output->name_count < GPUTOP_MAX_NAMES) {
		*entry = (struct gputop_output_name){ hash, output->name_count++ };
		describe_text(output, GPUTOP_RECORD_NAME, entry->number, name, length);
	}
	return entry->number;
}

uint32_t
gputop_output_name(struct gputop_output *output, const char *name, size_t length)
{
	static const char other[] = "(other)";

	if (length >= GPUTOP_MAX_NAME_BYTES)
		length = GPUTOP_MAX_NAME_BYTES - 1;
	if (output->name_count < GPUTOP_MAX_NAMES - SPARE_NAMES ||
	    find_name(output, hash_text(name, length))->hash)
		return gputop_output_fixed_name(output, name, length);

	if (!find_name(output, hash_text(other, sizeof(other)))->hash)
		gputop_output_notice(
			output, GPUTOP_TOPIC_PASSES,
			"The program has used over %u pass names; later ones appear as "
			"\"%s\". Leave frame numbers and the like out of group names.",
			GPUTOP_MAX_NAMES - SPARE_NAMES, other);
	return gputop_output_fixed_name(output, other, sizeof(other));
}
