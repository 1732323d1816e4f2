#include "query/cpu/resolver.h"

#include "query/cpu/proc.h"
#include "query/cpu/thread.h"
#include "query/cpu/unwind.h"
#include "util/clock.h"
#include "util/memory.h"

#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

/* How soon mappings are read again on demand: sooner if that helped the last time. */
#define MIN_MAP_PAUSE_NS (10 * GPUTOP_NS_PER_MS)
#define MAX_MAP_PAUSE_NS (2 * GPUTOP_NS_PER_S)

struct gputop_resolver {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	/* Under the lock. */
	struct gputop_cpu_events inbox, outbox;
	size_t pending_bytes;
	int64_t due_ns, done_ns;
	bool stopping;

	/* The thread's own. */
	struct gputop_cpu_events pending;
	struct gputop_modules *modules;
	struct gputop_unwinder *unwinder;
	void *processes; /* a tree of struct gputop_process */
};

static int
compare_processes(const void *left, const void *right)
{
	const struct gputop_process *a = left, *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

static struct gputop_process *
find_process(struct gputop_resolver *resolver, pid_t pid)
{
	struct gputop_process **found =
		tfind(&(struct gputop_process){ pid }, &resolver->processes, compare_processes);

	return found ? *found : NULL;
}

static void
free_process(void *process)
{
	gputop_process_clear(process);
	free(process);
}

static void
start_thread(struct gputop_resolver *resolver, const struct gputop_cpu_event *event)
{
	struct gputop_process *process = find_process(resolver, event->pid);
	const struct gputop_process *parent = find_process(resolver, event->parent.pid);

	if (!process) {
		process = gputop_alloc(1, sizeof(*process));
		*process = (struct gputop_process){ event->pid, resolver->modules };
		tsearch(process, &resolver->processes, compare_processes);
	}
	if (parent && parent != process)
		gputop_process_inherit(process, parent);
	process->threads++;
}

static void
read_mappings(struct gputop_process *process)
{
	struct gputop_cpu_events events = { 0 };

	gputop_proc_add_mappings(&events, (struct gputop_cpu_event){ .pid = process->pid });
	for (size_t i = 0; i < events.count; i++)
		gputop_process_map(process, events.items[i].payload);
	gputop_cpu_events_free(&events);
	process->mapped_ns = process->now_ns;
}

static struct gputop_cpu_trace *
unwind_on_demand(struct gputop_resolver *resolver, struct gputop_process *process,
		 const struct gputop_cpu_event *event)
{
	struct gputop_unwinding unwinding = { event->payload };

	if (!process->mapped_ns ||
	    (event->stack.is_unusual && process->now_ns - process->mapped_ns > MAX_MAP_PAUSE_NS))
		read_mappings(process);

	struct gputop_cpu_trace *trace = gputop_unwind(resolver->unwinder, process, &unwinding);
	if (!unwinding.met_unknown_code ||
	    process->now_ns - process->mapped_ns <= process->map_pause_ns)
		return trace;
	free(trace);
	read_mappings(process);
	trace = gputop_unwind(resolver->unwinder, process, &unwinding);
	process->map_pause_ns =
		unwinding.met_unknown_code
			? MIN(2 * process->map_pause_ns + MIN_MAP_PAUSE_NS, MAX_MAP_PAUSE_NS)
			: 0;
	return trace;
}

/* Gives the event's payload to `out`, or frees it. */
static void
resolve(struct gputop_resolver *resolver, struct gputop_cpu_event event,
	struct gputop_cpu_events *out)
{
	struct gputop_process gone = { event.pid, resolver->modules };
	struct gputop_process *process = find_process(resolver, event.pid);
	struct gputop_process *sampled = process ? process : &gone;
	void *payload = event.payload;

	sampled->now_ns = event.time_ns;
	switch (event.type) {
	case GPUTOP_CPU_EVENT_START:
		start_thread(resolver, &event);
		break;
	case GPUTOP_CPU_EVENT_EXIT:
		if (process && --process->threads == 0) {
			tdelete(process, &resolver->processes, compare_processes);
			free_process(process);
		}
		break;
	case GPUTOP_CPU_EVENT_EXEC:
		if (process)
			gputop_process_clear(process);
		return;
	case GPUTOP_CPU_EVENT_MAP:
		if (process)
			gputop_process_map(process, payload);
		free(payload);
		return;
	case GPUTOP_CPU_EVENT_SAMPLE:
		event.payload = gputop_unwind(resolver->unwinder, sampled,
					      &(struct gputop_unwinding){ payload, event.tid,
									  event.sample.in_kernel,
									  .with_line = true });
		free(payload);
		break;
	case GPUTOP_CPU_EVENT_STACK:
		event.payload = unwind_on_demand(resolver, sampled, &event);
		gputop_process_clear(&gone);
		free(payload);
		break;
	default:
		break;
	}
	gputop_cpu_events_add(out, event);
}

static struct gputop_cpu_events
resolve_until(struct gputop_resolver *resolver, int64_t time_ns)
{
	struct gputop_cpu_events due = { 0 }, out = { 0 };

	gputop_cpu_events_move(&due, &resolver->pending,
			       gputop_cpu_events_sort(&resolver->pending, time_ns));
	for (size_t i = 0; i < due.count; i++)
		resolve(resolver, due.items[i], &out);
	out.lost += due.lost;
	free(due.items);
	return out;
}

static void *
work(void *data)
{
	struct gputop_resolver *resolver = data;

	pthread_mutex_lock(&resolver->lock);
	while (!resolver->stopping) {
		int64_t due_ns = resolver->due_ns;

		if (due_ns <= resolver->done_ns) {
			pthread_cond_wait(&resolver->changed, &resolver->lock);
			continue;
		}
		gputop_cpu_events_move(&resolver->pending, &resolver->inbox, resolver->inbox.count);
		resolver->pending_bytes = resolver->pending.bytes;
		pthread_mutex_unlock(&resolver->lock);

		struct gputop_cpu_events out = resolve_until(resolver, due_ns);

		pthread_mutex_lock(&resolver->lock);
		gputop_cpu_events_move(&resolver->outbox, &out, out.count);
		gputop_cpu_events_free(&out);
		resolver->pending_bytes = resolver->pending.bytes;
		resolver->done_ns = due_ns;
		pthread_cond_broadcast(&resolver->changed);
	}
	pthread_mutex_unlock(&resolver->lock);
	return NULL;
}

static void
release(struct gputop_resolver *resolver)
{
	gputop_cpu_events_free(&resolver->inbox);
	gputop_cpu_events_free(&resolver->pending);
	gputop_cpu_events_free(&resolver->outbox);
	tdestroy(resolver->processes, free_process);
	if (resolver->modules)
		gputop_modules_free(resolver->modules);
	gputop_unwinder_free(resolver->unwinder);
	free(resolver);
}

struct gputop_resolver *
gputop_resolver_new(bool frugal)
{
	struct gputop_resolver *resolver = gputop_alloc(1, sizeof(*resolver));

	*resolver = (struct gputop_resolver){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.modules = gputop_modules_new(),
	};
	if (resolver->modules)
		resolver->modules->copies_nothing = frugal;
	if (resolver->modules && (resolver->unwinder = gputop_unwinder_new(resolver->modules)) &&
	    gputop_start_worker(&resolver->thread, "gputop-unwind", work, resolver) == 0)
		return resolver;
	release(resolver);
	return NULL;
}

void
gputop_resolver_free(struct gputop_resolver *resolver)
{
	pthread_mutex_lock(&resolver->lock);
	resolver->stopping = true;
	pthread_cond_broadcast(&resolver->changed);
	pthread_mutex_unlock(&resolver->lock);
	pthread_join(resolver->thread, NULL);
	release(resolver);
}

/* Keeps what later events depend on: the types up to MAP, and from TASKS_LOST. */
static void
shed(struct gputop_cpu_events *events)
{
	struct gputop_cpu_events kept = { .lost = events->lost };
	int32_t told_tid = 0;

	for (size_t i = 0; i < events->count; i++) {
		struct gputop_cpu_event event = events->items[i];

		if (event.type <= GPUTOP_CPU_EVENT_MAP ||
		    event.type >= GPUTOP_CPU_EVENT_TASKS_LOST) {
			gputop_cpu_events_add(&kept, event);
			continue;
		}
		free(event.payload);
		kept.lost++;
		if (event.type >= GPUTOP_CPU_EVENT_TASK_BEGIN && event.tid != told_tid) {
			told_tid = event.tid;
			event.type = GPUTOP_CPU_EVENT_TASKS_LOST;
			event.payload = NULL;
			gputop_cpu_events_add(&kept, event);
		}
	}
	free(events->items);
	*events = kept;
}

void
gputop_resolver_submit(struct gputop_resolver *resolver, struct gputop_cpu_events *events)
{
	pthread_mutex_lock(&resolver->lock);
	if (resolver->inbox.bytes + resolver->pending_bytes + resolver->outbox.bytes >
	    GPUTOP_RESOLVER_MAX_BYTES)
		shed(events);
	gputop_cpu_events_move(&resolver->inbox, events, events->count);
	pthread_mutex_unlock(&resolver->lock);
}

void
gputop_resolver_advance(struct gputop_resolver *resolver, int64_t time_ns)
{
	pthread_mutex_lock(&resolver->lock);
	if (time_ns > resolver->due_ns)
		resolver->due_ns = time_ns;
	pthread_cond_broadcast(&resolver->changed);
	pthread_mutex_unlock(&resolver->lock);
}

void
gputop_resolver_wait(struct gputop_resolver *resolver)
{
	pthread_mutex_lock(&resolver->lock);
	while (resolver->done_ns < resolver->due_ns)
		pthread_cond_wait(&resolver->changed, &resolver->lock);
	pthread_mutex_unlock(&resolver->lock);
}

int64_t
gputop_resolver_collect(struct gputop_resolver *resolver, struct gputop_cpu_events *events)
{
	pthread_mutex_lock(&resolver->lock);
	gputop_cpu_events_move(events, &resolver->outbox, resolver->outbox.count);
	int64_t done_ns = resolver->done_ns;
	pthread_mutex_unlock(&resolver->lock);
	return done_ns;
}
