#include "launcher/cpu/cpu.h"
#include "launcher/cpu/method.h"
#include "launcher/cpu/pipeline.h"
#include "launcher/cpu/settings.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int
fail_with(struct gputop_error *error, int code, const char *what)
{
	char *reason = gputop_cpu_explain_refusal(code);

	gputop_fail(error, code, "%s: %s", what, reason);
	free(reason);
	return code;
}

static int
open_service(void *state, struct gputop_live *live, struct gputop_error *error)
{
	int code = gputop_cpu_check_servers(error);

	(void)state, (void)live;
	if (code < 0)
		return code;
	if (gputop_cpu_settings.method == GPUTOP_CPU_METHOD_PERF &&
	    (code = gputop_perf_check(false)) < 0)
		return fail_with(error, code, "--cpu-method perf");
	return 0;
}

static int
start_perf(struct gputop_cpu_pipeline *pipeline, struct gputop_live *live, bool held,
	   struct gputop_error *error)
{
	struct gputop_cpu *cpu = live->session->cpu;
	bool with_kernel = gputop_perf_check(true) == 0;
	struct gputop_target target;
	int code = gputop_target_init(&target, live->pid, held);

	if (code == 0)
		code = gputop_perf_open(&pipeline->perf, &target, gputop_cpu_settings.interval_ns,
					with_kernel, pipeline->resolver);
	if (code < 0 && !held && (code == -EACCES || code == -EPERM))
		return gputop_fail(error, code, "cannot sample process %d: it is not this user's",
				   live->pid);
	if (code < 0)
		return fail_with(error, code,
				 held ? "cannot sample the program (--cpu-method timer may work)"
				      : "cannot sample the program");
	gputop_cpu_meters_count(&pipeline->meters, &target, with_kernel, live->session);
	cpu->sampling.method = GPUTOP_CPU_METHOD_PERF;
	cpu->sampling.interval_ns = gputop_cpu_settings.interval_ns;
	cpu->changed = true;
	return 0;
}

static void
explain_timer(struct gputop_session *session)
{
	char *obstacle = gputop_cpu_perf_obstacle();

	gputop_session_notice(session, GPUTOP_TOPIC_CPU,
			      "Sampled by timers inside the program: at most once a kernel tick, "
			      "with estimated waits, and without instructions or CPI. Perf events "
			      "are better%s%s.",
			      obstacle ? ", but " : ": leave out --cpu-method timer",
			      obstacle ? obstacle : "");
	free(obstacle);
}

static int
start(struct gputop_cpu_pipeline *pipeline, struct gputop_live *live, bool held,
      struct gputop_error *error)
{
	int code = gputop_cpu_pipeline_start(pipeline, live->session, error);

	if (code < 0)
		return code;
	if (gputop_cpu_chosen_method() == GPUTOP_CPU_METHOD_PERF)
		return start_perf(pipeline, live, held, error);
	explain_timer(live->session);
	return 0;
}

static int
on_forked(void *pipeline, struct gputop_live *live, struct gputop_error *error)
{
	return gputop_cpu_requested() ? start(pipeline, live, true, error) : 0;
}

static int
on_begin(void *pipeline, struct gputop_live *live, struct gputop_error *error)
{
	if (!gputop_cpu_requested() || live->program)
		return 0;
	if (live->pid > 0)
		return start(pipeline, live, false, error);
	gputop_session_notice(live->session, GPUTOP_TOPIC_CPU,
			      "With no program to run, --cpu samples only those started with the "
			      "variables from `gputop env --cpu-method timer`.");
	return 0;
}

static void
on_tick(void *pipeline, struct gputop_live *live)
{
	(void)live;
	gputop_cpu_pipeline_tick(pipeline);
}

static void
finish(void *pipeline, struct gputop_live *live)
{
	struct gputop_cpu *cpu = live->session->cpu;

	gputop_cpu_pipeline_stop(pipeline);
	if (!gputop_cpu_requested() || !live->pid || cpu->sampling.method != GPUTOP_CPU_METHOD_NONE)
		return;
	gputop_session_notice(
		live->session, GPUTOP_TOPIC_CPU,
		live->program ? "No timer started: a static, setuid or 32-bit program needs "
				"perf events."
			      : "No timer started: run the program with the variables from "
				"`gputop env --cpu-method timer`.");
}

static int
close_service(void *pipeline, struct gputop_live *live, struct gputop_error *error)
{
	(void)live, (void)error;
	gputop_cpu_pipeline_stop(pipeline);
	return 0;
}

const struct gputop_service gputop_cpu_service = {
	.state_bytes = sizeof(struct gputop_cpu_pipeline),
	.environment = gputop_cpu_environment,
	.open = open_service,
	.forked = on_forked,
	.begin = on_begin,
	.tick = on_tick,
	.finish = finish,
	.close = close_service,
};
