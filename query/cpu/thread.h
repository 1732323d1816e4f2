/* Worker threads. */
#pragma once

#include <pthread.h>
#include <signal.h>

/* Starts a thread that leaves all signals to the event loop. Returns 0 or a negative errno. */
static inline int
gputop_start_worker(pthread_t *thread, const char *name, void *(*work)(void *), void *data)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int error = pthread_create(thread, NULL, work, data);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!error)
		pthread_setname_np(*thread, name);
	return -error;
}
