#include "wrapper/cpu/marks.h"

#include "util/clock.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#define CATALOG_BYTES (4U << 20)
#define RING_BYTES (2U << 20)
#define BLOCK_BYTES 4096U
#define SLOT_BITS 13U
#define SLOT_COUNT (1U << SLOT_BITS)

_Static_assert(SLOT_COUNT >= 2 * GPUTOP_CPU_MAX_THREAD_KINDS, "the table is never over half full");

struct thread {
	struct gputop_link link;
	uint32_t kind_count;
	struct slot {
		struct gputop_mark_kind kind;
		uint32_t number;
	} slots[SLOT_COUNT];
};

union text_record {
	struct gputop_cpu_text_record record;
	char room[sizeof(struct gputop_cpu_text_record) + 2 * GPUTOP_CPU_TEXT_BYTES];
};

static pthread_key_t thread_key;
static bool active;
static _Thread_local struct thread *own;
static _Thread_local bool gave_up; /* there was no channel to be had, or the thread is ending */

static void
drop_thread(bool inherited)
{
	struct thread *thread = own;

	if (!thread)
		return;
	own = NULL;
	gputop_link_close(&thread->link, inherited);
	munmap(thread, sizeof(*thread));
}

static void
end_thread(void *thread)
{
	(void)thread;
	gave_up = true;
	drop_thread(false);
}

static void
after_fork(void)
{
	drop_thread(true);
}

static void
set_up_once(void)
{
	active = gputop_link_setup() && pthread_key_create(&thread_key, end_thread) == 0 &&
		 pthread_atfork(NULL, NULL, after_fork) == 0;
}

bool
gputop_marks_setup(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, set_up_once);
	return active;
}

static struct thread *
own_thread(void)
{
	if (own || gave_up)
		return own;

	int error = errno;
	struct thread *thread = mmap(NULL, sizeof(*thread), PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (thread != MAP_FAILED) {
		own = thread;
		pthread_setspecific(thread_key, thread);
		if (!gputop_link_open(&thread->link, CATALOG_BYTES, RING_BYTES, BLOCK_BYTES))
			drop_thread(false);
	}
	gave_up = !own;
	errno = error;
	return own;
}

static uint32_t
describe(struct thread *thread, struct gputop_mark_kind kind)
{
	union text_record text = { 0 };

	gputop_text_record_fill(&text.record,
				kind.name ? GPUTOP_CPU_TASK_KIND : GPUTOP_CPU_FRAME_KIND,
				thread->kind_count, kind.domain, kind.name ? kind.name : "frame",
				GPUTOP_CPU_TEXT_BYTES);
	gputop_channel_describe(&thread->link.channel, &text.record.header);
	return thread->kind_count++;
}

/* The last number that there is room for stands for all later kinds. */
static uint32_t
number_of(struct thread *thread, const struct gputop_mark_kind *kind)
{
	const uint32_t last = GPUTOP_CPU_MAX_THREAD_KINDS - 1;

	if (!kind)
		return 0;

	uint64_t hash = ((uintptr_t)kind->domain * 31 + (uintptr_t)kind->name) *
			UINT64_C(0x9e3779b97f4a7c15);
	for (uint64_t index = hash >> (64 - SLOT_BITS);; index++) {
		struct slot *slot = &thread->slots[index % SLOT_COUNT];

		if (slot->kind.domain == kind->domain && slot->kind.name == kind->name)
			return slot->number;
		if (slot->kind.domain)
			continue;
		if (thread->kind_count > last)
			return last;
		if (thread->kind_count == last)
			return describe(thread, (struct gputop_mark_kind){ "(other)", "(other)" });
		*slot = (struct slot){ *kind, describe(thread, *kind) };
		return slot->number;
	}
}

void
gputop_mark(enum gputop_cpu_record_type type, const struct gputop_mark_kind *kind)
{
	struct thread *thread = own_thread();

	if (!thread)
		return;

	struct gputop_cpu_mark_record record = {
		{ (uint16_t)type, sizeof(record), number_of(thread, kind) },
		gputop_now_ns(),
	};
	gputop_link_write(&thread->link, &record.header, record.time_ns);
}

void
gputop_mark_keyed(enum gputop_cpu_record_type type, const struct gputop_mark_kind *kind,
		  uint64_t key, int64_t time_ns)
{
	struct thread *thread = own_thread();

	if (!thread)
		return;

	struct gputop_cpu_keyed_record record = {
		{ (uint16_t)type, sizeof(record), number_of(thread, kind) },
		time_ns,
		key,
	};
	gputop_link_write(&thread->link, &record.header, time_ns);
}

void
gputop_mark_thread_name(const char *name)
{
	struct thread *thread = own_thread();
	union text_record text = { .record.time_ns = gputop_now_ns() };

	if (!thread)
		return;
	gputop_text_record_fill(&text.record, GPUTOP_CPU_NAME, 0, name, NULL,
				GPUTOP_CPU_TEXT_BYTES);
	gputop_link_write(&thread->link, &text.record.header, text.record.time_ns);
}
