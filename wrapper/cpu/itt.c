/*
 * libgputop-itt.so, the collector that INTEL_LIBITTNOTIFY64 names. Each instrumented library has
 * its own copy of the ITT client, which loads this file and hands it a table of function pointers
 * to fill in. The structs here are the parts of the client's layout that this needs.
 */
#include "util/clock.h"
#include "wrapper/cpu/marks.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define TIMESTAMP_NOW UINT64_MAX

struct entry_point {
	const char *name; /* NULL ends the table */
	void **slot;
	void *first_call;
	void *absent;
	int group;
};

struct client {
	char magic[8];
	unsigned long version[3];
	long state[3];
	pthread_mutex_t mutex;
	void *library, *error_handler, *path;
	struct entry_point *entry_points;
};

struct domain {
	int enabled; /* callers test it */
	const char *name;
	void *unused[4];
};

struct string {
	const char *text;
	void *unused[4];
};

struct id {
	uint64_t parts[3];
};

/* Callers expect the same handle for the same name, and keep it for ever. */
struct handles {
	const char *name;
	struct domain domain;
	struct string string;
};

static pthread_mutex_t handles_lock = PTHREAD_MUTEX_INITIALIZER;
static void *handles_tree;
static struct handles nameless = { "", { 1, "(unnamed)" }, { "(unnamed)" } };

static int
compare_handles(const void *a, const void *b)
{
	return strcmp(((const struct handles *)a)->name, ((const struct handles *)b)->name);
}

static struct handles *
add_handles(const char *name)
{
	struct handles *handles = malloc(sizeof(*handles) + strlen(name) + 1);

	if (!handles)
		return &nameless;
	name = memcpy(handles + 1, name, strlen(name) + 1);
	*handles = (struct handles){ name, { 1, name }, { name } };
	if (tsearch(handles, &handles_tree, compare_handles))
		return handles;
	free(handles);
	return &nameless;
}

static void
lock_handles(void)
{
	pthread_mutex_lock(&handles_lock);
}

static void
unlock_handles(void)
{
	pthread_mutex_unlock(&handles_lock);
}

__attribute__((constructor)) static void
keep_lock_across_forks(void)
{
	pthread_atfork(lock_handles, unlock_handles, unlock_handles);
}

static struct handles *
handles_of(const char *name)
{
	if (!name)
		return &nameless;
	lock_handles();

	struct handles **known = tfind(&(struct handles){ name }, &handles_tree, compare_handles);
	struct handles *handles = known ? *known : add_handles(name);
	unlock_handles();
	return handles;
}

static struct domain *
create_domain(const char *name)
{
	return &handles_of(name)->domain;
}

static struct string *
create_string(const char *text)
{
	return &handles_of(text)->string;
}

static struct gputop_mark_kind
frame_kind(const struct domain *domain)
{
	return (struct gputop_mark_kind){ domain && domain->name ? domain->name
								 : nameless.domain.name };
}

static struct gputop_mark_kind
task_kind(const struct domain *domain, const struct string *name)
{
	return (struct gputop_mark_kind){ frame_kind(domain).domain,
					  name && name->text ? name->text : nameless.string.text };
}

/* An id is unique within its domain. Frames and tasks get different keys. */
static uint64_t
key_of(const struct domain *domain, const struct id *id, bool is_frame)
{
	uint64_t key = (uintptr_t)domain + is_frame;

	for (size_t i = 0; i < GPUTOP_COUNT(id->parts); i++)
		key = (key ^ key >> 31) * UINT64_C(0x9e3779b97f4a7c15) + (id ? id->parts[i] : 0);
	return key;
}

static void
begin_task(const struct domain *domain, struct id id, struct id parent, const struct string *name)
{
	struct gputop_mark_kind kind = task_kind(domain, name);

	(void)id, (void)parent;
	gputop_mark(GPUTOP_CPU_TASK_BEGIN, &kind);
}

static void
begin_function_task(const struct domain *domain, struct id id, struct id parent, void *function)
{
	(void)function;
	begin_task(domain, id, parent, NULL);
}

static void
end_task(const struct domain *domain)
{
	(void)domain;
	gputop_mark(GPUTOP_CPU_TASK_END, NULL);
}

static void
begin_overlapped_task(const struct domain *domain, struct id id, struct id parent,
		      const struct string *name)
{
	struct gputop_mark_kind kind = task_kind(domain, name);

	(void)parent;
	gputop_mark_keyed(GPUTOP_CPU_OPEN, &kind, key_of(domain, &id, false), gputop_now_ns());
}

static void
end_overlapped_task(const struct domain *domain, struct id id)
{
	gputop_mark_keyed(GPUTOP_CPU_CLOSE, NULL, key_of(domain, &id, false), gputop_now_ns());
}

static void
begin_frame(const struct domain *domain, const struct id *id)
{
	struct gputop_mark_kind kind = frame_kind(domain);

	gputop_mark_keyed(GPUTOP_CPU_OPEN, &kind, key_of(domain, id, true), gputop_now_ns());
}

static void
end_frame(const struct domain *domain, const struct id *id)
{
	gputop_mark_keyed(GPUTOP_CPU_CLOSE, NULL, key_of(domain, id, true), gputop_now_ns());
}

static uint64_t
timestamp(void)
{
	return (uint64_t)gputop_now_ns();
}

static void
submit_frame(const struct domain *domain, const struct id *id, uint64_t begin, uint64_t end)
{
	struct gputop_mark_kind kind = frame_kind(domain);

	(void)id;
	gputop_mark_keyed(GPUTOP_CPU_STRETCH, &kind, begin,
			  (int64_t)(end == TIMESTAMP_NOW ? timestamp() : end));
}

static void
name_thread(const char *name)
{
	if (name)
		gputop_mark_thread_name(name);
}

static void
pause_collection(void)
{
	gputop_mark(GPUTOP_CPU_PAUSE, NULL);
}

static void
resume_collection(void)
{
	gputop_mark(GPUTOP_CPU_RESUME, NULL);
}

static const struct {
	const char *name;
	void *function;
} functions[] = {
	{ "__itt_domain_create", (void *)create_domain },
	{ "__itt_string_handle_create", (void *)create_string },
	{ "__itt_task_begin", (void *)begin_task },
	{ "__itt_task_begin_fn", (void *)begin_function_task },
	{ "__itt_task_end", (void *)end_task },
	{ "__itt_task_begin_overlapped", (void *)begin_overlapped_task },
	{ "__itt_task_end_overlapped", (void *)end_overlapped_task },
	{ "__itt_frame_begin_v3", (void *)begin_frame },
	{ "__itt_frame_end_v3", (void *)end_frame },
	{ "__itt_frame_submit_v3", (void *)submit_frame },
	{ "__itt_get_timestamp", (void *)timestamp },
	{ "__itt_thread_set_name", (void *)name_thread },
	{ "__itt_pause", (void *)pause_collection },
	{ "__itt_detach", (void *)pause_collection },
	{ "__itt_resume", (void *)resume_collection },
};

GPUTOP_CPU_EXPORT void gputop_itt_attach(struct client *client,
					 int groups) __asm__("__itt_api_init");

void
gputop_itt_attach(struct client *client, int groups)
{
	bool active = gputop_marks_setup();

	(void)groups;
	for (struct entry_point *entry = client->entry_points; entry->name; entry++) {
		void *function = entry->absent;

		for (size_t i = 0; active && i < GPUTOP_COUNT(functions); i++) {
			if (!strcmp(entry->name, functions[i].name))
				function = functions[i].function;
		}
		*entry->slot = function;
	}
}
