/* Builds CPU data from descriptions. Times are in milliseconds. */
#pragma once

#include "model/cpu/summary.h"
#include "tests/core/script.h"

#define RANGE(begin, end) (&(struct gputop_range){ MS(begin), MS(end) })

/* An empty session on a machine with four CPUs, whose threads 0 to 2 live from time 0. */
struct gputop_session *rig_session(const struct gputop_retention *retention);

/* Gives a session those CPUs and threads. Their process is `pid`, and their ids count from it. */
void rig_prepare(struct gputop_session *session, int32_t pid);

/* "main;draw;gl": callers first. A function is in "libgl.so" if it begins with gl, else in "app".
 */
uint32_t rig_stack(struct gputop_cpu *cpu, const char *path);

/* One sample for each millisecond from `begin` up to `end`. */
void rig_samples(struct gputop_cpu *cpu, uint32_t thread, int begin, int end, const char *path,
		 uint32_t task_kind);

void rig_span(struct gputop_cpu *cpu, uint32_t thread, double begin, double end, double running);

/* Ends the run at `end`, and commits. */
void rig_commit(struct gputop_session *session, double end);
