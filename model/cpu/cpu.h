/*
 * What the CPUs did: stack samples, each thread's running time, and ITT tasks. Things are named
 * by their index, which never changes. The summary, trees and lanes have headers of their own.
 */
#pragma once

#include "model/cpu/waits.h"
#include "model/frames/hitch.h"
#include "model/session.h"
#include "protocol/cpu_events.h"

/* Past a limit, the gputop_cpu_add_*() functions return GPUTOP_NONE. */
#define GPUTOP_CPU_MAX_THREADS 65536U
#define GPUTOP_CPU_MAX_SYMBOLS (1U << 20) /* of modules, files, functions and locations, each */
#define GPUTOP_CPU_MAX_STACKS (1U << 21)
#define GPUTOP_CPU_MAX_DEPTH 256U
#define GPUTOP_CPU_MAX_TASK_KINDS 65536U
#define GPUTOP_CPU_MAX_TASK_DEPTH 64U
#define GPUTOP_CPU_MAX_NAME_BYTES 4096U /* longer names are cut */
#define GPUTOP_CPU_MAX_SPAN_NS (250 * GPUTOP_NS_PER_MS)

/* Captures store these: values go only at the end. */
enum gputop_cpu_method {
	GPUTOP_CPU_METHOD_NONE,
	GPUTOP_CPU_METHOD_PERF,
	GPUTOP_CPU_METHOD_TIMER,
	GPUTOP_CPU_METHOD_COUNT,
};

/* NULL, "perf", "timer". */
extern const char *const gputop_cpu_method_names[GPUTOP_CPU_METHOD_COUNT];

struct gputop_cpu_sampling {
	enum gputop_cpu_method method;
	int64_t interval_ns;  /* as asked for: the timer method gets no less than a kernel tick */
	int64_t lost_records; /* samples, switches and task marks that gputop was too slow for */
};

struct gputop_cpu_thread {
	int32_t pid;
	int32_t tid;
	char *name;
	int64_t begin_ns;
	int64_t end_ns; /* GPUTOP_UNKNOWN while it lives */
	bool changed;   /* since the last commit */
};

struct gputop_cpu_module {
	const char *name; /* the path's last part */
	const char *path;
	enum gputop_code_owner owner;
};

struct gputop_cpu_function {
	const char *name; /* demangled */
	uint32_t module;
};

struct gputop_cpu_location {
	uint32_t function;
	uint32_t file; /* GPUTOP_NONE without debug information */
	uint32_t line; /* then 0 */
	/* For `gputop symbolize`, if the name or the line is missing: where in which file. Else 0.
	 */
	uint32_t address;
	uint32_t build;
	uint32_t same_line; /* the model's: equal for locations that differ only in those two */
};

/* A stack is its leaf and the stack that called it. */
struct gputop_cpu_stack {
	uint32_t location;
	uint32_t caller; /* a lower index, or GPUTOP_NONE */
	uint32_t depth;  /* from 1 */
};

struct gputop_cpu_task_kind {
	const char *domain;
	const char *name;
	bool is_frame; /* an ITT frame, not a task; its name is "frame" */
};

struct gputop_cpu_sample {
	int64_t time_ns;
	uint32_t weight_ns; /* the CPU time that it stands for */
	uint32_t thread;
	uint32_t stack;
	uint32_t task_kind; /* of the thread's innermost task, or GPUTOP_NONE */
};

/*
 * A stretch, of at most GPUTOP_CPU_MAX_SPAN_NS, in which a thread wanted a CPU. Brief or unseen
 * waits are folded into it, so the two times can add up to less than its length. Outside its
 * spans a thread waits.
 */
struct gputop_cpu_span {
	int64_t begin_ns;
	int64_t end_ns;
	uint32_t thread;
	uint32_t running_ns;
	uint32_t preempted_ns; /* ready to run, while others had the CPUs */
	uint32_t waits;        /* voluntary context switches */
	uint32_t preemptions;  /* the other context switches */
};

/* One run of an ITT task or frame. */
struct gputop_cpu_task {
	int64_t begin_ns;
	int64_t end_ns;
	uint32_t thread;
	uint32_t kind;
	uint32_t depth; /* from 0; frames do not nest, and have 0 */
};

/* Readings over about a tenth of a second. Each can be unknown. */
struct gputop_cpu_reading {
	int64_t begin_ns;
	int64_t end_ns;
	int64_t instructions; /* the program's */
	int64_t cycles;
	double system_busy_pct; /* of all the machine's CPUs, by every process */
	double frequency_mhz;   /* of the busy CPUs */
};

/* Each numbers its keys as the series of the same name does. */
struct gputop_cpu_indexes {
	struct gputop_index texts;
	struct gputop_index modules, files, builds, functions, locations, stacks, task_kinds;
	struct gputop_index lines; /* numbers `same_line` */
};

struct gputop_cpu {
	struct gputop_session *session;
	struct gputop_cpu_sampling sampling;
	bool changed; /* `sampling` did, since the last commit */

	struct gputop_cpu_thread *threads;
	uint32_t thread_count;

	/* These only grow, and an item refers only to earlier ones. */
	struct gputop_series modules;
	struct gputop_series files;  /* of const char * */
	struct gputop_series builds; /* likewise: build ids, in hexadecimal */
	struct gputop_series functions;
	struct gputop_series locations;
	struct gputop_series stacks;
	struct gputop_series task_kinds;

