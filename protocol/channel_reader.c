#include "protocol/channel_map.h"
#include "util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool
is_power_of_two(uint32_t value)
{
	return value && !(value & (value - 1));
}

static bool
is_sound(const struct gputop_channel_layout *layout)
{
	return layout->catalog_bytes % 4096 == 0 &&
	       layout->catalog_bytes <= GPUTOP_CHANNEL_MAX_PART_BYTES &&
	       is_power_of_two(layout->ring_bytes) &&
	       layout->ring_bytes <= GPUTOP_CHANNEL_MAX_PART_BYTES &&
	       is_power_of_two(layout->block_bytes) && layout->block_bytes >= 64 &&
	       layout->block_bytes <= GPUTOP_RING_MAX_BLOCK_BYTES &&
	       layout->ring_bytes >= 4 * layout->block_bytes;
}

int
gputop_channel_open(struct gputop_channel *channel, int fd)
{
	struct gputop_channel_header header;
	int seals = fcntl(fd, F_GET_SEALS);

	/* A file that could shrink under the mapping would kill the viewer with SIGBUS. */
	if (seals < 0 || !(seals & F_SEAL_SHRINK))
		return -EPROTO;
	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    header.magic != GPUTOP_CHANNEL_MAGIC)
		return -EPROTO;
	if (header.version != GPUTOP_CHANNEL_VERSION)
		return -EPROTONOSUPPORT;
	if (!is_sound(&header.layout))
		return -EPROTO;
	return gputop_channel_map(channel, fd, &header.layout);
}

static int
read_catalog(struct gputop_channel *channel, gputop_record_handler *handler, void *data)
{
	uint32_t used =
		atomic_load_explicit(&channel->header->catalog_used_bytes, memory_order_acquire);

	if (used == channel->catalog_position)
		return 0;
	if (used < channel->catalog_position || used > channel->layout.catalog_bytes)
		return -EPROTO;

	size_t size = used - channel->catalog_position;
	void *copy = malloc(size);
	if (!copy)
		return -ENOMEM;
	memcpy(copy, channel->catalog + channel->catalog_position, size);
	channel->catalog_position = used;

	int error = gputop_records_each(copy, size, handler, data);
	free(copy);
	return error;
}

int64_t
gputop_channel_drain(struct gputop_channel *channel, gputop_record_handler *handler, void *data)
{
	/* The head comes first: then the catalog has every name that those records use. */
	uint64_t head = gputop_ring_head(&channel->ring);
	int error = read_catalog(channel, handler, data);

	atomic_store_explicit(&channel->header->heartbeat_ns, gputop_now_ns(),
			      memory_order_relaxed);
	atomic_fetch_add_explicit(&channel->header->heartbeat, 1, memory_order_release);
	__atomic_store_n(&channel->header->has_beaten, true, __ATOMIC_RELEASE);
	return error < 0 ? error : gputop_ring_read(&channel->ring, head, handler, data);
}
