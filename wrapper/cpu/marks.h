/* Sends the calling thread's ITT marks to gputop. */
#pragma once

#include "wrapper/cpu/link.h"

/* A kind of task or frame. The texts are compared by address, and must stay as they are. */
struct gputop_mark_kind {
	const char *domain;
	const char *name; /* NULL for a frame */
};

/* Returns false if this program is not to be profiled. Call it before the rest. */
bool gputop_marks_setup(void);

/* A mark record; `kind` is NULL for those that have none. */
void gputop_mark(enum gputop_cpu_record_type type, const struct gputop_mark_kind *kind);

void gputop_mark_keyed(enum gputop_cpu_record_type type, const struct gputop_mark_kind *kind,
		       uint64_t key, int64_t time_ns);

void gputop_mark_thread_name(const char *name);
