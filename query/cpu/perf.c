#include "query/cpu/perf.h"

#include "query/cpu/perf_records.h"
#include "query/cpu/proc.h"
#include "query/cpu/thread.h"
#include "util/clock.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* The smallest is what the kernel lets any user lock for each CPU. */
#define MIN_RING_BYTES (512U << 10)
#define MAX_RING_BYTES (4U << 20)
#define ALL_RINGS_BYTES (64U << 20)
#define DRAIN_PERIOD_MS 50
/* A record appears a moment after the time that it bears. */
#define WRITE_DELAY_NS (5 * GPUTOP_NS_PER_MS)

struct ring {
	int fd;
	struct perf_event_mmap_page *page; /* NULL: the CPU is offline */
};

struct gputop_perf {
	struct gputop_resolver *resolver;
	struct perf_event_attr attributes;
	struct ring *rings;
	size_t ring_count;
	size_t ring_bytes;
	int *fds;
	size_t fd_count;
	int epoll, stop;
	pthread_t thread;
	_Atomic int64_t progress_ns;
	struct gputop_cpu_events events;
	_Alignas(8) unsigned char wrapped[UINT16_MAX + 1]; /* a record that crossed a ring's end */
};

int
gputop_perf_check(bool with_kernel)
{
	struct perf_event_attr attributes =
		gputop_perf_sampling_attributes(GPUTOP_NS_PER_MS, with_kernel);
	int fd = gputop_perf_event_open(&attributes, 0, -1);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

static size_t
mapped_bytes(const struct gputop_perf *perf)
{
	return perf->ring_bytes + (size_t)getpagesize();
}

static void
drain_ring(struct gputop_perf *perf, struct perf_event_mmap_page *page)
{
	const unsigned char *data = (unsigned char *)page + getpagesize();
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);

	for (uint64_t tail = page->data_tail; tail < head;) {
		size_t offset = tail & (perf->ring_bytes - 1), room = perf->ring_bytes - offset;
		const struct perf_event_header *record = (const void *)(data + offset);
		size_t size = record->size;

		if (size > room) {
			memcpy(perf->wrapped, record, room);
			memcpy(perf->wrapped + room, data, size - room);
			record = (const void *)perf->wrapped;
		}
		gputop_perf_decode(record, (uint32_t)perf->attributes.sample_period, &perf->events);
		tail += size;
	}
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

static void
drain(struct gputop_perf *perf)
{
	int64_t now_ns = gputop_now_ns();

	for (size_t i = 0; i < perf->ring_count; i++) {
		if (perf->rings[i].page)
			drain_ring(perf, perf->rings[i].page);
	}
	gputop_resolver_submit(perf->resolver, &perf->events);
	perf->progress_ns = now_ns - WRITE_DELAY_NS;
}

static void *
work(void *data)
{
	struct gputop_perf *perf = data;
	struct epoll_event woken = { .data.fd = -1 };

	while (woken.data.fd != perf->stop) {
		epoll_wait(perf->epoll, &woken, 1, DRAIN_PERIOD_MS);
		drain(perf);
	}
	return NULL;
}

/* By edge, because an event whose threads have all ended stays readable. */
static int
watch(const struct gputop_perf *perf, int fd)
{
	struct epoll_event wanted = { EPOLLIN | EPOLLET, { .fd = fd } };

	return epoll_ctl(perf->epoll, EPOLL_CTL_ADD, fd, &wanted) < 0 ? -errno : 0;
}

/* Returns -ENOBUFS if this user may not lock a ring of this size. */
static int
open_event(struct gputop_perf *perf, pid_t tid, size_t cpu)
{
	struct ring *ring = &perf->rings[cpu];
	int fd = gputop_perf_event_open(&perf->attributes, tid, (int)cpu);

	if (fd < 0)
		return fd == -ENODEV || fd == -ESRCH ? 0 : fd; /* offline, or it has just ended */
	perf->fds[perf->fd_count++] = fd;
	if (ring->page)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0 ? -errno
									  : watch(perf, fd);

	void *memory = mmap(NULL, mapped_bytes(perf), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return -ENOBUFS;
	*ring = (struct ring){ fd, memory };
	return watch(perf, fd);
}

static void
close_events(struct gputop_perf *perf)
{
	for (size_t i = 0; i < perf->ring_count; i++) {
		if (perf->rings[i].page)
			munmap(perf->rings[i].page, mapped_bytes(perf));
		perf->rings[i].page = NULL;
	}
	while (perf->fd_count)
		close(perf->fds[--perf->fd_count]);
}

static int
open_events(struct gputop_perf *perf, const struct gputop_target *target)
{
	int error = -ENOBUFS;

	for (size_t bytes = MAX_RING_BYTES; bytes >= MIN_RING_BYTES && error == -ENOBUFS;
	     bytes /= 2) {
		if (bytes > MIN_RING_BYTES && bytes * perf->ring_count > ALL_RINGS_BYTES)
			continue;
		close_events(perf);
		perf->ring_bytes = bytes;
		perf->attributes.wakeup_watermark = (uint32_t)bytes / 4;
		error = 0;
		for (size_t i = 0; i < target->count * perf->ring_count && !error; i++)
			error = open_event(perf, target->tids[i / perf->ring_count],
					   i % perf->ring_count);
	}
	return error || perf->fd_count ? error : -ESRCH;
}

/* The kernel reports only what happens from now on. */
static void
describe_target(struct gputop_perf *perf, const struct gputop_target *target)
{
	struct gputop_cpu_event event = { gputop_now_ns(), GPUTOP_CPU_EVENT_START, target->pid };

	for (size_t i = 0; i < target->count; i++) {
		event.tid = target->tids[i];
		gputop_cpu_events_add(&perf->events, event);
		gputop_proc_add_name(&perf->events, event);
	}
	if (target->held)
		return;
	for (size_t i = 0; i < perf->fd_count; i++)
		ioctl(perf->fds[i], PERF_EVENT_IOC_ENABLE, 0);
	gputop_proc_add_mappings(&perf->events, event);
}

static void
release(struct gputop_perf *perf)
{
	if (perf->rings)
		close_events(perf);
	if (perf->epoll >= 0)
		close(perf->epoll);
	if (perf->stop >= 0)
		close(perf->stop);
	gputop_cpu_events_free(&perf->events);
	free(perf->rings);
	free(perf->fds);
	free(perf);
}

static int
start(struct gputop_perf *perf, const struct gputop_target *target)
{
	perf->epoll = epoll_create1(EPOLL_CLOEXEC);
	perf->stop = eventfd(0, EFD_CLOEXEC);
	if (perf->epoll < 0 || perf->stop < 0)
		return -EMFILE;

	perf->ring_count = (size_t)sysconf(_SC_NPROCESSORS_CONF);
	perf->rings = calloc(perf->ring_count, sizeof(*perf->rings));
	perf->fds = calloc(perf->ring_count * target->count + 1, sizeof(*perf->fds));
	if (!perf->rings || !perf->fds)
		return -ENOMEM;

	int error = watch(perf, perf->stop);
	if (!error)
		error = open_events(perf, target);
	if (error)
		return error;
	describe_target(perf, target);
	return gputop_start_worker(&perf->thread, "gputop-perf", work, perf);
}

int
gputop_perf_open(struct gputop_perf **result, const struct gputop_target *target,
		 int64_t interval_ns, bool with_kernel, struct gputop_resolver *resolver)
{
	struct gputop_perf *perf = calloc(1, sizeof(*perf));

	if (!perf)
		return -ENOMEM;
	perf->resolver = resolver;
	perf->attributes = gputop_perf_sampling_attributes(interval_ns, with_kernel);
	perf->attributes.enable_on_exec = target->held;
	perf->attributes.watermark = 1;

	int error = start(perf, target);
	if (error)
		release(perf);
	else
		*result = perf;
	return error;
}

int64_t
gputop_perf_progress_ns(const struct gputop_perf *perf)
{
	return perf->progress_ns;
}

void
gputop_perf_close(struct gputop_perf *perf)
{
	eventfd_write(perf->stop, 1);
	pthread_join(perf->thread, NULL);
	release(perf);
}
