/*
 * The records of a CPU channel. Each thread has one for its timer samples and one for its ITT
 * marks, so a signal handler never meets a half-written record. A channel's id is its thread's.
 * When a thread ends, a later one can take over its timer's channel.
 *
 * Text ends with a NUL. It can hold any other byte.
 */
#pragma once

#include "protocol/record.h"

/* The timer's period in microseconds of a thread's CPU time. */
#define GPUTOP_ENV_CPU_INTERVAL "GPUTOP_CPU_INTERVAL_US"

#define GPUTOP_CPU_TIMER_LIBRARY "libgputop-timer.so"
#define GPUTOP_CPU_ITT_LIBRARY "libgputop-itt.so"

/* Just under 16 KiB, so that two samples fit in a ring block. */
#define GPUTOP_CPU_STACK_BYTES 16000U
#define GPUTOP_CPU_MAX_THREAD_KINDS 4096U /* of tasks and frames, in one channel */
#define GPUTOP_CPU_TEXT_BYTES 256U        /* of a domain's, task's or thread's name */

/* Registers are numbered as in DWARF, with the program counter last. */
#ifdef __aarch64__
#define GPUTOP_CPU_FP 29
#define GPUTOP_CPU_SP 31
#define GPUTOP_CPU_PC 32
#else
#define GPUTOP_CPU_FP 6
#define GPUTOP_CPU_SP 7
#define GPUTOP_CPU_PC 16
#endif
#define GPUTOP_CPU_REGISTERS (GPUTOP_CPU_PC + 1)

enum gputop_cpu_record_type {
	/* In the catalog, where a text record's time is 0. */
	GPUTOP_CPU_TIMER = 1, /* usage record, of when the timer started; value: its period in us */
	GPUTOP_CPU_TASK_KIND, /* text record: domain, then name; value: its number, from 0 up */
	GPUTOP_CPU_FRAME_KIND, /* likewise, numbered with the task kinds */
	/* In the ring. */
	GPUTOP_CPU_NAME,    /* text record: the thread's */
	GPUTOP_CPU_MAPPING, /* text record: a line of /proc/self/maps */
	GPUTOP_CPU_SAMPLE,
	GPUTOP_CPU_THREAD_END,  /* usage record */
	GPUTOP_CPU_PROCESS_END, /* usage record */
	GPUTOP_CPU_TASK_BEGIN,  /* mark record; value: the kind */
	GPUTOP_CPU_TASK_END,    /* mark record: the thread's innermost task */
	GPUTOP_CPU_OPEN,        /* keyed record: a frame, or a task that does not nest */
	GPUTOP_CPU_CLOSE,       /* keyed record, from any thread */
	GPUTOP_CPU_STRETCH,     /* keyed record, with the time of its beginning as the key */
	GPUTOP_CPU_PAUSE,       /* mark record */
	GPUTOP_CPU_RESUME,      /* mark record */
	GPUTOP_CPU_NEXT_THREAD, /* usage record; value: the id of the thread that takes over */
};

struct gputop_cpu_mark_record {
	struct gputop_record header;
	int64_t time_ns;
};

struct gputop_cpu_keyed_record {
	struct gputop_record header; /* value: the kind */
	int64_t time_ns;
	uint64_t key;
};

struct gputop_cpu_text_record {
	struct gputop_record header;
	int64_t time_ns;
	char text[];
};

/* Counted from the start of the thread. */
struct gputop_cpu_usage {
	int64_t cpu_ns;
	uint32_t waits;
	uint32_t preemptions;
};

struct gputop_cpu_usage_record {
	struct gputop_record header;
	int64_t time_ns;
	struct gputop_cpu_usage usage;
};

struct gputop_cpu_sample_record {
	struct gputop_record header; /* value: the CPU time since the last sample, in ns */
	int64_t time_ns;
	struct gputop_cpu_usage usage;
	int64_t tid; /* for a reader that missed the NEXT_THREAD record */
	uint64_t registers[GPUTOP_CPU_REGISTERS];
	uint64_t stack[]; /* from the stack pointer up */
};

_Static_assert(sizeof(struct gputop_cpu_mark_record) == 16, "wire size");
_Static_assert(sizeof(struct gputop_cpu_keyed_record) == 24, "wire size");
_Static_assert(sizeof(struct gputop_cpu_usage_record) == 32, "wire size");
_Static_assert(sizeof(struct gputop_cpu_sample_record) + GPUTOP_CPU_STACK_BYTES <= 16384,
	       "two to a block");
