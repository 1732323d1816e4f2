/* A program's timer and ITT channels, into the pipeline. */
#include "launcher/cpu/cpu.h"
#include "launcher/cpu/pipeline.h"
#include "query/cpu/channel.h"
#include "query/cpu/proc.h"
#include "util/memory.h"

#include <stdlib.h>

/* Reading a process's mappings costs as much as unwinding dozens of its samples. */
#define MAPPINGS_PERIOD_NS (80 * GPUTOP_NS_PER_MS)
/* A thread that is named after its start and then stays idle never reports its name. */
#define NAMING_TIME_NS (200 * GPUTOP_NS_PER_MS)

struct feed {
	struct gputop_cpu_reader reader; /* first: it is the record handler's data */
	struct gputop_cpu_pipeline *pipeline;
	bool needs_mappings;
};

static uint32_t
add_kind(void *cpu, const char *domain, const char *name, bool is_frame)
{
	uint32_t kind = gputop_cpu_add_task_kind(cpu, domain, name, is_frame);

	if (kind == GPUTOP_NONE)
		gputop_session_notice(((struct gputop_cpu *)cpu)->session, GPUTOP_TOPIC_CPU,
				      "The program has over %u names of ITT tasks; the later ones "
				      "are left out.",
				      GPUTOP_CPU_MAX_TASK_KINDS);
	return kind;
}

static void *
open_feed(struct gputop_live *live, struct gputop_channel *channel, pid_t pid)
{
	struct gputop_cpu_pipeline *pipeline = gputop_live_service_state(live, &gputop_cpu_service);
	struct gputop_error error;

	if (!pipeline || gputop_cpu_pipeline_start(pipeline, live->session, &error) < 0)
		return NULL;

	struct feed *feed = gputop_alloc(1, sizeof(*feed));
	feed->pipeline = pipeline;
	feed->reader.pid = pid;
	feed->reader.tid = (int32_t)channel->header->id;
	feed->reader.ignores_timer = pipeline->perf != NULL;
	feed->reader.events = &pipeline->events;
	feed->reader.add_kind = add_kind;
	feed->reader.data = live->session->cpu;
	return feed;
}

/* The program may have loaded libraries, or compiled code, since its last samples. */
static void
update_mappings(struct feed *feed, int64_t now_ns)
{
	const struct gputop_cpu_reader *reader = &feed->reader;
	size_t slot = (size_t)reader->pid % GPUTOP_CPU_RECENT_PROCESSES;
	int64_t read_ns = feed->pipeline->mapped[slot].pid == reader->pid
				  ? feed->pipeline->mapped[slot].time_ns
				  : 0;

	feed->needs_mappings |= reader->has_new_samples;
	if (!feed->needs_mappings || now_ns - read_ns < MAPPINGS_PERIOD_NS)
		return;

	struct gputop_cpu_event about = { read_ns > reader->opened_ns ? read_ns : reader->opened_ns,
					  .pid = reader->pid };
	gputop_proc_add_mappings(reader->events, about);
	feed->pipeline->mapped[slot].pid = reader->pid;
	feed->pipeline->mapped[slot].time_ns = now_ns;
	feed->needs_mappings = false;
}

static void
follow_timer(struct feed *feed)
{
	struct gputop_cpu_reader *reader = &feed->reader;
	struct gputop_cpu *cpu = reader->data;
	int64_t now_ns = gputop_now_ns();

	if (cpu->sampling.method == GPUTOP_CPU_METHOD_NONE) {
		cpu->sampling.method = GPUTOP_CPU_METHOD_TIMER;
		cpu->sampling.interval_ns = reader->interval_us * GPUTOP_NS_PER_US;
		cpu->changed = true;
	}
	update_mappings(feed, now_ns);
	if (reader->needs_name && now_ns - reader->thread_begun_ns > NAMING_TIME_NS) {
		reader->needs_name = false;
		gputop_proc_add_name(reader->events,
				     (struct gputop_cpu_event){ reader->thread_begun_ns + 1,
								.pid = reader->pid,
								.tid = reader->tid });
	}
}

static void
end_batch(void *state, struct gputop_channel *channel, int64_t lost_bytes)
{
	struct feed *feed = state;

	(void)channel;
	if (feed->reader.interval_us)
		follow_timer(feed);
	gputop_cpu_reader_end_batch(&feed->reader, lost_bytes);
}

static void
close_feed(void *state)
{
	struct feed *feed = state;

	gputop_cpu_reader_close(&feed->reader);
	free(feed);
}

const struct gputop_decoder gputop_cpu_decoder = {
	.kind = GPUTOP_CHANNEL_CPU,
	.open = open_feed,
	.record = gputop_cpu_reader_record,
	.drained = end_batch,
	.close = close_feed,
};
