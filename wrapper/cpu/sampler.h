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
	int timer;
	bool running;
	int64_t sampled_cpu_ns;
	char name[16];
	/* Between these, the thread's stack can be read without asking the kernel. */
	uintptr_t stack_low, stack_high;

	/* What a new thread is to run. */
	void *routine;
	void *argument;
	size_t stack_bytes;
};

/* These two leave malloc() alone. */
struct gputop_cpu_sampler *gputop_sampler_new(void);
void gputop_sampler_free(struct gputop_cpu_sampler *sampler);

/* The rest is for the sampler's own thread. */

void gputop_sampler_start(struct gputop_cpu_sampler *sampler, uint32_t interval_us);

/* In the signal handler. */
void gputop_sampler_sample(struct gputop_cpu_sampler *sampler, const ucontext_t *context);

/* Ends the timer, with a THREAD_END or PROCESS_END record. */
void gputop_sampler_stop(struct gputop_cpu_sampler *sampler, enum gputop_cpu_record_type type);

/* In a forked child, which has no timer, and a channel that is its parent's. */
void gputop_sampler_forget_parent(struct gputop_cpu_sampler *sampler);
