/*
 * The ledger of a process's live GPU objects, for any API. It keeps the board of
 * protocol/object_records.h, in a channel that it opens for the first object or check-in.
 */
#pragma once

#include "protocol/object_records.h"

#include <stdbool.h>
#include <stddef.h>

enum gputop_shape_form {
	GPUTOP_SHAPE_PLAIN, /* a buffer or an allocation, or whatever has no storage */
	GPUTOP_SHAPE_FLAT,
	GPUTOP_SHAPE_ARRAY, /* `depth` counts layers */
	GPUTOP_SHAPE_CUBE,  /* `depth` counts faces */
	GPUTOP_SHAPE_VOLUME,
};

/* What groups objects, and describes them. Plain ones are grouped by the magnitude of their size.
 */
struct gputop_shape {
	/* These two texts are optional. They must last, as the pointers are kept and compared. */
	const char *format; /* "RGBA8" */
	const char *heap;   /* "heap 0 (device-local)" */
	uint32_t width, height, depth;
	uint8_t form;
	uint8_t samples;
	bool has_mipmaps;
	bool is_placed; /* in an allocation, which is what the totals count */
};

/* Handles are unique within an owner (a share group, a context or a device) and a kind. */
struct gputop_object_key {
	uint64_t handle;
	uint32_t owner; /* from gputop_ledger_new_owner() */
	enum gputop_object_kind kind;
};

/* Its memory is never unmapped, but it is reused once the object is removed. */
struct gputop_object {
	uint64_t handle;
	int64_t bytes;
	uint32_t owner; /* 0 once removed */
	uint32_t next;
	uint16_t group;
	uint16_t label;
	uint16_t stack; /* its number in the stack record that was sent, or 0 */
	uint8_t kind;
	union { /* the API's own; zeroed at first */
		void *data;
		uint16_t words[8];
	};
};

/* Never 0. It needs no lock. */
uint32_t gputop_ledger_new_owner(void);

/*
 * Everything below goes between these two, which take a lock and keep errno. `new_frames` is how
 * many frames the caller's context or device has ended since it last said so. Besides around
 * changes, call them about once a second, with gputop_ledger_check_in().
 */
void gputop_ledger_lock(uint64_t new_frames);
void gputop_ledger_unlock(void);
/* For what can be left undone. A signal handler that calls exit() may have interrupted the holder.
 */
bool gputop_ledger_try_lock(uint64_t new_frames);

/* Looks for a viewer, if none reads the channel. */
void gputop_ledger_check_in(void);

/* Returns NULL if there is none. */
struct gputop_object *gputop_ledger_find(struct gputop_object_key key);

/* Finds, or adds with no storage. Returns NULL past GPUTOP_MAX_OBJECTS, which the viewer reports.
 */
struct gputop_object *gputop_ledger_add(struct gputop_object_key key);

/* Gives an object its storage, in place of any that it had. */
void gputop_ledger_place(struct gputop_object *object, const struct gputop_shape *shape,
			 int64_t bytes);

/* The label ends after `length` bytes or at a NUL. NULL removes it. */
void gputop_ledger_set_label(struct gputop_object *object, const char *label, size_t length);
/* Returns "" if it has none. */
const char *gputop_ledger_label(const struct gputop_object *object);

void gputop_ledger_remove(struct gputop_object *object);
/* Removes all that an owner has. `release` is optional, and is called first for each. */
void gputop_ledger_remove_owner(uint32_t owner, void (*release)(struct gputop_object *object));

/* Sends one stage's source. Returns false when GPUTOP_SHADER_SOURCE_BYTES have been sent. */
bool gputop_ledger_send_source(uint64_t hash, const char *stage, const char *text);
/* Says that the source of `hash` includes all that was sent for `part`. */
void gputop_ledger_share_source(uint64_t hash, uint64_t part);

/* Writes "4096x2048 RGBA8 'terrain'" or "64 MiB buffer". It needs no lock. */
void gputop_shape_describe(char text[GPUTOP_OBJECT_TEXT_BYTES], enum gputop_object_kind kind,
			   const struct gputop_shape *shape, int64_t bytes, const char *label);
