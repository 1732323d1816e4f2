#include "util/clock.h"
#include "util/hash.h"
#include "wrapper/core/objects_board.h"

#include <string.h>

/* As the table fills, new groups first leave out the label, then the shape, and last the size. */
#define GROUPS_WITH_LABELS (GPUTOP_MAX_OBJECT_GROUPS / 2)
#define GROUPS_WITH_SHAPES (GPUTOP_MAX_OBJECT_GROUPS - 512)
#define GROUPS_WITH_SIZES (GPUTOP_MAX_OBJECT_GROUPS - 2 * GPUTOP_OBJECT_KIND_COUNT)
#define SLOTS (2 * GPUTOP_MAX_OBJECT_GROUPS)

/* Stacks are taken after this many frames of growth or of freeing, and each time that doubles. */
#define FIRST_STACK_FRAMES 16U
#define STACKS_AT_ONCE 3

#define FIRST_CENSUS_FRAMES 8U

/* The figures of a group, or of a whole kind, whose objects may all differ in shape. */
struct tally {
	struct figures {
		int64_t bytes;
		uint32_t count, freed, freeing_frames;
	} now, before;
	uint64_t changed_after;
	uint32_t growing_frames;
	uint8_t stacks_wanted;
};

static struct {
	uint64_t frames, next_census_frames, untracked;
	int64_t changed_ns, bytes, peak_bytes;
	uint16_t count;
	struct tally kinds[GPUTOP_OBJECT_KIND_COUNT];
	uint16_t slots[SLOTS]; /* a group's number plus 1 */
	struct group {
		uint64_t hash;
		struct gputop_shape shape;
		struct tally tally;
	} items[GPUTOP_MAX_OBJECT_GROUPS];
} groups;

#define POST(field, value) atomic_store_explicit(&(field), value, memory_order_release)

static void
post_figures(struct gputop_object_figures *posted, const struct figures *figures)
{
	POST(posted->bytes, figures->bytes);
	POST(posted->count, figures->count);
	POST(posted->freed, figures->freed);
	POST(posted->freeing_frames, figures->freeing_frames);
}

static void
post_group(struct gputop_object_board *board, uint16_t group)
{
	const struct tally *tally = &groups.items[group].tally;

	post_figures(&board->tallies[group].before, &tally->before);
	POST(board->tallies[group].changed_after, tally->changed_after);
	post_figures(&board->tallies[group].now, &tally->now);
}

static void
post_totals(struct gputop_object_board *board)
{
	POST(board->changed_ns, groups.changed_ns);
	POST(board->frames, groups.frames);
	POST(board->peak_bytes, groups.peak_bytes);
	POST(board->untracked, groups.untracked);
}

/* Returns NULL if there is none. */
static struct gputop_object_board *
filled_board(void)
{
	struct gputop_object_board *board = gputop_objects_board();

	if (board && gputop_objects_take_blank_board()) {
		for (uint16_t i = 0; i < groups.count; i++)
			post_group(board, i);
		post_totals(board);
	}
	return board;
}

void
gputop_ledger_check_in(void)
{
	gputop_objects_check_in();
	filled_board();
}

static void
send_census(uint64_t frames)
{
	struct gputop_object_census_record *record = gputop_objects_begin_census(groups.count);

	if (!record)
		return;
	record->time_ns = gputop_now_ns();
	record->frames = (int64_t)frames;
	record->peak_bytes = groups.peak_bytes;
	for (uint16_t i = 0; i < groups.count; i++) {
		const struct figures *now = &groups.items[i].tally.now;

		record->figures[i] =
			(struct gputop_group_figures){ i, now->count, now->freed,
						       now->freeing_frames, now->bytes };
	}
	gputop_objects_send_census();
}

/* Nothing has changed since the first of these frames ended. */
void
gputop_tallies_end_frames(uint64_t count)
{
	struct gputop_object_board *board = filled_board();

	groups.frames += count;
	if (!groups.next_census_frames)
		groups.next_census_frames = FIRST_CENSUS_FRAMES;
	for (; groups.next_census_frames <= groups.frames;
	     groups.next_census_frames += groups.next_census_frames / 8)
		send_census(groups.next_census_frames);
	groups.changed_ns = 0;
	if (board)
		post_totals(board);
}

void
gputop_tallies_note_untracked(void)
{
	struct gputop_object_board *board = filled_board();

	groups.untracked++;
	if (board)
		post_totals(board);
}

/* "shadow 12" and "shadow 13" are one group, "shadow #". Digits before a letter stay: "RGBA16F". */
static void
fold_numbers(char folded[GPUTOP_OBJECT_LABEL_BYTES], const char *label)
{
	while (*label) {
		size_t digits = strspn(label, "0123456789");
		unsigned next = (unsigned char)label[digits] | ' ';

		if (digits == 0)
			*folded++ = *label++;
		else if (next >= 'a' && next <= 'z')
			folded = mempcpy(folded, label, digits);
		else
			*folded++ = '#';
		label += digits;
	}
	*folded = '\0';
}

/* The least power of two that holds so many bytes. */
static int64_t
size_limit(int64_t bytes)
{
	return bytes <= 1 ? bytes : INT64_C(2) << (63 - __builtin_clzll((uint64_t)bytes - 1));
}

