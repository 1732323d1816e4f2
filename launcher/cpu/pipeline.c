#include "launcher/cpu/pipeline.h"

#include "launcher/cpu/settings.h"

#include <errno.h>

struct gputop_resolver *
gputop_cpu_start_resolver(bool frugal)
{
	gputop_cpu_limit_servers();
	return gputop_resolver_new(frugal);
}

int
gputop_cpu_pipeline_start(struct gputop_cpu_pipeline *pipeline, struct gputop_session *session,
			  struct gputop_error *error)
{
	if (pipeline->session)
		return 0;

	struct gputop_resolver *resolver = gputop_cpu_start_resolver(false);
	if (!resolver)
		return gputop_fail(error, -ENOMEM,
				   "cannot start the thread that unwinds CPU samples");

	pipeline->session = session;
	pipeline->resolver = resolver;
	pipeline->assembler = gputop_cpu_assembler_new(session->cpu);
	gputop_cpu_meters_open(&pipeline->meters);
	return 0;
}

static void
collect(struct gputop_cpu_pipeline *pipeline)
{
	struct gputop_cpu_events events = { 0 };
	int64_t until_ns = gputop_resolver_collect(pipeline->resolver, &events);

	gputop_cpu_assemble(pipeline->assembler, &events, until_ns);
	gputop_cpu_events_free(&events);
}

void
gputop_cpu_pipeline_tick(struct gputop_cpu_pipeline *pipeline)
{
	if (!pipeline->session)
		return;
	collect(pipeline);

	/* Every channel has been read since the last tick. */
	int64_t complete_ns = pipeline->meters.read_ns;
	if (pipeline->perf && gputop_perf_progress_ns(pipeline->perf) < complete_ns)
		complete_ns = gputop_perf_progress_ns(pipeline->perf);
	gputop_cpu_meters_read(&pipeline->meters, &pipeline->events);
	gputop_resolver_submit(pipeline->resolver, &pipeline->events);
	gputop_resolver_advance(pipeline->resolver, complete_ns);
}

void
gputop_cpu_pipeline_stop(struct gputop_cpu_pipeline *pipeline)
{
	if (!pipeline->session)
		return;

	int64_t end_ns = gputop_cpu_meters_read(&pipeline->meters, &pipeline->events);
	if (pipeline->perf)
		gputop_perf_close(pipeline->perf);
	gputop_resolver_submit(pipeline->resolver, &pipeline->events);
	gputop_resolver_advance(pipeline->resolver, end_ns);
	gputop_resolver_wait(pipeline->resolver);
	collect(pipeline);
	gputop_cpu_assembler_finish(pipeline->assembler);

	gputop_cpu_meters_close(&pipeline->meters);
	gputop_cpu_assembler_free(pipeline->assembler);
	gputop_resolver_free(pipeline->resolver);
	gputop_cpu_events_free(&pipeline->events);
	*pipeline = (struct gputop_cpu_pipeline){ 0 };
}
