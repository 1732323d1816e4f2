/* habits NAME: does one thing that programs do, and that a profiler can get wrong. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "burn.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
	((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))

static const char *argument;

KEPT static void
work(double milliseconds)
{
	burn(milliseconds);
}

KEPT static void *
posix_worker(void *name)
{
	pthread_setname_np(pthread_self(), name);
	work(200);
	return NULL;
}

KEPT static int
c11_worker(void *unused)
{
	(void)unused;
	work(100);
	return 7;
}

/* One worker blocks every signal and has the smallest stack, and the main thread only waits. */
static void
threads(void)
{
	pthread_attr_t small;
	pthread_t posix;
	thrd_t c11;
	sigset_t all;
	int result;

	CHECK(thrd_create(&c11, c11_worker, NULL) == thrd_success);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
	CHECK(pthread_create(&posix, &small, posix_worker, (void *)"blocker") == 0);
	pthread_join(posix, NULL);
	CHECK(thrd_join(c11, &result) == thrd_success && result == 7);
}

static void *
do_nothing(void *result)
{
	return result;
}

static int
count_entries(const char *path)
{
	DIR *folder = opendir(path);
	int count = 0;

	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static void
churn(void)
{
	int descriptors = count_entries("/proc/self/fd");

	for (int i = 0; i < 300; i++) {
		pthread_t thread;
		void *result;

		CHECK(pthread_create(&thread, NULL, do_nothing, &i) == 0);
		CHECK(pthread_join(thread, &result) == 0 && result == &i);
	}
	CHECK(count_entries("/proc/self/fd") == descriptors);
}

KEPT static void
in_forked_child(void)
{
	work(150);
	_exit(0);
}

/* The second child runs the program that the argument names. */
static void
children(void)
{
	int status;

	if (fork() == 0)
		in_forked_child();
	if (fork() == 0)
		_exit(execl(argument, argument, "200", NULL));
	while (wait(&status) > 0)
		CHECK(status == 0);
}

/* 200 waits of a millisecond, with 200 ms of work between them. */
static void
sleeps(void)
{
	for (int i = 0; i < 100; i++) {
		work(1);
		CHECK(poll(NULL, 0, 1) == 0);
		errno = EDOM;
		work(1);
		CHECK(errno == EDOM);
		CHECK(nanosleep(&(struct timespec){ 0, 1000000 }, NULL) == 0);
	}
}

static volatile sig_atomic_t caught[NSIG];

static void
count_signal(int number)
{
	caught[number]++;
}

/* Catches every signal, profiles itself with SIGPROF, then resets and blocks them all. */
static void
signals(void)
{
	struct itimerval every = { { 0, 10000 }, { 0, 10000 } }, never = { 0 };
	sigset_t all;

	for (int i = 1; i < NSIG; i++)
		signal(i, count_signal);
	setitimer(ITIMER_PROF, &every, NULL);
	work(200);
	setitimer(ITIMER_PROF, &never, NULL);
	for (int i = 1; i < NSIG; i++) {
		CHECK(i == SIGPROF ? caught[i] > 0 : caught[i] == 0);
		signal(i, SIG_DFL);
	}
	work(100);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	work(100);
	CHECK(sigtimedwait(&all, NULL, &(struct timespec){ 0 }) < 0 && errno == EAGAIN);
}

static void
note_cleanup(void *count)
{
	++*(int *)count;
}

static void *
wait_for_ever(void *cleanups)
{
	pthread_cleanup_push(note_cleanup, cleanups);
	while (pause() < 0)
		;
	pthread_cleanup_pop(0);
	return NULL;
}

/* Cancelling uses the timers' signal. Setting the user id uses its neighbour. */
static void
cancels(void)
{
	int cleanups = 0;

	for (int i = 0; i < 3; i++) {
		pthread_t thread;
		void *result;

		pthread_create(&thread, NULL, wait_for_ever, &cleanups);
		usleep(20000);
		CHECK(setuid(getuid()) == 0);
		pthread_cancel(thread);
		pthread_join(thread, &result);
		CHECK(result == PTHREAD_CANCELED && cleanups == i + 1);
	}
	work(200);
}

KEPT static void
in_coroutine(void)
{
	work(200);
	NO_TAIL_CALL();
}

/* Its stack ends at a page that cannot be read. */
static void
coroutine(void)
{
	const size_t size = 64 << 10;
	char *stack = mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ucontext_t caller, callee;

	mprotect(stack, size, PROT_READ | PROT_WRITE);
	getcontext(&callee);
	callee.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = size };
	callee.uc_link = &caller;
	makecontext(&callee, in_coroutine, 0);
	swapcontext(&caller, &callee);
}

KEPT static void
deep(void)
{
	char frame[40000];

	memset(frame, 1, sizeof(frame));
	work(300);
	__asm__ volatile("" : : "r"(frame) : "memory");
}

extern const char template_begin[] __asm__("__start_jit_template");
extern const char template_end[] __asm__("__stop_jit_template");

__attribute__((section("jit_template"), used)) static void template(void)
{
	spin(200000);
}

/* Runs two copies of a function from anonymous memory, and names the first. */
static void
jit(void)
{
	size_t size = (size_t)(template_end - template_begin);
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];

	memcpy(code, template_begin, size);
	memcpy(code + 2048, template_begin, size);
	mprotect(code, 4096, PROT_READ | PROT_EXEC);
	__builtin___clear_cache(code, code + 4096);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

	FILE *map = fopen(path, "w");
	fprintf(map, "%lx %zx compiled <b>kernel</b> \"1\"\n", (unsigned long)code, size);
	fclose(map);
	puts(path);
	for (size_t offset = 0; offset <= 2048; offset += 2048) {
		for (double end = thread_cpu_ms() + 150, look = 0; is_before(end, &look);)
			((void (*)(void))(code + offset))();
	}
}

static void
plugin(void)
{
	work(30);

	void *library = dlopen(argument, RTLD_NOW);
	CHECK(library);
	((void (*)(void))dlsym(library, "run_plugin"))();
}

static void
kernel(void)
{
	static char buffer[1 << 16];
	int fd = open("/dev/urandom", O_RDONLY);

	for (double look = 0; is_before(400, &look);)
		CHECK(read(fd, buffer, sizeof(buffer)) > 0);
}

static void
endless(void)
{
	pthread_t thread;

	puts("started");
	fflush(stdout);
	for (;;) {
		pthread_create(&thread, NULL, posix_worker, (void *)"helper");
		pthread_join(thread, NULL);
		usleep(100000);
	}
}

int
main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} habits[] = {
		{ "threads", threads },     { "churn", churn },     { "children", children },
		{ "sleeps", sleeps },       { "signals", signals }, { "cancels", cancels },
		{ "coroutine", coroutine }, { "deep", deep },       { "jit", jit },
		{ "plugin", plugin },       { "kernel", kernel },   { "endless", endless },
	};

	argument = arguments[count - 1];
	for (size_t i = 0; count > 1 && i < sizeof(habits) / sizeof(*habits); i++) {
		if (!strcmp(arguments[1], habits[i].name)) {
			habits[i].run();
			return 0;
		}
	}
	return 2;
}