/* With 64 bits and a few thousand groups, the hash can stand for the key. */
static uint64_t
hash_group(enum gputop_object_kind kind, const struct gputop_shape *shape, int64_t limit_bytes,
	   const char *label)
{
	const uint64_t words[] = {
		(uintptr_t)shape->format,
		(uintptr_t)shape->heap,
		(uint64_t)shape->width << 32 | shape->height,
		(uint64_t)shape->depth << 32 | kind << 24 | (unsigned)shape->form << 16 |
			(unsigned)shape->samples << 8 | (unsigned)shape->has_mipmaps << 1 |
			shape->is_placed,
		(uint64_t)limit_bytes,
	};
	uint64_t hash = gputop_hash(GPUTOP_HASH_START, label, strlen(label));

	for (size_t i = 0; i < GPUTOP_COUNT(words); i++) {
		hash = (hash ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	return hash;
}

/* Returns false if the group is new, and there are `most` already. */
static bool
find_or_add(enum gputop_object_kind kind, const struct gputop_shape *shape, int64_t limit_bytes,
	    const char *label, unsigned most, uint16_t *group)
{
	uint64_t hash = hash_group(kind, shape, limit_bytes, label);
	size_t slot = hash % SLOTS;

	while (groups.slots[slot] && groups.items[groups.slots[slot] - 1].hash != hash)
		slot = (slot + 1) % SLOTS;
	if (!groups.slots[slot]) {
		char words[GPUTOP_OBJECT_TEXT_BYTES];

		if (groups.count >= most)
			return false;
		gputop_shape_words(words, kind, shape, limit_bytes);
		gputop_objects_describe_group(
			groups.count, kind, shape->is_placed,
			(const char *const[]){ words, label, shape->heap ? shape->heap : "" });
		groups.items[groups.count] = (struct group){ hash, *shape };
		groups.slots[slot] = ++groups.count;
	}
	*group = groups.slots[slot] - 1;
	return true;
}

uint16_t
gputop_tallies_find(enum gputop_object_kind kind, const struct gputop_shape *shape, int64_t bytes,
		    const char *label)
{
	struct gputop_shape plain = { .heap = shape->heap, .is_placed = shape->is_placed };
	int64_t limit_bytes = shape->form == GPUTOP_SHAPE_PLAIN ? size_limit(bytes) : 0;
	char folded[GPUTOP_OBJECT_LABEL_BYTES];
	uint16_t group = 0;

	fold_numbers(folded, label);
	if ((*label && find_or_add(kind, shape, limit_bytes, folded, GROUPS_WITH_LABELS, &group)) ||
	    find_or_add(kind, shape, limit_bytes, "", GROUPS_WITH_SHAPES, &group) ||
	    find_or_add(kind, &plain, size_limit(bytes), "", GROUPS_WITH_SIZES, &group))
		return group;
	plain.heap = NULL;
	find_or_add(kind, &plain, GPUTOP_UNKNOWN, "", GPUTOP_MAX_OBJECT_GROUPS, &group);
	return group;
}

const struct gputop_shape *
gputop_tallies_shape(uint16_t group)
{
	return &groups.items[group].shape;
}

static void
want_stacks_at(struct tally *tally, uint32_t frames)
{
	if (frames >= FIRST_STACK_FRAMES && (frames & (frames - 1)) == 0)
		tally->stacks_wanted = STACKS_AT_ONCE;
}

static void
begin_change(struct tally *tally)
{
	if (tally->changed_after == groups.frames)
		return;
	if (tally->now.count > tally->before.count)
		want_stacks_at(tally, ++tally->growing_frames);
	tally->before = tally->now;
	tally->changed_after = groups.frames;
}

/* Making and freeing a fence in every frame is how fences are used, and is worth no stack. */
static void
count_freed(struct tally *tally, enum gputop_object_kind kind)
{
	if (tally->now.freed++ != tally->before.freed)
		return;
	tally->now.freeing_frames++;
	if (kind != GPUTOP_OBJECT_SYNC)
		want_stacks_at(tally, tally->now.freeing_frames);
}

static void
change(uint16_t number, int count, int64_t bytes)
{
	struct gputop_object_board *board = filled_board();
	struct group *group = &groups.items[number];

	begin_change(&group->tally);
	group->tally.now.count += (uint32_t)count;
	group->tally.now.bytes += bytes;
	if (!group->shape.is_placed)
		groups.bytes += bytes;
	if (groups.bytes > groups.peak_bytes)
		groups.peak_bytes = groups.bytes;
	groups.changed_ns = gputop_now_ns();
	if (board) {
		post_group(board, number);
		post_totals(board);
	}
}

static void
send_stack_if_wanted(struct gputop_object *object, struct tally *tally)
{
	if (!tally->stacks_wanted || object->stack)
		return;
	object->stack = gputop_objects_send_stack(object->group, groups.changed_ns);
	if (object->stack)
		tally->stacks_wanted--;
}

void
gputop_tallies_add(struct gputop_object *object, uint16_t group)
{
	struct tally *kind = &groups.kinds[object->kind];

	object->group = group;
	change(group, 1, 0);
	begin_change(kind);
	kind->now.count++;
	send_stack_if_wanted(object, &groups.items[group].tally);
	send_stack_if_wanted(object, kind);
}

void
gputop_tallies_move(struct gputop_object *object, uint16_t group, int64_t bytes)
{
	if (group != object->group) {
		change(object->group, -1, -object->bytes);
		change(group, 1, bytes);
		object->group = group;
		if (object->stack)
			gputop_objects_send_fate(object->stack, group, false, groups.frames);
		send_stack_if_wanted(object, &groups.items[group].tally);
	} else if (bytes != object->bytes) {
		change(group, 0, bytes - object->bytes);
	}
	object->bytes = bytes;
}

void
gputop_tallies_remove(struct gputop_object *object)
{
	struct tally *kind = &groups.kinds[object->kind];
	struct tally *group = &groups.items[object->group].tally;

	begin_change(kind);
	kind->now.count--;
	count_freed(kind, object->kind);
	begin_change(group);
	count_freed(group, object->kind);
	change(object->group, -1, -object->bytes);
	if (object->stack)
		gputop_objects_send_fate(object->stack, object->group, true, groups.frames);
}
