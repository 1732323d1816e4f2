/*
 * CPU events, as they travel inside gputop. The kernel's records and a program's channels both
 * become events; query/cpu puts them in order and unwinds them; the model assembles them.
 */
#pragma once

#include "protocol/cpu_code.h"
#include "protocol/cpu_records.h"

#include <stdbool.h>
#include <stddef.h>

#define GPUTOP_CPU_MAX_FRAMES 254U

/* Stand-ins for functions. Code with no symbol is "MODULE+0xSTART", or else "[MODULE]". */
#define GPUTOP_CPU_KERNEL "[kernel]"
#define GPUTOP_CPU_JIT "[JIT code]"
#define GPUTOP_CPU_UNKNOWN "[unknown]"
#define GPUTOP_CPU_TRUNCATED "[truncated]" /* the root of a stack that was cut short */

enum gputop_cpu_event_type {
	GPUTOP_CPU_EVENT_START, /* parent; each is matched by one EXIT */
	GPUTOP_CPU_EVENT_EXIT,
	GPUTOP_CPU_EVENT_THREAD_END, /* it is about to exit, which may be noticed much later */
	GPUTOP_CPU_EVENT_PROCESS_END,
	GPUTOP_CPU_EVENT_NAME, /* payload: text */
	GPUTOP_CPU_EVENT_EXEC,
	GPUTOP_CPU_EVENT_MAP, /* payload: struct gputop_cpu_mapping */
	GPUTOP_CPU_EVENT_RUN,
	GPUTOP_CPU_EVENT_BLOCK,
	GPUTOP_CPU_EVENT_PREEMPT,
	GPUTOP_CPU_EVENT_USAGE, /* usage: stands in for the three above */
	/* sample; payload: struct gputop_cpu_snapshot, and once unwound struct gputop_cpu_trace */
	GPUTOP_CPU_EVENT_SAMPLE,
	GPUTOP_CPU_EVENT_TASK_BEGIN, /* task; these five are as the records of the same names */
	GPUTOP_CPU_EVENT_TASK_END,
	GPUTOP_CPU_EVENT_OPEN,
	GPUTOP_CPU_EVENT_CLOSE,
	GPUTOP_CPU_EVENT_STRETCH,
	GPUTOP_CPU_EVENT_TASKS_LOST, /* the thread's open tasks are no longer known */
	GPUTOP_CPU_EVENT_PAUSE,
	GPUTOP_CPU_EVENT_RESUME,
	/* stack; payload as for a sample. Its process's mappings are read when they are needed. */
	GPUTOP_CPU_EVENT_STACK,
	GPUTOP_CPU_EVENT_READING, /* payload: the model's struct gputop_cpu_reading */
};

struct gputop_cpu_event {
	int64_t time_ns;
	enum gputop_cpu_event_type type;
	int32_t pid, tid;
	uint32_t order; /* keeps events of one time in the order in which they came */
	union {
		struct {
			int32_t pid, tid; /* 0: none to inherit from */
		} parent;
		struct gputop_cpu_usage usage;
		struct {
			uint32_t weight_ns;
			bool in_kernel;
		} sample;
		struct {
			uint64_t serial; /* the sender's own */
			bool is_unusual; /* worth reading the mappings again for */
		} stack;
		struct {
			uint64_t key;
			uint32_t kind; /* the model's */
		} task;
	};
	void *payload; /* one allocation, owned by the event; or NULL */
};

/* Executable memory. */
struct gputop_cpu_mapping {
	uint64_t begin, end;
	uint64_t offset;
	uint64_t inode;
	char path[];
};

/* Stands for a frame pointer that is not known. Nothing is ever mapped this low. */
#define GPUTOP_CPU_UNKNOWN_FP 0x800U

struct gputop_cpu_snapshot {
	uint64_t registers[GPUTOP_CPU_REGISTERS];
	size_t stack_bytes; /* with 0, only the program counter counts */
	unsigned char stack[];
};

/* A place in the code. Equal places are one object, which lasts as long as its resolver. */
struct gputop_cpu_site {
	const char *function;
	const char *module;
	const char *file; /* NULL if it is not known */
	uint32_t line;
	/* Where symbols or lines are missing: an address in the file, and its build id. Else 0. */
	uint32_t address;
	const char *build_id;
	enum gputop_code_owner owner;
	uint32_t memo; /* the reader's own; 0 at first */
};

struct gputop_cpu_trace {
	size_t count;
	struct gputop_cpu_site *sites[]; /* leaf first */
};

/* A zeroed struct is empty. */
struct gputop_cpu_events {
	struct gputop_cpu_event *items;
	size_t count;
	size_t bytes; /* in memory, with the payloads */
	int64_t lost; /* by the source, or for lack of memory */
};

struct gputop_cpu_snapshot *gputop_cpu_snapshot_new(const uint64_t *registers, const void *stack,
						    size_t stack_bytes);

/* Takes over the payload. */
void gputop_cpu_events_add(struct gputop_cpu_events *events, struct gputop_cpu_event event);

/* Adds an event with a copy of at most `max_bytes` of `text` as its payload. */
void gputop_cpu_events_add_text(struct gputop_cpu_events *events, struct gputop_cpu_event event,
				const char *text, size_t max_bytes);

/* Adds a MAP event, with a path of at most `max_bytes`. */
void gputop_cpu_events_add_mapping(struct gputop_cpu_events *events, struct gputop_cpu_event event,
				   const struct gputop_cpu_mapping *mapping, const char *path,
				   size_t max_bytes);

/* Adds a SAMPLE event, with a copy of the registers, if any, and of the stack. */
void gputop_cpu_events_add_sample(struct gputop_cpu_events *events, struct gputop_cpu_event event,
				  const uint64_t *registers, const void *stack, size_t stack_bytes);

/* Moves the first `count` events, and the count of lost ones, to the end of `to`. */
void gputop_cpu_events_move(struct gputop_cpu_events *to, struct gputop_cpu_events *from,
			    size_t count);

/* Sorts by time, and returns how many events are at or before `time_ns`. */
size_t gputop_cpu_events_sort(struct gputop_cpu_events *events, int64_t time_ns);

void gputop_cpu_events_free(struct gputop_cpu_events *events);
