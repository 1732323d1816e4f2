#include "protocol/channel_map.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(sizeof(struct gputop_channel_header) == 192, "wire size");

size_t
gputop_channel_size(const struct gputop_channel_layout *layout)
{
	return (size_t)GPUTOP_CHANNEL_HEADER_BYTES + layout->catalog_bytes + layout->ring_bytes;
}

int
gputop_channel_map(struct gputop_channel *channel, int fd,
		   const struct gputop_channel_layout *layout)
{
	struct stat file;

	if (fstat(fd, &file) < 0)
		return -errno;
	if (file.st_size != (off_t)gputop_channel_size(layout))
		return -EPROTO;

	unsigned char *memory =
		mmap(NULL, gputop_channel_size(layout), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return -errno;

	*channel = (struct gputop_channel){
		.header = (void *)memory,
		.catalog = memory + GPUTOP_CHANNEL_HEADER_BYTES,
		.layout = *layout,
		.fd = -1,
		.device = file.st_dev,
		.inode = file.st_ino,
	};
	channel->ring = (struct gputop_ring){
		.head = &channel->header->head,
		.words = (void *)(channel->catalog + layout->catalog_bytes),
		.size_bytes = layout->ring_bytes,
		.block_bytes = layout->block_bytes,
	};
	return 0;
}

bool
gputop_channel_has_descriptor(const struct gputop_channel *channel)
{
	struct stat file;

	return channel->fd >= 0 && fstat(channel->fd, &file) == 0 &&
	       file.st_ino == channel->inode && file.st_dev == channel->device;
}

void
gputop_channel_release(struct gputop_channel *channel)
{
	if (!channel->header)
		return;
	if (gputop_channel_has_descriptor(channel))
		close(channel->fd);
	munmap(channel->header, gputop_channel_size(&channel->layout));
	*channel = (struct gputop_channel){ .fd = -1 };
}
