/*
 * The objects by key. The table never rehashes and its memory comes in small pieces, so that no
 * call is slow, and a program with few objects pays for few.
 */
#include "wrapper/core/objects_board.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define BUCKETS (1U << 17)
#define CHUNK_OBJECTS 4096U
#define MAX_LABELS UINT16_MAX

union label {
	char text[GPUTOP_OBJECT_LABEL_BYTES];
	uint16_t next_free;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Objects and labels are numbered from 1, so that 0 is none. */
static struct {
	int saved_errno;
	uint32_t used, next_free;
	uint16_t labels_used, next_free_label;
	union label *labels;
	struct gputop_object *chunks[GPUTOP_MAX_OBJECTS / CHUNK_OBJECTS];
	uint32_t buckets[BUCKETS];
} ledger;

_Static_assert(sizeof(struct gputop_object) == 48, "the manual gives the table's size");

/* The program's heap stays as it would have been. */
static void *
map(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

uint32_t
gputop_ledger_new_owner(void)
{
	static _Atomic uint32_t owners;

	return ++owners;
}

static void
before_fork(void)
{
	pthread_mutex_lock(&lock);
}

static void
after_fork(void)
{
	pthread_mutex_unlock(&lock);
}

static void
in_child(void)
{
	gputop_objects_forked();
	after_fork();
}

/*
 * A fork takes locks in the reverse order of their registration. The probe takes this one while it
 * holds others, so it comes first.
 */
static __attribute__((constructor)) void
watch_forks(void)
{
	pthread_atfork(before_fork, after_fork, in_child);
}

static void
begin(uint64_t new_frames)
{
	ledger.saved_errno = errno;
	if (new_frames)
		gputop_tallies_end_frames(new_frames);
}

void
gputop_ledger_lock(uint64_t new_frames)
{
	pthread_mutex_lock(&lock);
	begin(new_frames);
}

bool
gputop_ledger_try_lock(uint64_t new_frames)
{
	if (pthread_mutex_trylock(&lock) != 0)
		return false;
	begin(new_frames);
	return true;
}

void
gputop_ledger_unlock(void)
{
	errno = ledger.saved_errno;
	pthread_mutex_unlock(&lock);
}

static struct gputop_object *
object_at(uint32_t number)
{
	return &ledger.chunks[(number - 1) / CHUNK_OBJECTS][(number - 1) % CHUNK_OBJECTS];
}

/* GL counts its names up from 1, and those stay side by side. Pointers spread by their top bits. */
static uint32_t *
find_link(struct gputop_object_key key)
{
	uint64_t rest = (key.handle / BUCKETS * GPUTOP_OBJECT_KIND_COUNT + key.kind) ^
			(uint64_t)key.owner << 32;
	uint32_t *link =
		&ledger.buckets[(key.handle + (rest * UINT64_C(0x9e3779b97f4a7c15) >> 40)) %
				BUCKETS];

	while (*link) {
		struct gputop_object *object = object_at(*link);

		if (object->handle == key.handle && object->owner == key.owner &&
		    object->kind == key.kind)
			break;
		link = &object->next;
	}
	return link;
}

struct gputop_object *
gputop_ledger_find(struct gputop_object_key key)
{
	uint32_t number = *find_link(key);

	return number ? object_at(number) : NULL;
}

static uint32_t
take_object(void)
{
	uint32_t number = ledger.next_free;

	if (number) {
		ledger.next_free = object_at(number)->next;
		return number;
	}
	if (ledger.used == GPUTOP_MAX_OBJECTS)
		return 0;

	struct gputop_object **chunk = &ledger.chunks[ledger.used / CHUNK_OBJECTS];
	if (!*chunk)
		*chunk = map(CHUNK_OBJECTS * sizeof(**chunk));
	return *chunk ? ++ledger.used : 0;
}

struct gputop_object *
gputop_ledger_add(struct gputop_object_key key)
{
	uint32_t *link = find_link(key);

	if (*link)
		return object_at(*link);
	*link = take_object();
	if (!*link) {
		gputop_tallies_note_untracked();
		return NULL;
	}

	struct gputop_object *object = object_at(*link);
	memset(object, 0, sizeof(*object));
	object->handle = key.handle;
	object->owner = key.owner;
	object->kind = (uint8_t)key.kind;
	gputop_tallies_add(object,
			   gputop_tallies_find(key.kind, &(struct gputop_shape){ 0 }, 0, ""));
	return object;
}

void
gputop_ledger_place(struct gputop_object *object, const struct gputop_shape *shape, int64_t bytes)
{
	if (bytes >= 0 && bytes <= GPUTOP_MAX_OBJECT_BYTES)
		gputop_tallies_move(object,
				    gputop_tallies_find(object->kind, shape, bytes,
							gputop_ledger_label(object)),
				    bytes);
}

const char *
gputop_ledger_label(const struct gputop_object *object)
{
	return object->label ? ledger.labels[object->label - 1].text : "";
}

static uint16_t
take_label(void)
{
	uint16_t number = ledger.next_free_label;

	if (number) {
		ledger.next_free_label = ledger.labels[number - 1].next_free;
		return number;
	}
	if (!ledger.labels)
		ledger.labels = map(MAX_LABELS * sizeof(*ledger.labels));
	return ledger.labels && ledger.labels_used < MAX_LABELS ? ++ledger.labels_used : 0;
}

static void
drop_label(struct gputop_object *object)
{
	if (!object->label)
		return;
	ledger.labels[object->label - 1].next_free = ledger.next_free_label;
	ledger.next_free_label = object->label;
	object->label = 0;
}

void
gputop_ledger_set_label(struct gputop_object *object, const char *label, size_t length)
{
	size_t room = GPUTOP_OBJECT_LABEL_BYTES - 1;

	length = label ? strnlen(label, length < room ? length : room) : 0;
	drop_label(object);
	object->label = length ? take_label() : 0;
	if (object->label)
		*(char *)mempcpy(ledger.labels[object->label - 1].text, label, length) = '\0';
	gputop_ledger_place(object, gputop_tallies_shape(object->group), object->bytes);
}

void
gputop_ledger_remove(struct gputop_object *object)
{
	uint32_t *link = find_link(
		(struct gputop_object_key){ object->handle, object->owner, object->kind });
	uint32_t number = *link;

	gputop_tallies_remove(object);
	drop_label(object);
	*link = object->next;
	object->owner = 0;
	object->next = ledger.next_free;
	ledger.next_free = number;
}

void
gputop_ledger_remove_owner(uint32_t owner, void (*release)(struct gputop_object *object))
{
	for (uint32_t number = 1; number <= ledger.used; number++) {
		struct gputop_object *object = object_at(number);

		if (object->owner != owner)
			continue;
		if (release)
			release(object);
		gputop_ledger_remove(object);
	}
}
