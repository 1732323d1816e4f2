/* For a build without CPU profiling. It still reads captures that have CPU data. */
#include "launcher/cpu/cpu.h"
#include "util/memory.h"

#include <errno.h>

#define ABSENT "this gputop was built without CPU profiling, which needs libdw on x86-64 or aarch64"

char *
gputop_cpu_perf_obstacle(void)
{
	return gputop_strdup(ABSENT);
}

static int
refuse(struct gputop_error *error)
{
	return gputop_cpu_requested() ? gputop_fail(error, -ENOTSUP, "--cpu: " ABSENT) : 0;
}

static int
set_environment(struct gputop_environment *environment, struct gputop_error *error)
{
	(void)environment;
	return refuse(error);
}

static int
open_service(void *state, struct gputop_live *live, struct gputop_error *error)
{
	(void)state, (void)live;
	return refuse(error);
}

const struct gputop_service gputop_cpu_service = {
	.environment = set_environment,
	.open = open_service,
};

/* No channel has kind 0. */
const struct gputop_decoder gputop_cpu_decoder;

const struct gputop_service gputop_waits_service;

uint32_t
gputop_cpu_stack_of_snapshot(struct gputop_live *live, pid_t pid, const uint64_t *registers,
			     const void *stack, size_t stack_bytes)
{
	(void)live, (void)pid, (void)registers, (void)stack, (void)stack_bytes;
	return GPUTOP_NONE;
}

static int
refuse_symbolize(const struct gputop_words *operands, struct gputop_error *error)
{
	(void)operands;
	return gputop_fail(error, -ENOTSUP, "symbolize: " ABSENT);
}

const struct gputop_command gputop_symbolize_command = {
	.name = "symbolize",
	.usage = "FILE",
	.summary = "name the stripped code in a capture's stacks (not in this build)",
	.groups = (const struct gputop_option_group *const[]){ NULL },
	.run = refuse_symbolize,
};
