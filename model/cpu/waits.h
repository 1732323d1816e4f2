/*
 * What rendering threads waited for. The viewer looks at each from outside: now and then in
 * ordinary frames, and often while a frame is overdue. It needs no --cpu.
 */
#pragma once

#include "model/range.h"
#include "protocol/cpu_waits.h"
#include "util/index.h"
#include "util/series.h"

struct gputop_cpu;

#define GPUTOP_MAX_WAIT_PLACES 65536U

/* "running", "starved", "sleep", "io", "lock", "events", "driver", "display", "other". */
extern const char *const gputop_wait_kind_names[GPUTOP_WAIT_KIND_COUNT];

/* Where a thread was seen. Equal places have one number. A text that is not known is NULL. */
struct gputop_wait_place {
	const char *call;         /* "read", or for a futex "pthread_mutex_lock" */
	const char *target;       /* "pipe", "socket", or a file's path */
	const char *api_function; /* the GL or Vulkan function that it was under */
	const char *caller;       /* the program's innermost function: "load_level" */
	uint32_t stack;           /* for gputop_cpu_stack_names(), or GPUTOP_NONE */
	enum gputop_wait_kind kind;
};

struct gputop_look {
	int64_t time_ns;
	int32_t pid, tid;
	uint32_t weight_ns; /* the time before it that it stands for */
	uint32_t place;
};

struct gputop_waits {
	struct gputop_series places; /* only grows */
	struct gputop_series looks;  /* in order of time; forgets its start */
	/* Live, looks at later times are still being unwound. INT64_MAX if none is. */
	int64_t complete_ns;

	struct gputop_index place_index, tally_index;
	struct gputop_wait_tally *tallies; /* the run's, by thread and place */
};

/* What the looks at one thread found in some time. */
struct gputop_wait_summary {
	int64_t look_count; /* with 0, nothing is known */
	int64_t looks[GPUTOP_WAIT_KIND_COUNT];
	/* Of the time, adding up to 1. Looks are not evenly spaced, so prefer these to counts. */
	double share[GPUTOP_WAIT_KIND_COUNT];
	uint32_t places[GPUTOP_WAIT_KIND_COUNT]; /* the commonest of each kind, or GPUTOP_NONE */
	uint32_t blocked_place; /* that of the commonest blocked kind, or GPUTOP_NONE */
};

/*
 * Finds or adds a place, and copies its texts. A stack decides `api_function` and `caller`. Past
 * the limit, only the kind is kept.
 */
uint32_t gputop_waits_add_place(struct gputop_cpu *cpu, struct gputop_wait_place place);

/* Returns false, and adds nothing, for a look out of order or one that makes no sense. */
bool gputop_waits_add_look(struct gputop_cpu *cpu, const struct gputop_look *look);

/* Returns NULL for GPUTOP_NONE. The texts last as long as the session, the pointer until an add. */
const struct gputop_wait_place *gputop_waits_place(const struct gputop_cpu *cpu, uint32_t place);

/* Covers the looks in `range` that are in memory or, for NULL, the run's committed ones. */
struct gputop_wait_summary gputop_waits_summarize(const struct gputop_cpu *cpu, int32_t pid,
						  int32_t tid, const struct gputop_range *range);

/* How many of those same looks found the thread at `place`. */
int64_t gputop_waits_count(const struct gputop_cpu *cpu, int32_t pid, int32_t tid,
			   const struct gputop_range *range, uint32_t place);

/* For struct gputop_cpu, which owns the waits. */
void gputop_waits_init(struct gputop_waits *waits);
void gputop_waits_commit(struct gputop_waits *waits, struct gputop_range counted, size_t keep);
void gputop_waits_free(struct gputop_waits *waits);
