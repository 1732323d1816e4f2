/*
 * A channel is one sealed memfd from a program to its viewers: a header, a catalog and a ring.
 * The catalog holds the records that are never overwritten (descriptions and names), so the
 * descriptor alone tells a viewer everything, however late it comes.
 */
#pragma once

#include "protocol/ring.h"

#include <stdbool.h>
#include <sys/types.h>

#define GPUTOP_CHANNEL_MAGIC UINT64_C(0x0a706f7475706700)
#define GPUTOP_CHANNEL_VERSION 1
#define GPUTOP_CHANNEL_HEADER_BYTES 4096U
/* The largest catalog and the largest ring that a viewer maps. */
#define GPUTOP_CHANNEL_MAX_PART_BYTES (64U << 20)
/* The memfd's name, by which `gputop attach` finds it in /proc. */
#define GPUTOP_CHANNEL_NAME "gputop-channel"

enum gputop_channel_kind {
	GPUTOP_CHANNEL_FRAMES = 1, /* one GL context: frame_records.h */
	GPUTOP_CHANNEL_CPU,        /* ITT tasks and timer samples: cpu_records.h */
	GPUTOP_CHANNEL_OBJECTS,    /* a process's textures, buffers and the like */
};

struct gputop_channel_layout {
	uint32_t kind;
	uint32_t catalog_bytes; /* a multiple of 4096; pages cost nothing until written */
	uint32_t ring_bytes;
	uint32_t block_bytes;
};

/* In a control: no viewer has set it, so the program's environment decides. */
#define GPUTOP_CONTROL_UNSET (-2)
#define GPUTOP_NO_COUNTER_SET (-1)

struct gputop_channel_header {
	uint64_t magic;
	uint32_t version;
	uint32_t id; /* the writer's name for it: a context's number in its process, or a thread */
	struct gputop_channel_layout layout;
	int64_t created_ns;

	/* Written by the program. */
	_Alignas(64) _Atomic uint64_t head;
	_Atomic uint32_t catalog_used_bytes;
	_Atomic uint32_t closed;
	_Atomic uint32_t held_frames; /* in the program's own memory, and lost if it is killed */

	/* Written by viewers. The probe applies the controls at a frame boundary. */
	_Alignas(64) _Atomic uint32_t heartbeat;
	_Atomic int32_t counter_set;    /* a set's number, or one of the two constants above */
	_Atomic int32_t experiments;    /* GPUTOP_EXPERIMENT_* bits, or GPUTOP_CONTROL_UNSET */
	_Atomic uint32_t draw_requests; /* each change asks for the time of every draw in a frame */
	_Alignas(8) _Atomic int64_t heartbeat_ns;
	_Alignas(8) _Atomic int64_t deadline_ns; /* when the viewer's run will end, or 0 */
	uint8_t has_beaten; /* the program clears it, and reads it around calls: see stopwatch.h */
};

/* One side's view of a channel. All but `header`, `catalog` and the ring's memory is private. */
struct gputop_channel {
	struct gputop_channel_header *header;
	unsigned char *catalog;
	struct gputop_ring ring;
	struct gputop_channel_layout layout;
	uint32_t catalog_position;
	uint32_t heartbeat_seen;
	int fd; /* -1 in a viewer */
	dev_t device;
	ino_t inode;
};

/* The program's side (channel_writer.c). One thread at a time uses a channel. */

/* Returns 0 or a negative errno. */
int gputop_channel_create(struct gputop_channel *channel,
			  const struct gputop_channel_layout *layout, uint32_t id);

/* Appends a record to the catalog. Returns 0, or -ENOSPC when that is full. */
int gputop_channel_describe(struct gputop_channel *channel, const struct gputop_record *record);

/* Has a viewer read the channel since the last call? Viewers do so several times a second. */
bool gputop_channel_is_watched(struct gputop_channel *channel);

/*
 * Sends the channel to the viewer at `socket_path`, without blocking, and keeps no socket open.
 * If the program has closed our descriptor, the channel first moves to a new memfd. Returns 0 or
 * a negative errno: -ENOENT and -ECONNREFUSED mean that nobody listens.
 */
int gputop_channel_offer(struct gputop_channel *channel, const char *socket_path);

/* Tells viewers that nothing more will come, then releases the channel. */
void gputop_channel_close(struct gputop_channel *channel);

/* Releases the channel and leaves its memory as it is: for a viewer, and a forked child. */
void gputop_channel_release(struct gputop_channel *channel);

/* The viewer's side (channel_reader.c). It trusts nothing in the shared memory. */

/*
 * Maps the channel behind `fd`, which stays the caller's. Returns 0, -EPROTONOSUPPORT for another
 * version of gputop, -EPROTO for anything else that is no channel, or another negative errno.
 */
int gputop_channel_open(struct gputop_channel *channel, int fd);

/*
 * Hands the new catalog records to `handler`, then the new ring records, and beats the heartbeat.
 * Returns as gputop_ring_read() does.
 */
int64_t gputop_channel_drain(struct gputop_channel *channel, gputop_record_handler *handler,
			     void *data);
