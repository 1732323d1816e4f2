/*
 * Decides when a batch finishes. Normally that is once `latency` more have been submitted, or as
 * soon as somebody waits for it, so results arrive frames late and tests take no time. With
 * `real_time` it is when its draws would have ended.
 */
#include "tests/sim/sim.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* A program that polls a result in memory submits nothing more, and makes no system call. */
#define IDLE_FINISH_NS (250 * GPUTOP_NS_PER_MS)

static struct sim_batch *oldest;
static struct sim_batch *newest;
static uint64_t submitted;
static uint64_t finished;
static pid_t finisher_process;

static void
finish_oldest(void)
{
	struct sim_batch *batch = oldest;

	if (!sim_setting("gpu_writes_nothing"))
		sim_gpu_run(batch);
	finished = batch->number;
	oldest = batch->next;
	for (size_t i = 0; i < batch->binding_count; i++)
		sim_buffer_release(batch->bindings[i].buffer);
	free(batch);
}

static void
finish_due(void)
{
	while (oldest && oldest->due_ns <= gputop_now_ns())
		finish_oldest();
}

static void
sleep_unlocked(int64_t until_ns)
{
	struct timespec until = { until_ns / GPUTOP_NS_PER_S, until_ns % GPUTOP_NS_PER_S };

	sim_unlock();
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	sim_lock();
}

static void *
finish_in_background(__attribute__((unused)) void *unused)
{
	int64_t nap_ns = sim_machine()->real_time ? SIM_DRAW_NS : IDLE_FINISH_NS;

	sim_lock();
	for (;;) {
		finish_due();
		sleep_unlocked(oldest ? oldest->due_ns : gputop_now_ns() + nap_ns);
	}
	return NULL;
}

static void
start_finisher(void)
{
	sigset_t all;
	sigset_t saved;
	pthread_t thread;

	if (finisher_process == getpid())
		return;
	finisher_process = getpid();
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	if (pthread_create(&thread, NULL, finish_in_background, NULL) == 0) {
		pthread_setname_np(thread, "simulated-gpu");
		pthread_detach(thread);
	}
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

uint64_t
sim_queue_submit(struct sim_batch *batch)
{
	const struct sim_machine *machine = sim_machine();

	batch->next = NULL;
	batch->number = ++submitted;
	batch->submitted_ns = gputop_now_ns();
	if (machine->real_time)
		batch->due_ns = MAX(batch->submitted_ns, oldest ? newest->due_ns : 0) +
				sim_gpu_cost_ns(batch);
	else
		batch->due_ns = batch->submitted_ns + IDLE_FINISH_NS;
	for (size_t i = 0; i < batch->binding_count; i++) {
		batch->bindings[i].buffer->references++;
		batch->bindings[i].buffer->last_batch = batch->number;
	}
	*(oldest ? &newest->next : &oldest) = batch;
	newest = batch;

	while (!machine->real_time && oldest && submitted - finished > machine->latency)
		finish_oldest();
	if (oldest)
		start_finisher();
	return submitted;
}

bool
sim_queue_is_done(uint64_t number)
{
	finish_due();
	return number <= finished;
}

int
sim_queue_wait(uint64_t number, int64_t deadline_ns)
{
	while (!sim_queue_is_done(number)) {
		if (deadline_ns <= gputop_now_ns())
			return -ETIME;
		if (sim_machine()->real_time)
			sleep_unlocked(MIN(oldest->due_ns, deadline_ns));
		else
			finish_oldest();
	}
	return 0;
}
