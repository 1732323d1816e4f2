/* The driver's perf events, which count how long each engine has been busy. */
#include "tests/sim/sim.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/eventfd.h>

#define MAX_EVENTS 64
#define XE_EVENT_MASK 0xfff
#define XE_EVENT_TOTAL_TICKS 3

static struct event {
	bool open;
	int fd;
	int leader;
	uint64_t config;
	uint64_t read_format;
} events[MAX_EVENTS];

static struct event *
find_event(int fd)
{
	struct event *event = events;

	while (!event->open || event->fd != fd)
		event++;
	return event;
}

static uint64_t
event_value(const struct event *event, int64_t now_ns)
{
	int64_t busy_ns = now_ns / 100 * SIM_ENGINE_BUSY_PCT;

	if (!sim_machine()->is_xe)
		return busy_ns;
	return sim_ticks((event->config & XE_EVENT_MASK) == XE_EVENT_TOTAL_TICKS ? now_ns
										 : busy_ns);
}

static ssize_t
read_event(int fd, void *buffer, size_t size)
{
	const struct event *event = find_event(fd);
	bool group = event->read_format & PERF_FORMAT_GROUP;
	int64_t now_ns = gputop_now_ns();
	uint64_t words[MAX_EVENTS + 2] = { group ? 0 : event_value(event, now_ns) };
	size_t count = 1;

	if (event->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		words[count++] = now_ns;
	for (size_t i = 0; group && i < MAX_EVENTS; i++) {
		if (events[i].open && events[i].leader == event->leader) {
			words[0]++;
			words[count++] = event_value(&events[i], now_ns);
		}
	}
	if (size < count * sizeof(words[0]))
		return -ENOSPC;
	memcpy(buffer, words, count * sizeof(words[0]));
	return (ssize_t)(count * sizeof(words[0]));
}

static void
close_event(int fd)
{
	find_event(fd)->open = false;
}

static const struct sim_file event_file = { .read = read_event, .close = close_event };

bool
sim_pmu_owns(const struct perf_event_attr *attributes)
{
	return attributes && attributes->type == sim_setting("pmu_type");
}

int
sim_pmu_open(const struct perf_event_attr *attributes, int leader)
{
	int failure = (int)sim_setting("pmu_errno");

	if (failure)
		return -failure;
	for (size_t i = 0; i < MAX_EVENTS; i++) {
		if (events[i].open)
			continue;
		int fd = sim_file_adopt(eventfd(0, EFD_CLOEXEC), &event_file);
		events[i] = (struct event){ fd >= 0, fd, leader < 0 ? fd : leader,
					    attributes->config, attributes->read_format };
		return fd;
	}
	return -EMFILE;
}
