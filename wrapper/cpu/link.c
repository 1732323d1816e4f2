#include "wrapper/cpu/link.h"

#include "protocol/socket.h"
#include "protocol/variables.h"
#include "util/clock.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static char socket_path[GPUTOP_SOCKET_PATH_BYTES];

/* What our system calls would otherwise disturb. */
struct caller {
	int error;
	int cancel_state;
};

static struct caller
enter(void)
{
	struct caller caller = { errno };

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
	return caller;
}

static void
leave(struct caller caller)
{
	pthread_setcancelstate(caller.cancel_state, NULL);
	errno = caller.error;
}

bool
gputop_link_setup(void)
{
	const char *mode = secure_getenv(GPUTOP_ENV_MODE);

	return mode && *mode && gputop_socket_path(socket_path) == 0;
}

bool
gputop_link_open(struct gputop_link *link, uint32_t catalog_bytes, uint32_t ring_bytes,
		 uint32_t block_bytes)
{
	struct gputop_channel_layout layout = { GPUTOP_CHANNEL_CPU, catalog_bytes, ring_bytes,
						block_bytes };
	struct caller caller = enter();
	int error = gputop_channel_create(&link->channel, &layout, (uint32_t)syscall(SYS_gettid));

	link->next_offer_ns = 0;
	leave(caller);
	return error == 0;
}

void
gputop_link_offer(struct gputop_link *link, int64_t now_ns)
{
	struct caller caller = enter();

	link->next_offer_ns = now_ns + GPUTOP_NS_PER_S;
	if (gputop_channel_offer(&link->channel, socket_path) == 0) {
		/* A descriptor for each thread would eat into the program's limit. */
		close(link->channel.fd);
		link->channel.fd = -1;
		link->next_offer_ns = INT64_MAX;
	}
	leave(caller);
}

void
gputop_link_close(struct gputop_link *link, bool inherited)
{
	struct caller caller = enter();

	if (inherited)
		gputop_channel_release(&link->channel);
	else
		gputop_channel_close(&link->channel);
	leave(caller);
}

static char *
put_text(char *end, const char *text, size_t max_bytes)
{
	end = mempcpy(end, text, strnlen(text, max_bytes - 1));
	*end = '\0';
	return end + 1;
}

void
gputop_text_record_fill(struct gputop_cpu_text_record *record, uint16_t type, uint32_t value,
			const char *text, const char *second, size_t max_bytes)
{
	char *end = put_text(record->text, text, max_bytes);

	if (second)
		end = put_text(end, second, max_bytes);

	size_t size = (size_t)(end - (char *)record);
	record->header = (struct gputop_record){ type, GPUTOP_RECORD_SIZE(size), value };
	memset(end, 0, record->header.size - size);
}
