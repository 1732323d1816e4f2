/*
 * A process's channel for its GPU objects, whatever the API.
 *
 * Objects of one kind, shape and label form a group. The catalog describes each group once. The
 * groups' figures are not sent as records: they stand on a board at the end of the catalog's
 * memory, which the probe keeps up to date and a viewer reads when it likes. So no figure can be
 * lost, and a viewer that comes late or a program that is killed misses nothing.
 *
 * Text ends with a NUL. It can hold any other byte.
 */
#pragma once

#include "protocol/cpu_records.h"

#include <stdatomic.h>

#define GPUTOP_MAX_OBJECTS (1U << 20) /* alive at once, in one process */
#define GPUTOP_MAX_OBJECT_GROUPS 4096U
#define GPUTOP_MAX_OBJECT_BYTES                                                                    \
	(INT64_C(1) << 40) /* of one; a larger one cannot have been made                           \
			    */
#define GPUTOP_OBJECT_LABEL_BYTES 64U
#define GPUTOP_OBJECT_TEXT_BYTES 128U          /* of a description, with its label */
#define GPUTOP_SHADER_SOURCE_BYTES (16U << 20) /* of all that one process keeps */
#define GPUTOP_SOURCE_PIECE_BYTES 8000U        /* only a stage's last piece is shorter */

/* Captures store these: add values only at the end. */
enum gputop_object_kind {
	GPUTOP_OBJECT_TEXTURE, /* or a Vulkan image */
	GPUTOP_OBJECT_BUFFER,
	GPUTOP_OBJECT_RENDERBUFFER,
	GPUTOP_OBJECT_FRAMEBUFFER,
	GPUTOP_OBJECT_PROGRAM,
	GPUTOP_OBJECT_VERTEX_ARRAY,
	GPUTOP_OBJECT_SYNC,
	GPUTOP_OBJECT_SHADER,
	GPUTOP_OBJECT_PIPELINE,
	GPUTOP_OBJECT_ALLOCATION, /* memory that other objects are placed in */
	GPUTOP_OBJECT_KIND_COUNT,
};

static inline const char *
gputop_object_noun(enum gputop_object_kind kind)
{
	static const char *const nouns[GPUTOP_OBJECT_KIND_COUNT] = {
		"texture",      "buffer",      "renderbuffer", "framebuffer", "program",
		"vertex array", "sync object", "shader",       "pipeline",    "allocation",
	};

	return kind < GPUTOP_OBJECT_KIND_COUNT ? nouns[kind] : "object";
}

enum gputop_object_record_type {
	/* In the catalog. */
	GPUTOP_OBJECT_RECORD_GROUP = 1,
	GPUTOP_OBJECT_RECORD_SOURCE,
	/* In the ring. */
	GPUTOP_OBJECT_RECORD_STACK,
	GPUTOP_OBJECT_RECORD_FATE,
	GPUTOP_OBJECT_RECORD_CENSUS,
};

struct gputop_object_group_record {
	struct gputop_record header; /* value: its number, from 0 up */
	uint32_t kind;
	uint32_t is_placed; /* its bytes lie in allocations, which the totals already count */
	char text[];        /* shape ("512x512 RGBA8"), label, heap: the last two can be empty */
};

/* A piece of a shader's source. A stage's pieces come in order. */
struct gputop_object_source_record {
	struct gputop_record header; /* value: the piece's number in its stage, from 0 up */
	uint64_t hash;               /* of the program or pipeline */
	uint64_t part;               /* unless 0, the text is instead all that this hash has */
	char text[];                 /* the stage ("fragment"), then the piece */
};

/* Where an object was made. Only groups that keep growing or keep freeing send a few. */
struct gputop_object_stack_record {
	struct gputop_record header; /* value: a number for the object, never 0 */
	uint32_t group;
	uint32_t reserved;
	uint64_t registers[GPUTOP_CPU_REGISTERS];
	uint64_t stack[]; /* from the stack pointer up */
};

/* What became of such an object: it is in another group now, or it was freed. */
struct gputop_object_fate_record {
	struct gputop_record header; /* value: the object's number */
	uint32_t group;
	uint32_t is_freed;
	uint64_t frames; /* the board's */
};

struct gputop_group_figures {
	uint32_t group;
	uint32_t count;
	uint32_t freed;          /* ever; this and the next wrap around */
	uint32_t freeing_frames; /* the frames in which one was freed */
	int64_t bytes;
};

/*
 * All groups' figures at the end of a frame, each time that the frames have grown by an eighth and
 * while the groups fit one record. A run can be over before a viewer has looked at the board twice.
 */
struct gputop_object_census_record {
	struct gputop_record header; /* value: the number of groups */
	int64_t time_ns;
	int64_t frames;
	int64_t peak_bytes;
	struct gputop_group_figures figures[];
};

/* The same figures, on the board. */
struct gputop_object_figures {
	_Alignas(8) _Atomic int64_t bytes;
	_Atomic uint32_t count;
	_Atomic uint32_t freed;
	_Atomic uint32_t freeing_frames;
	uint32_t reserved;
};

/*
 * The first change in a frame copies `now` to `before`, then sets `changed_after` to the board's
 * `frames`. So the figures at the end of the last frame are `before` if those two are equal, and
 * otherwise `now`. They hold neither a frame's temporary objects nor the clearing up at exit.
 */
struct gputop_object_tally {
	struct gputop_object_figures now, before;
	_Alignas(8) _Atomic uint64_t changed_after;
};

struct gputop_object_board {
	/* The frames that have ended, as of the last change or about a second ago. */
	_Alignas(8) _Atomic uint64_t frames;
	_Atomic int64_t changed_ns; /* 0: nothing has changed since `frames` did */
	_Atomic int64_t peak_bytes;
	_Atomic uint64_t untracked; /* objects made past GPUTOP_MAX_OBJECTS */
	struct gputop_object_tally tallies[GPUTOP_MAX_OBJECT_GROUPS];
};

/* The board begins this far before the end of the catalog's memory. */
#define GPUTOP_OBJECT_BOARD_BYTES (256U << 10)

_Static_assert(sizeof(struct gputop_object_group_record) == 16, "wire size");
_Static_assert(sizeof(struct gputop_object_source_record) == 24, "wire size");
_Static_assert(sizeof(struct gputop_object_fate_record) == 24, "wire size");
_Static_assert(sizeof(struct gputop_group_figures) == 24, "wire size");
_Static_assert(sizeof(struct gputop_object_census_record) == 32, "wire size");
_Static_assert(sizeof(struct gputop_object_tally) == 56, "wire size");
_Static_assert(sizeof(struct gputop_object_board) <= GPUTOP_OBJECT_BOARD_BYTES, "its room");
