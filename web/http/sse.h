/*
 * Server-sent events. Each event replaces the one before, and a client gets the latest whenever it
 * can take more. So nothing piles up for a client that has stalled.
 */
#pragma once

#include <microhttpd.h>
#include <stdbool.h>
#include <stdint.h>

/* A zeroed struct has no clients. */
struct gputop_sse {
	struct gputop_subscriber *subscribers;
	size_t page_count; /* of the subscribers, those that are our page */
	char *latest;
	uint64_t serial;
	bool ended; /* set it before the last event: each stream closes after that */
};

/* Returns the endless response for a new client. */
struct MHD_Response *gputop_sse_subscribe(struct gputop_sse *events,
					  struct MHD_Connection *connection, bool is_page);

/* `data` is one line. */
void gputop_sse_publish(struct gputop_sse *events, const char *name, const char *data);

/* After the daemon has stopped. */
void gputop_sse_free(struct gputop_sse *events);