	/* These forget their start. Samples are in order of time, the others of end_ns. */
	struct gputop_series samples;
	struct gputop_series spans;
	struct gputop_series tasks;
	struct gputop_series readings;
	int64_t forgotten_ns;    /* samples or spans from before this have left memory */
	int64_t longest_task_ns; /* how far past a range to look for tasks that began in it */

	struct gputop_waits waits;

	struct gputop_cpu_indexes *indexes;
	struct gputop_cpu_totals *totals;
	struct gputop_cpu_hitches *hitches;
};

struct gputop_cpu *gputop_cpu_new(struct gputop_session *session);
void gputop_cpu_commit(struct gputop_cpu *cpu);
void gputop_cpu_free(struct gputop_cpu *cpu);

static inline bool
gputop_cpu_has_data(const struct gputop_cpu *cpu)
{
	return cpu->sampling.method != GPUTOP_CPU_METHOD_NONE || cpu->thread_count > 0;
}

/* The part of `range` that the data covers. Live, it comes a little after the time it is about. */
struct gputop_range gputop_cpu_known_part(const struct gputop_cpu *cpu, struct gputop_range range);

/* The same, less the time whose samples or spans have left memory. */
struct gputop_range gputop_cpu_kept_part(const struct gputop_cpu *cpu, struct gputop_range range);

/* Always adds: the kernel reuses thread ids. */
uint32_t gputop_cpu_add_thread(struct gputop_cpu *cpu, int32_t pid, int32_t tid, int64_t begin_ns);
void gputop_cpu_name_thread(struct gputop_cpu *cpu, uint32_t thread, const char *name);

/* Returns a clean copy that lasts, at one address for equal texts; NULL past the limit. */
const char *gputop_cpu_intern(struct gputop_cpu *cpu, const char *text);

/* Each finds or adds, and copies its texts. A reference to nothing gives GPUTOP_NONE. */
uint32_t gputop_cpu_add_module(struct gputop_cpu *cpu, const char *path);
uint32_t gputop_cpu_add_file(struct gputop_cpu *cpu, const char *path);
uint32_t gputop_cpu_add_build(struct gputop_cpu *cpu, const char *build_id);
uint32_t gputop_cpu_add_function(struct gputop_cpu *cpu, const char *name, uint32_t module);
uint32_t gputop_cpu_add_location(struct gputop_cpu *cpu, struct gputop_cpu_location location);
uint32_t gputop_cpu_add_stack(struct gputop_cpu *cpu, uint32_t caller, uint32_t location);
uint32_t gputop_cpu_add_task_kind(struct gputop_cpu *cpu, const char *domain, const char *name,
				  bool is_frame);

/* Each returns false, and adds nothing, for an item out of order or one that makes no sense. */
bool gputop_cpu_add_sample(struct gputop_cpu *cpu, const struct gputop_cpu_sample *sample);
bool gputop_cpu_add_span(struct gputop_cpu *cpu, const struct gputop_cpu_span *span);
bool gputop_cpu_add_task(struct gputop_cpu *cpu, const struct gputop_cpu_task *task);
bool gputop_cpu_add_reading(struct gputop_cpu *cpu, const struct gputop_cpu_reading *reading);

/*
 * Call once for each hitch of the run's totals, as it is found. Samples come later than frames,
 * so this remembers the hitch until they have.
 */
void gputop_cpu_note_hitch(struct gputop_cpu *cpu, const struct gputop_stream *stream,
			   const struct gputop_hitch *hitch);

/* Call when summarizing: fills in the hitch's empty stack, if some stack explains it. */
void gputop_cpu_explain_hitch(const struct gputop_cpu *cpu, const struct gputop_stream *stream,
			      struct gputop_hitch *hitch);

/*
 * Returns a stack's functions for people, leaf first, as a hitch owns them; NULL if there are none.
 * All of the driver's frames become two: its innermost module, and the GL or Vulkan function.
 */
char **gputop_cpu_stack_names(const struct gputop_cpu *cpu, uint32_t stack, size_t *depth);

static inline const struct gputop_cpu_module *
gputop_cpu_module(const struct gputop_cpu *cpu, uint32_t module)
{
	return (const struct gputop_cpu_module *)cpu->modules.items + module;
}

/* Returns NULL for GPUTOP_NONE. */
static inline const char *
gputop_cpu_file(const struct gputop_cpu *cpu, uint32_t file)
{
	return file == GPUTOP_NONE ? NULL : ((const char *const *)cpu->files.items)[file];
}

static inline const struct gputop_cpu_function *
gputop_cpu_function(const struct gputop_cpu *cpu, uint32_t function)
{
	return (const struct gputop_cpu_function *)cpu->functions.items + function;
}

static inline const struct gputop_cpu_location *
gputop_cpu_location(const struct gputop_cpu *cpu, uint32_t location)
{
	return (const struct gputop_cpu_location *)cpu->locations.items + location;
}

static inline const struct gputop_cpu_stack *
gputop_cpu_stack(const struct gputop_cpu *cpu, uint32_t stack)
{
	return (const struct gputop_cpu_stack *)cpu->stacks.items + stack;
}

/* The index of the function at a stack's leaf. */
static inline uint32_t
gputop_cpu_leaf(const struct gputop_cpu *cpu, uint32_t stack)
{
	return gputop_cpu_location(cpu, gputop_cpu_stack(cpu, stack)->location)->function;
}

static inline const struct gputop_cpu_task_kind *
gputop_cpu_task_kind(const struct gputop_cpu *cpu, uint32_t kind)
{
	return (const struct gputop_cpu_task_kind *)cpu->task_kinds.items + kind;
}
