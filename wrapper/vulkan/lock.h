/* A mutex that is free when zeroed. A frame takes it ten times, and libc's is slower. */
#pragma once

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	GPUTOP_VK_FREE,
	GPUTOP_VK_HELD,
	GPUTOP_VK_AWAITED, /* held, and a thread may be asleep on it */
};

static __attribute__((cold, noinline, unused)) void
gputop_vk_mutex_await(atomic_int *mutex)
{
	int saved_errno = errno;

	while (atomic_exchange(mutex, GPUTOP_VK_AWAITED) != GPUTOP_VK_FREE)
		syscall(SYS_futex, mutex, FUTEX_WAIT_PRIVATE, GPUTOP_VK_AWAITED, NULL);
	errno = saved_errno;
}

static inline void
gputop_vk_mutex_lock(atomic_int *mutex)
{
	int state = GPUTOP_VK_FREE;

	if (!atomic_compare_exchange_strong(mutex, &state, GPUTOP_VK_HELD))
		gputop_vk_mutex_await(mutex);
}

static inline void
gputop_vk_mutex_unlock(atomic_int *mutex)
{
	if (__builtin_expect(atomic_exchange(mutex, GPUTOP_VK_FREE) == GPUTOP_VK_AWAITED, 0))
		syscall(SYS_futex, mutex, FUTEX_WAKE_PRIVATE, 1);
}
