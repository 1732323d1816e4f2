#include "query/cpu/calls.h"

#include "util/clock.h"

#include <string.h>
#include <sys/syscall.h>

#define CALL(name, kind, argument)                                                                 \
	{                                                                                          \
		SYS_##name,                                                                        \
		{                                                                                  \
#name, GPUTOP_WAIT_##kind, GPUTOP_ARGUMENT_##argument                      \
		}                                                                                  \
	}

static const struct {
	long number;
	struct gputop_blocking_call call;
} calls[] = {
	{ -1, { "page fault", GPUTOP_WAIT_IO } },
	CALL(nanosleep, SLEEP, NONE),
	CALL(clock_nanosleep, SLEEP, NONE),
	CALL(rt_sigsuspend, SLEEP, NONE),
	CALL(rt_sigtimedwait, SLEEP, NONE),
	CALL(futex, LOCK, NONE),
	CALL(flock, LOCK, FD),
	CALL(fcntl, LOCK, FD),
	CALL(semop, LOCK, NONE),
	CALL(semtimedop, LOCK, NONE),
	CALL(ppoll, EVENTS, SECOND_COUNT),
	CALL(pselect6, EVENTS, FIRST_COUNT),
	CALL(epoll_pwait, EVENTS, NONE),
	CALL(read, IO, FD),
	CALL(readv, IO, FD),
	CALL(pread64, IO, FD),
	CALL(preadv, IO, FD),
	CALL(write, IO, FD),
	CALL(writev, IO, FD),
	CALL(pwrite64, IO, FD),
	CALL(pwritev, IO, FD),
	CALL(sendfile, IO, FD),
	CALL(fsync, IO, FD),
	CALL(fdatasync, IO, FD),
	CALL(ftruncate, IO, FD),
	CALL(fallocate, IO, FD),
	CALL(getdents64, IO, FD),
	CALL(close, IO, NONE),
	CALL(sync, IO, NONE),
	CALL(msync, IO, NONE),
	CALL(io_getevents, IO, NONE),
	CALL(openat, IO, SECOND_PATH),
	CALL(newfstatat, IO, SECOND_PATH),
	CALL(statx, IO, SECOND_PATH),
	CALL(faccessat, IO, SECOND_PATH),
	CALL(mkdirat, IO, SECOND_PATH),
	CALL(unlinkat, IO, SECOND_PATH),
	CALL(renameat, IO, SECOND_PATH),
	CALL(connect, IO, FD),
	CALL(accept, IO, FD),
	CALL(accept4, IO, FD),
	CALL(recvfrom, IO, FD),
	CALL(recvmsg, IO, FD),
	CALL(sendto, IO, FD),
	CALL(sendmsg, IO, FD),
	CALL(wait4, IO, NONE),
	CALL(waitid, IO, NONE),
	CALL(ioctl, OTHER, FD),
	CALL(clone, OTHER, NONE),
	CALL(mmap, OTHER, NONE),
	CALL(munmap, OTHER, NONE),
	CALL(mprotect, OTHER, NONE),
	CALL(madvise, OTHER, NONE),
#ifdef __x86_64__
	CALL(pause, SLEEP, NONE),
	CALL(poll, EVENTS, SECOND_COUNT),
	CALL(select, EVENTS, FIRST_COUNT),
	CALL(epoll_wait, EVENTS, NONE),
	CALL(open, IO, FIRST_PATH),
	CALL(stat, IO, FIRST_PATH),
	CALL(access, IO, FIRST_PATH),
	CALL(mkdir, IO, FIRST_PATH),
	CALL(unlink, IO, FIRST_PATH),
	CALL(rename, IO, FIRST_PATH),
	CALL(vfork, OTHER, NONE),
#endif
#ifdef SYS_epoll_pwait2
	CALL(epoll_pwait2, EVENTS, NONE),
#endif
#ifdef SYS_futex_waitv
	CALL(futex_waitv, LOCK, NONE),
#endif
#ifdef SYS_io_uring_enter
	CALL(io_uring_enter, IO, NONE),
#endif
#ifdef SYS_clone3
	CALL(clone3, OTHER, NONE),
#endif
};

/* Parts of the functions' names, which vary between kernels and compilers. */
static const struct {
	const char *part;
	struct gputop_blocking_call call;
} functions[] = {
	{ "nanosleep", { "nanosleep", GPUTOP_WAIT_SLEEP } },
	{ "futex", { "futex", GPUTOP_WAIT_LOCK } },
	{ "poll", { "poll", GPUTOP_WAIT_EVENTS } },
	{ "select", { "select", GPUTOP_WAIT_EVENTS } },
	{ "pipe_read", { "read", GPUTOP_WAIT_IO } },
	{ "pipe_write", { "write", GPUTOP_WAIT_IO } },
	{ "unix_stream", { "recv", GPUTOP_WAIT_IO } },
	{ "sk_wait_data", { "recv", GPUTOP_WAIT_IO } },
	{ "do_wait", { "wait4", GPUTOP_WAIT_IO } },
	{ "folio_wait", { NULL, GPUTOP_WAIT_IO } },
	{ "wait_on_page", { NULL, GPUTOP_WAIT_IO } },
	{ "jbd2", { NULL, GPUTOP_WAIT_IO } },
	{ "dma_fence", { "ioctl", GPUTOP_WAIT_DRIVER } },
	{ "drm_", { "ioctl", GPUTOP_WAIT_DRIVER } },
	{ "i915_", { "ioctl", GPUTOP_WAIT_DRIVER } },
};

struct gputop_blocking_call
gputop_call_by_number(long number)
{
	for (size_t i = 0; i < GPUTOP_COUNT(calls); i++) {
		if (calls[i].number == number)
			return calls[i].call;
	}
	return (struct gputop_blocking_call){ .kind = GPUTOP_WAIT_OTHER };
}

struct gputop_blocking_call
gputop_call_by_wchan(const char *function)
{
	for (size_t i = 0; i < GPUTOP_COUNT(functions); i++) {
		if (strstr(function, functions[i].part))
			return functions[i].call;
	}
	return (struct gputop_blocking_call){ .kind = GPUTOP_WAIT_OTHER };
}
