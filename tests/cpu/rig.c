#include "tests/cpu/rig.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

void
rig_prepare(struct gputop_session *session, int32_t pid)
{
	gputop_session_set(session, GPUTOP_RUN_CPU_COUNT, "4");
	session->cpu->sampling = (struct gputop_cpu_sampling){ GPUTOP_CPU_METHOD_PERF, MS(1) };
	for (int32_t i = 0; i < 3; i++)
		gputop_cpu_add_thread(session->cpu, pid, pid + i, 0);
}

struct gputop_session *
rig_session(const struct gputop_retention *retention)
{
	struct gputop_session *session = gputop_session_new(retention);

	rig_prepare(session, 100);
	return session;
}

uint32_t
rig_stack(struct gputop_cpu *cpu, const char *path)
{
	char *names = gputop_strdup(path), *rest = names;
	uint32_t stack = GPUTOP_NONE;

	for (const char *name; (name = strsep(&rest, ";"));) {
		uint32_t module = gputop_cpu_add_module(
			cpu, strncmp(name, "gl", 2) ? "/bin/app" : "/lib/libgl.so");
		struct gputop_cpu_location location = { gputop_cpu_add_function(cpu, name, module),
							gputop_cpu_add_file(cpu, "/src/app.c"),
							(uint32_t)strlen(name) };

		stack = gputop_cpu_add_stack(cpu, stack, gputop_cpu_add_location(cpu, location));
	}
	free(names);
	return stack;
}

void
rig_samples(struct gputop_cpu *cpu, uint32_t thread, int begin, int end, const char *path,
	    uint32_t task_kind)
{
	struct gputop_cpu_sample sample = { 0, (uint32_t)MS(1), thread, rig_stack(cpu, path),
					    task_kind };

	for (int time = begin; time < end; time++) {
		sample.time_ns = MS(time);
		assert_true(gputop_cpu_add_sample(cpu, &sample));
	}
}

void
rig_span(struct gputop_cpu *cpu, uint32_t thread, double begin, double end, double running)
{
	struct gputop_cpu_span span = { MS(begin), MS(end), thread, (uint32_t)MS(running),
					.waits = 1 };

	assert_true(gputop_cpu_add_span(cpu, &span));
}

void
rig_commit(struct gputop_session *session, double end)
{
	session->end_ns = MS(end);
	gputop_session_commit(session);
}
