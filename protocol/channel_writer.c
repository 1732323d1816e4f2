#include "protocol/channel_map.h"
#include "protocol/screen.h"
#include "protocol/socket.h"
#include "util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static int
create_sealed_memory(size_t size)
{
	struct rlimit limit;

	/* Growing a memfd past the file size limit would kill the program with SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
		return -EFBIG;

	int fd = memfd_create(GPUTOP_CHANNEL_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd >= 0 && fd <= STDERR_FILENO) {
		/* The program runs with a standard stream closed, and may still print to it. */
		int stream = fd;

		fd = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		close(stream);
	}
	if (fd < 0)
		return -errno;

	if (ftruncate(fd, (off_t)size) < 0 ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0) {
		int error = -errno;

		close(fd);
		return error;
	}
	return fd;
}

int
gputop_channel_create(struct gputop_channel *channel, const struct gputop_channel_layout *layout,
		      uint32_t id)
{
	int fd = create_sealed_memory(gputop_channel_size(layout));

	if (fd < 0)
		return fd;

	int error = gputop_channel_map(channel, fd, layout);
	if (error < 0) {
		close(fd);
		return error;
	}
	channel->fd = fd;

	struct gputop_channel_header *header = channel->header;
	header->version = GPUTOP_CHANNEL_VERSION;
	header->id = id;
	header->layout = *layout;
	header->created_ns = gputop_now_ns();
	header->counter_set = GPUTOP_CONTROL_UNSET;
	header->experiments = GPUTOP_CONTROL_UNSET;
	header->magic = GPUTOP_CHANNEL_MAGIC;
	return 0;
}

static void
append_to_catalog(struct gputop_channel *channel, const void *records, uint32_t size)
{
	memcpy(channel->catalog + channel->catalog_position, records, size);
	channel->catalog_position += size;
	atomic_store_explicit(&channel->header->catalog_used_bytes, channel->catalog_position,
			      memory_order_release);
}

int
gputop_channel_describe(struct gputop_channel *channel, const struct gputop_record *record)
{
	uint32_t room = channel->layout.catalog_bytes;

	/* The rest is the overlay's. */
	if (channel->layout.kind == GPUTOP_CHANNEL_FRAMES && room > GPUTOP_FRAME_CATALOG_BYTES)
		room = GPUTOP_FRAME_CATALOG_BYTES;
	if (record->size > room - channel->catalog_position)
		return -ENOSPC;
	append_to_catalog(channel, record, record->size);
	return 0;
}

bool
gputop_channel_is_watched(struct gputop_channel *channel)
{
	uint32_t before = channel->heartbeat_seen;

	channel->heartbeat_seen =
		atomic_load_explicit(&channel->header->heartbeat, memory_order_relaxed);
	return channel->heartbeat_seen != before;
}

static int
move_to_new_memory(struct gputop_channel *channel)
{
	struct gputop_channel moved;
	int error = gputop_channel_create(&moved, &channel->layout, channel->header->id);

	if (error < 0)
		return error;
	moved.header->created_ns = channel->header->created_ns;
	append_to_catalog(&moved, channel->catalog, channel->catalog_position);
	gputop_channel_close(channel);
	*channel = moved;
	return 0;
}

int
gputop_channel_offer(struct gputop_channel *channel, const char *socket_path)
{
	if (!gputop_channel_has_descriptor(channel)) {
		int error = move_to_new_memory(channel);

		if (error < 0)
			return error;
	}

	char default_path[GPUTOP_SOCKET_PATH_BYTES];
	int result = gputop_socket_send(socket_path, channel->fd);

	/* A launcher that was killed left its socket behind; a bare viewer can take over. */
	if (result == -ECONNREFUSED && strstr(socket_path, GPUTOP_PRIVATE_FOLDER) &&
	    gputop_socket_default_path(default_path) == 0)
		result = gputop_socket_send(default_path, channel->fd);
	return result;
}

void
gputop_channel_close(struct gputop_channel *channel)
{
	if (channel->header)
		atomic_store_explicit(&channel->header->closed, 1, memory_order_release);
	gputop_channel_release(channel);
}
