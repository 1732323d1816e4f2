/* One thread's channel to gputop, as the timer and the ITT collector both have it. */
#pragma once

#include "protocol/channel.h"
#include "protocol/cpu_records.h"

#define GPUTOP_CPU_EXPORT __attribute__((visibility("default")))

struct gputop_link {
	struct gputop_channel channel;
	int64_t next_offer_ns; /* INT64_MAX once a viewer has the channel */
};

/* Reads the environment. Returns false if this program is not to be profiled. */
bool gputop_link_setup(void);

/* The rest is safe in a signal handler, leaves errno alone and is no cancellation point. */

/* Makes the calling thread's channel. */
bool gputop_link_open(struct gputop_link *link, uint32_t catalog_bytes, uint32_t ring_bytes,
		      uint32_t block_bytes);

void gputop_link_offer(struct gputop_link *link, int64_t now_ns);

/* Appends a record to the ring, and looks for a viewer once a second until one is found. */
static inline void
gputop_link_write(struct gputop_link *link, const struct gputop_record *record, int64_t now_ns)
{
	gputop_ring_write(&link->channel.ring, record);
	if (now_ns >= link->next_offer_ns)
		gputop_link_offer(link, now_ns);
}

/* With `inherited`, in a forked child, the channel stays open for the parent. */
void gputop_link_close(struct gputop_link *link, bool inherited);

/* Makes a text record of one text, or of two, in `record`, which has room for them. */
void gputop_text_record_fill(struct gputop_cpu_text_record *record, uint16_t type, uint32_t value,
			     const char *text, const char *second, size_t max_bytes);
