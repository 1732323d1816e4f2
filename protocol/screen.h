/* The parts of a frames channel that are about the screen: windows, feedback and the overlay. */
#pragma once

#include "protocol/channel.h"
#include "util/clock.h"

/* These follow the types of frame_records.h. */
enum gputop_screen_record_type {
	GPUTOP_RECORD_WINDOW = 64, /* in the catalog */
	GPUTOP_RECORD_SHOWN,
	GPUTOP_RECORD_SWAPCHAIN,
};

enum gputop_window_kind {
	GPUTOP_WINDOW_X11,     /* the viewer asks the X server about it */
	GPUTOP_WINDOW_WAYLAND, /* the probe asks the compositor, and writes SHOWN records */
};

struct gputop_window_record {
	struct gputop_record header; /* value: a gputop_window_kind */
	uint64_t drawable;
	uint32_t x11_window;
	char x11_display[28];
};

/* The drawable's frames after this record go to a new swapchain. */
struct gputop_swapchain_record {
	struct gputop_record header;
	uint64_t drawable;
};

struct gputop_shown_record {
	struct gputop_record header; /* value: the refresh period in nanoseconds, or 0 */
	uint64_t drawable;
	int64_t asked_ns; /* after the swap before the frame's, and before its own */
	int64_t shown_ns; /* or GPUTOP_UNKNOWN if it was discarded */
};

#define GPUTOP_OVERLAY_MAX_WIDTH 1120U
#define GPUTOP_OVERLAY_MAX_HEIGHT 440U
/* Of a catalog, records take this much, and the overlay has what follows. */
#define GPUTOP_FRAME_CATALOG_BYTES (4U << 20)
#define GPUTOP_OVERLAY_BYTES (2U << 20)
/* A viewer that has not drawn for this long is gone. */
#define GPUTOP_OVERLAY_LIFE_NS (1500 * GPUTOP_NS_PER_MS)

/* Set by --overlay, as a Vulkan swapchain has to allow for it from the start. */
#define GPUTOP_ENV_OVERLAY "GPUTOP_OVERLAY"

#define GPUTOP_OVERLAY_RIGHT 1U
#define GPUTOP_OVERLAY_BOTTOM 2U

/* The viewer draws it, and the probe only copies it to the window. */
struct gputop_overlay {
	_Alignas(8) _Atomic int64_t drawn_ns; /* 0: hidden */
	_Atomic uint32_t version;             /* odd while it is being drawn */
	_Atomic uint32_t corner;              /* GPUTOP_OVERLAY_* bits */
	_Atomic uint32_t width, height;
	/* Opaque RGBA in sRGB, top row first. The width is even. */
	uint8_t pixels[GPUTOP_OVERLAY_MAX_WIDTH * GPUTOP_OVERLAY_MAX_HEIGHT * 4];
};

_Static_assert(sizeof(struct gputop_overlay) <= GPUTOP_OVERLAY_BYTES, "room for it");
_Static_assert(sizeof(struct gputop_window_record) == 48, "wire size");
_Static_assert(sizeof(struct gputop_shown_record) == 32, "wire size");

/* Returns NULL if the channel has none. */
static inline struct gputop_overlay *
gputop_channel_overlay(const struct gputop_channel *channel)
{
	if (channel->layout.kind != GPUTOP_CHANNEL_FRAMES ||
	    channel->layout.catalog_bytes != GPUTOP_FRAME_CATALOG_BYTES + GPUTOP_OVERLAY_BYTES)
		return NULL;
	return (void *)(channel->catalog + GPUTOP_FRAME_CATALOG_BYTES);
}
