/* Writes a frame's calls, passes or the like, in as many records as they need. */
#pragma once

#include "wrapper/core/output.h"

#include <string.h>

struct gputop_list {
	struct gputop_output *output;
	struct {
		struct gputop_record header;
		uint64_t frame;
		unsigned char entries[GPUTOP_RECORD_BLOCK_BYTES - 16];
	} record;
};

/* A `frame` of 0 drops the entries. */
static inline void
gputop_list_begin(struct gputop_list *list, struct gputop_output *output, uint16_t type,
		  uint64_t frame)
{
	list->output = output;
	list->record.header = (struct gputop_record){ type, 0, 0 };
	list->record.frame = frame;
}

/* Writes the entries so far, if there are any. Until then `size` counts only their bytes. */
static inline void
gputop_list_end(struct gputop_list *list)
{
	struct gputop_record *header = &list->record.header;

	header->size += sizeof(list->record) - sizeof(list->record.entries);
	if (header->value > 0 && list->record.frame)
		gputop_output_write(list->output, header);
	header->size = 0;
	header->value = 0;
}

/* `size` is a multiple of 8. */
static inline void
gputop_list_add(struct gputop_list *list, const void *entry, size_t size)
{
	struct gputop_record *header = &list->record.header;

	if (header->size + size > sizeof(list->record.entries))
		gputop_list_end(list);
	memcpy(list->record.entries + header->size, entry, size);
	header->size += (uint16_t)size;
	header->value++;
}
