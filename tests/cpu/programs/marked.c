/*
 * Uses the ITT calls that Debian's instrumented libraries do not, attaching to the collector as
 * Intel's client does. With an argument, it marks that many empty tasks and prints their cost.
 */
#include "burn.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct id {
	uint64_t parts[3];
};

static void *(*domain_create)(const char *);
static void *(*string_handle_create)(const char *);
static void (*task_begin)(void *, struct id, struct id, void *);
static void (*task_end)(void *);
static void (*task_begin_overlapped)(void *, struct id, struct id, void *);
static void (*task_end_overlapped)(void *, struct id);
static void (*frame_begin_v3)(void *, struct id *);
static void (*frame_end_v3)(void *, struct id *);
static void (*thread_set_name)(const char *);
static void (*pause_slot)(void);
static void (*resume)(void);

#define ENTRY(name)                                                                                \
	{                                                                                          \
		"__itt_" #name, &(name)                                                            \
	}

static struct entry {
	const char *name;
	void *slot, *first_call, *absent;
	int group;
} entries[] = {
	ENTRY(domain_create),
	ENTRY(string_handle_create),
	ENTRY(task_begin),
	ENTRY(task_end),
	ENTRY(task_begin_overlapped),
	ENTRY(task_end_overlapped),
	ENTRY(frame_begin_v3),
	ENTRY(frame_end_v3),
	ENTRY(thread_set_name),
	{ "__itt_pause", &pause_slot },
	ENTRY(resume),
	{ NULL },
};

static struct {
	long header[7];
	pthread_mutex_t mutex;
	void *unused[3];
	struct entry *entries;
} client = { .entries = entries };

static const struct id no_id;
static void *domain;

static void
begin(const char *name)
{
	task_begin(domain, no_id, no_id, string_handle_create(name));
}

KEPT static void
in_physics(void)
{
	burn(20);
}

KEPT static void
while_paused(void)
{
	burn(100);
}

static void
mark_everything(void)
{
	struct id first = { { 1 } }, second = { { 2 } };

	thread_set_name("a name longer than the kernel allows");
	task_begin_overlapped(domain, first, no_id, string_handle_create("download"));
	task_begin_overlapped(domain, second, no_id, string_handle_create("download"));
	task_end_overlapped(domain, first);
	for (int i = 0; i < 10; i++) {
		frame_begin_v3(domain, NULL);
		begin("update");
		begin("physics \xff<b>");
		in_physics();
		task_end(domain);
		task_end(domain);
		frame_end_v3(domain, NULL);
	}
	task_end_overlapped(domain, second);
	task_end(domain); /* one too many */

	pause_slot();
	begin("hidden");
	while_paused();
	task_end(domain);
	resume();

	if (fork() == 0) {
		begin("in child");
		task_end(domain);
		_exit(0);
	}
	wait(NULL);
	begin("never ended");
}

static void
time_tasks(long count)
{
	void *name = string_handle_create("empty");
	double begin_ms = thread_cpu_ms();

	for (long i = 0; i < count; i++) {
		task_begin(domain, no_id, no_id, name);
		task_end(domain);
	}
	printf("%f\n", (thread_cpu_ms() - begin_ms) * 1e6 / (double)count);
}

int
main(int count, char **arguments)
{
	void *collector = dlopen(getenv("INTEL_LIBITTNOTIFY64"), RTLD_LAZY);

	((void (*)(void *, int))dlsym(collector, "__itt_api_init"))(&client, -1);
	domain = domain_create("game");
	if (count > 1)
		time_tasks(strtol(arguments[1], NULL, 10));
	else
		mark_everything();
	return domain != domain_create("game");
}
