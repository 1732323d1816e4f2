/*
 * One thread's timer on its own CPU clock. Such a timer runs out only while the thread runs, and
 * the kernel signals it on the way back to user mode, so it cuts no system call short.
 */
#pragma once

#include "wrapper/cpu/link.h"

#include <ucontext.h>

#define GPUTOP_SIGNAL_STACK_BYTES (64U << 10)

struct gputop_cpu_sampler {
	/* First, so that the guard page under the sampler lies under it. */
	_Alignas(16) unsigned char signal_stack[GPUTOP_SIGNAL_STACK_BYTES];
	_Alignas(8) unsigned char record[sizeof(struct gputop_cpu_sample_record) +
					 GPUTOP_CPU_STACK_BYTES];
	struct gputop_link link;
	pid_t tid;
	int timer;
	bool running;
	int64_t sampled_cpu_ns;
	int64_t unsampled_ns; /* what its last thread ran for after its last sample */
	bool lent_stack;      /* the thread had no signal stack of its own */
	char name[16];
	/* Between these, the thread's stack can be read without asking the kernel. */
	uintptr_t stack_low, stack_high;

	/* What a new thread is to run. */
	void *routine;
	void *argument;
	size_t stack_bytes;
};

/* These two leave malloc() alone. A sampler that is freed serves a later thread if it can. */
struct gputop_cpu_sampler *gputop_sampler_new(void);
void gputop_sampler_free(struct gputop_cpu_sampler *sampler);

/* The rest is for the sampler's own thread. */

void gputop_sampler_start(struct gputop_cpu_sampler *sampler, uint32_t interval_us);

/* In the signal handler. */
void gputop_sampler_sample(struct gputop_cpu_sampler *sampler, const ucontext_t *context);

/* Takes back the signal stack. Returns false if the thread is on it: then keep the sampler. */
bool gputop_sampler_leave(struct gputop_cpu_sampler *sampler);

/* Ends the timer, with a THREAD_END or PROCESS_END record. */
void gputop_sampler_stop(struct gputop_cpu_sampler *sampler, enum gputop_cpu_record_type type);

/* In a forked child, which has no timer, and channels that are its parent's. Takes NULL too. */
void gputop_sampler_forget_parent(struct gputop_cpu_sampler *sampler);
