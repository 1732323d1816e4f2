/*
 * Each process's GPU objects over time, as its probe estimates them. Processes and groups are only
 * ever added, so pointers to processes and numbers of groups stay good.
 */
#pragma once

#include "model/memory/sources.h"
#include "model/session.h"
#include "protocol/object_records.h"

#define GPUTOP_MAX_MEMORY_PROCESSES 1024U
#define GPUTOP_MAX_ORIGINS 4096U             /* in one process; then the oldest are replaced */
#define GPUTOP_MAX_FIGURE (INT64_C(1) << 50) /* bytes or frames: all groups' can be summed */
/* How many whole censuses a process keeps, spread over the run. */
#define GPUTOP_KEPT_CENSUSES 96U

/* Objects of one kind, shape and label. */
struct gputop_object_group {
	enum gputop_object_kind kind;
	bool is_placed; /* in allocations, which the totals count instead */
	char *shape;    /* "512x512 RGBA8", "buffer of 32 to 64 KiB", "framebuffer" */
	char *label;    /* with '#' for each number; this and the next can be "" */
	char *heap;
};

/* A process's objects at one moment. */
struct gputop_census {
	int64_t time_ns;
	int64_t frames;     /* that the process had ended */
	bool at_frame_end;  /* so it holds no temporary objects, and no half-done loading or exit */
	int64_t peak_bytes; /* since the process began */
	uint32_t count;
	struct gputop_group_figures *figures;
};

struct gputop_memory_level {
	int64_t time_ns;
	int64_t bytes;
	int64_t peak_bytes; /* since the level before */
};

/* Where one object was made. */
struct gputop_object_origin {
	int64_t time_ns;     /* of the last census before it was made */
	uint32_t group;      /* GPUTOP_NONE once that is in doubt */
	uint32_t stack;      /* for gputop_cpu_stack_names(), or GPUTOP_NONE */
	int64_t freed_after; /* so many frames; GPUTOP_UNKNOWN while it lives */
	bool changed;        /* since the last commit */
};

struct gputop_memory_process {
	uint32_t number; /* from 0 */
	int32_t pid;
	int64_t untracked; /* objects that were made past GPUTOP_MAX_OBJECTS */
	bool changed;      /* that or an origin did, since the last commit */
	struct gputop_series groups;
	struct gputop_object_origin *origins;
	size_t origin_count;

	/* The censuses since the last commit. Each lists only the groups that changed. */
	struct gputop_census *fresh;
	size_t fresh_count;
	/* In these, `figures` is indexed by group, and lacks only groups that came later. */
	struct gputop_census latest; /* committed */
	struct gputop_census *kept;  /* from the session's range, and the last before it */
	size_t kept_count;

	struct gputop_series levels; /* one for each committed census; it forgets its start */
	int64_t peak_bytes;          /* in the session's range */
};

struct gputop_memory {
	struct gputop_session *session;
	struct gputop_memory_process **processes;
	size_t process_count;
	struct gputop_shader_sources sources;
};

struct gputop_memory *gputop_memory_new(struct gputop_session *session);
void gputop_memory_commit(struct gputop_memory *memory);
void gputop_memory_free(struct gputop_memory *memory);

/* Returns NULL, with a notice, past the limit. */
struct gputop_memory_process *gputop_memory_add_process(struct gputop_memory *memory, int32_t pid);

/* These copy what they are given. They return false, and add nothing, if it cannot be right. */
bool gputop_memory_add_group(struct gputop_memory_process *process, enum gputop_object_kind kind,
			     bool is_placed, const char *const shape_label_and_heap[3]);
bool gputop_memory_add_census(struct gputop_memory_process *process,
			      const struct gputop_census *census);
/* `slot` is that of an earlier origin, or the count. */
bool gputop_memory_set_origin(struct gputop_memory_process *process, size_t slot,
			      struct gputop_object_origin origin);

static inline const struct gputop_object_group *
gputop_memory_group(const struct gputop_memory_process *process, uint32_t group)
{
	return gputop_series_at(&process->groups, group);
}

/* These three are for a census whose figures are indexed by group. */
static inline struct gputop_group_figures
gputop_census_figures(const struct gputop_census *census, uint32_t group)
{
	return group < census->count ? census->figures[group]
				     : (struct gputop_group_figures){ group };
}

void gputop_census_apply(struct gputop_census *census, const struct gputop_census *changes);

int64_t gputop_census_bytes(const struct gputop_memory_process *process,
			    const struct gputop_census *census);

/* The index of the level that holds at `time_ns`, or else 0. */
size_t gputop_memory_level_at(const struct gputop_memory_process *process, int64_t time_ns);
/* Until the next level; the last holds for as long as a running process takes to give another. */
int64_t gputop_memory_level_end_ns(const struct gputop_memory_process *process, size_t level);

/* The driver's own figure for a process, in one of a device's samples; or NAN. */
struct gputop_device_sample;
double gputop_driver_memory_bytes(const struct gputop_device_sample *sample, int32_t pid);
