/* The ledger's groups and their figures (objects_groups.c), and its channel (objects_channel.c). */
#pragma once

#include "wrapper/core/objects.h"

/* These need the ledger's lock. */

void gputop_tallies_end_frames(uint64_t count);
void gputop_tallies_note_untracked(void);

/* Returns the number of the group for such an object, which it adds if need be. */
uint16_t gputop_tallies_find(enum gputop_object_kind kind, const struct gputop_shape *shape,
			     int64_t bytes, const char *label);
const struct gputop_shape *gputop_tallies_shape(uint16_t group);

/* Each keeps the figures, and the object's `group`, `bytes` and `stack`. */
void gputop_tallies_add(struct gputop_object *object, uint16_t group);
void gputop_tallies_move(struct gputop_object *object, uint16_t group, int64_t bytes);
void gputop_tallies_remove(struct gputop_object *object);

/* Returns NULL until the channel is open. */
struct gputop_object_board *gputop_objects_board(void);
/* Is true once each time that the channel has come into new memory. */
bool gputop_objects_take_blank_board(void);
void gputop_objects_check_in(void);

void gputop_objects_describe_group(uint16_t group, enum gputop_object_kind kind, bool is_placed,
				   const char *const texts[3]);

/* Returns a record to fill in and send, or NULL if so many groups do not fit. */
struct gputop_object_census_record *gputop_objects_begin_census(uint16_t groups);
void gputop_objects_send_census(void);

/* Returns the number that the record gives the object, or 0 if none was sent. */
uint16_t gputop_objects_send_stack(uint16_t group, int64_t now_ns);
void gputop_objects_send_fate(uint16_t number, uint16_t group, bool is_freed, uint64_t frames);

/* In a forked child, which moves to a channel of its own if it changes anything. */
void gputop_objects_forked(void);

/* The words for a group of that shape, or for any shape whose size is over half `limit_bytes`. */
void gputop_shape_words(char text[GPUTOP_OBJECT_TEXT_BYTES], enum gputop_object_kind kind,
			const struct gputop_shape *shape, int64_t limit_bytes);
