/* What kind of wait a system call is. */
#pragma once

#include "protocol/cpu_waits.h"

#include <stdint.h>

enum gputop_call_argument {
	GPUTOP_ARGUMENT_NONE,
	GPUTOP_ARGUMENT_FD,          /* the first is a descriptor */
	GPUTOP_ARGUMENT_FIRST_PATH,  /* the first points to a path */
	GPUTOP_ARGUMENT_SECOND_PATH, /* the second does */
	GPUTOP_ARGUMENT_FIRST_COUNT, /* the first counts descriptors: with none, it is a sleep */
	GPUTOP_ARGUMENT_SECOND_COUNT,
};

struct gputop_blocking_call {
	const char *name; /* NULL if it is not known */
	enum gputop_wait_kind kind;
	enum gputop_call_argument argument;
};

/* By this architecture's number. The kernel gives -1 for a thread that is in no call. */
struct gputop_blocking_call gputop_call_by_number(long number);

/* By the kernel function that /proc/PID/wchan names. It names a family of calls at best. */
struct gputop_blocking_call gputop_call_by_wchan(const char *function);
