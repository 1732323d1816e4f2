#include "web/http/sse.h"

#include "util/memory.h"
#include "web/http/response.h"

#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES 16384U

struct gputop_subscriber {
	struct gputop_subscriber *next;
	struct gputop_sse *events;
	struct MHD_Connection *connection;
	bool is_page;
	bool suspended;
	uint64_t serial; /* of `text` */
	char *text;
	size_t size, sent;
};

static ssize_t
read_events(void *data, uint64_t position, char *buffer, size_t room)
{
	struct gputop_subscriber *subscriber = data;
	const struct gputop_sse *events = subscriber->events;
	size_t size;

	(void)position;
	if (subscriber->sent == subscriber->size) {
		if (subscriber->serial == events->serial) {
			if (events->ended)
				return MHD_CONTENT_READER_END_OF_STREAM;
			subscriber->suspended = true;
			MHD_suspend_connection(subscriber->connection);
			return 0;
		}
		free(subscriber->text);
		subscriber->text = gputop_strdup(events->latest);
		subscriber->size = strlen(subscriber->text);
		subscriber->sent = 0;
		subscriber->serial = events->serial;
	}
	size = subscriber->size - subscriber->sent;
	size = size < room ? size : room;
	memcpy(buffer, subscriber->text + subscriber->sent, size);
	subscriber->sent += size;
	return (ssize_t)size;
}

static void
unsubscribe(void *data)
{
	struct gputop_subscriber *subscriber = data;
	struct gputop_subscriber **link = &subscriber->events->subscribers;

	while (*link != subscriber)
		link = &(*link)->next;
	*link = subscriber->next;
	subscriber->events->page_count -= subscriber->is_page;
	free(subscriber->text);
	free(subscriber);
}

struct MHD_Response *
gputop_sse_subscribe(struct gputop_sse *events, struct MHD_Connection *connection, bool is_page)
{
	struct gputop_subscriber *subscriber = gputop_alloc(1, sizeof(*subscriber));

	subscriber->next = events->subscribers;
	subscriber->events = events;
	subscriber->connection = connection;
	subscriber->is_page = is_page;
	events->page_count += is_page;
	events->subscribers = subscriber;
	return gputop_response_typed(MHD_create_response_from_callback(MHD_SIZE_UNKNOWN,
								       BLOCK_BYTES, read_events,
								       subscriber, unsubscribe),
				     "text/event-stream");
}

void
gputop_sse_publish(struct gputop_sse *events, const char *name, const char *data)
{
	free(events->latest);
	events->latest = gputop_format("event: %s\ndata: %s\n\n", name, data);
	events->serial++;
	for (struct gputop_subscriber *each = events->subscribers; each; each = each->next) {
		if (each->suspended)
			MHD_resume_connection(each->connection);
		each->suspended = false;
	}
}

void
gputop_sse_free(struct gputop_sse *events)
{
	free(events->latest);
}
