/* libgputop-timer.so, which is preloaded: it gives each thread of each process a sampler. */
#include "util/clock.h"
#include "wrapper/cpu/sampler.h"
#include "wrapper/cpu/signal.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

/* Linux maps nothing this close under the main thread's stack: MIN_GAP in arch/x86/mm/mmap.c. */
#define MAIN_STACK_GAP_BYTES (128U << 20)
/* Room for the frames of the C library, which are all that lies above a thread's routine. */
#define FIRST_FRAMES_BYTES 1024U

extern void *main_stack_end __asm__("__libc_stack_end");

static struct {
	int (*pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
	int (*pthread_cancel)(pthread_t);
	int (*thrd_create)(thrd_t *, thrd_start_t, void *);
	void (*exit_now)(int);
} next;

static uint32_t interval_us; /* 0: this library does nothing */
static pthread_key_t thread_key;
static _Thread_local struct gputop_cpu_sampler *volatile own
	__attribute__((tls_model("initial-exec")));

static void
on_timer(const siginfo_t *info, const ucontext_t *context)
{
	struct gputop_cpu_sampler *sampler = own;

	if (sampler && sampler->running && info->si_timerid == sampler->timer)
		gputop_sampler_sample(sampler, context);
}

static void
end_thread(void *sampler)
{
	own = NULL;
	gputop_sampler_stop(sampler, GPUTOP_CPU_THREAD_END);
	if (gputop_sampler_leave(sampler))
		gputop_sampler_free(sampler);
}

static void
after_fork(void)
{
	int error = errno;

	gputop_sampler_forget_parent(own);
	if (own)
		gputop_sampler_start(own, interval_us);
	errno = error;
}

static void
set_up_once(void)
{
	const char *text = secure_getenv(GPUTOP_ENV_CPU_INTERVAL);
	unsigned long asked_us = text ? strtoul(text, NULL, 10) : 0;

	*(void **)&next.pthread_create = dlsym(RTLD_NEXT, "pthread_create");
	*(void **)&next.pthread_cancel = dlsym(RTLD_NEXT, "pthread_cancel");
	*(void **)&next.thrd_create = dlsym(RTLD_NEXT, "thrd_create");
	*(void **)&next.exit_now = dlsym(RTLD_NEXT, "_exit");
	if (asked_us && asked_us <= UINT32_MAX && gputop_link_setup() &&
	    pthread_key_create(&thread_key, end_thread) == 0 &&
	    pthread_atfork(NULL, NULL, after_fork) == 0 && gputop_signal_claim(on_timer))
		interval_us = (uint32_t)asked_us;
}

/* Other libraries' constructors can make threads before ours has run. */
static struct gputop_cpu_sampler *
new_sampler(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int error = errno;

	pthread_once(&once, set_up_once);

	struct gputop_cpu_sampler *sampler = interval_us ? gputop_sampler_new() : NULL;
	errno = error;
	return sampler;
}

static void
adopt(struct gputop_cpu_sampler *sampler)
{
	int error = errno;

	own = sampler;
	pthread_setspecific(thread_key, sampler);
	gputop_sampler_start(sampler, interval_us);
	errno = error;
}

__attribute__((constructor)) static void
begin_process(void)
{
	struct gputop_cpu_sampler *sampler = new_sampler();
	struct rlimit limit = { 0 };

	if (!sampler)
		return;
	getrlimit(RLIMIT_STACK, &limit);
	sampler->stack_high = (uintptr_t)main_stack_end + sizeof(void *);
	sampler->stack_low =
		sampler->stack_high -
		(limit.rlim_cur < MAIN_STACK_GAP_BYTES ? limit.rlim_cur : MAIN_STACK_GAP_BYTES);
	adopt(sampler);
}

/* After vfork(), the child shares `own` with its parent. */
__attribute__((destructor)) static void
end_process(void)
{
	struct gputop_cpu_sampler *sampler = own;

	if (sampler && sampler->running && sampler->tid == syscall(SYS_gettid)) {
		own = NULL;
		gputop_sampler_stop(sampler, GPUTOP_CPU_PROCESS_END);
	}
}

/* Forked children and shells end this way, which runs no destructor. */
GPUTOP_CPU_EXPORT void
_exit(int status)
{
	end_process();
	if (next.exit_now)
		next.exit_now(status);
	for (;;)
		syscall(SYS_exit_group, status);
}

GPUTOP_CPU_EXPORT void
_Exit(int status)
{
	_exit(status);
}

/* glibc keeps a thread's descriptor, which pthread_self() points to, at the top of its stack. */
static void
begin_thread(struct gputop_cpu_sampler *sampler)
{
	uintptr_t frame = (uintptr_t)__builtin_frame_address(0), top = (uintptr_t)pthread_self();

	sampler->stack_low = sampler->stack_high = 0;
	if (top - frame < sampler->stack_bytes) {
		sampler->stack_high =
			top - frame < FIRST_FRAMES_BYTES ? top : frame + FIRST_FRAMES_BYTES;
		sampler->stack_low = top - sampler->stack_bytes + (uintptr_t)getpagesize();
	}
	adopt(sampler);
}

static void *
run_posix_thread(void *data)
{
	struct gputop_cpu_sampler *sampler = data;

	begin_thread(sampler);
	return ((void *(*)(void *))sampler->routine)(sampler->argument);
}

static int
run_c11_thread(void *data)
{
	struct gputop_cpu_sampler *sampler = data;

	begin_thread(sampler);
	return ((thrd_start_t)sampler->routine)(sampler->argument);
}

static struct gputop_cpu_sampler *
prepare_thread(const pthread_attr_t *attributes, void *routine, void *argument)
{
	struct gputop_cpu_sampler *sampler = new_sampler();
	pthread_attr_t defaults;

	if (!sampler)
		return NULL;
	sampler->routine = routine;
	sampler->argument = argument;
	pthread_attr_init(&defaults);
	pthread_attr_getstacksize(attributes ? attributes : &defaults, &sampler->stack_bytes);
	pthread_attr_destroy(&defaults);
	return sampler;
}

GPUTOP_CPU_EXPORT int
pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
	       void *arg)
{
	struct gputop_cpu_sampler *sampler = prepare_thread(attr, (void *)start_routine, arg);

	if (!next.pthread_create)
		return EAGAIN;
	if (!sampler)
		return next.pthread_create(newthread, attr, start_routine, arg);

	int error = next.pthread_create(newthread, attr, run_posix_thread, sampler);
	if (error)
		gputop_sampler_free(sampler);
	return error;
}

GPUTOP_CPU_EXPORT int
thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
	struct gputop_cpu_sampler *sampler = prepare_thread(NULL, (void *)func, arg);

	if (!next.thrd_create)
		return thrd_error;
	if (!sampler)
		return next.thrd_create(thr, func, arg);

	int result = next.thrd_create(thr, run_c11_thread, sampler);
	if (result != thrd_success)
		gputop_sampler_free(sampler);
	return result;
}

/*
 * The first call installs the C library's handler, which ignores the timers, in place of ours: see
 * nptl/pthread_cancel.c, from glibc 2.34.
 */
GPUTOP_CPU_EXPORT int
pthread_cancel(pthread_t th)
{
	if (!next.pthread_cancel)
		*(void **)&next.pthread_cancel = dlsym(RTLD_NEXT, "pthread_cancel");

	int error = next.pthread_cancel(th);
	if (interval_us)
		gputop_signal_claim(on_timer);
	return error;
}
