/* Threads that leave signals to the event loop's. */
#pragma once

#include <pthread.h>
#include <signal.h>

/* As pthread_create(), with every signal blocked in the new thread. Returns a negative errno. */
static inline int
gputop_thread_start(pthread_t *thread, void *(*run)(void *data), void *data)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int code = pthread_create(thread, NULL, run, data);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return -code;
}
