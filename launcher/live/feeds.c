#include "launcher/live/feeds.h"

#include "launcher/cpu/cpu.h"
#include "launcher/memory/feed.h"
#include "launcher/program/process.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Programs never signal us, as that would be a system call. So we poll, faster as they do. */
#define MIN_POLL_MS 2
#define MAX_POLL_MS 20
#define LIVENESS_INTERVAL_NS (500 * GPUTOP_NS_PER_MS)

static const struct gputop_decoder *const decoders[] = {
	&gputop_frame_feed_decoder,
	&gputop_cpu_decoder,
	&gputop_memory_feed_decoder,
};

struct feed {
	struct gputop_channel channel;
	const struct gputop_decoder *decoder;
	void *state; /* NULL once the channel is found damaged */
	pid_t pid;
};

struct feeds {
	struct gputop_live *live;
	struct feed **items;
	size_t count;
	uv_timer_t timer;
	int64_t checked_ns;
	/* While we are stopped a program keeps offering, and repeats can arrive after its end. */
	ino_t closed[SOMAXCONN];
	size_t closed_count;
};

/* Returns false if the feed is over. `fill` rises to the share of its ring that was unread. */
static bool
drain(struct gputop_live *live, struct feed *feed, double *fill)
{
	struct gputop_channel *channel = &feed->channel;
	bool closed = atomic_load_explicit(&channel->header->closed, memory_order_acquire);
	uint64_t before = channel->ring.position;

	/* A damaged channel keeps its heartbeat, or the probe would offer it as a new one. */
	if (!feed->state) {
		atomic_fetch_add(&channel->header->heartbeat, 1);
		return !closed;
	}

	int64_t lost_bytes = gputop_channel_drain(channel, feed->decoder->record, feed->state);
	if (lost_bytes < 0) {
		gputop_session_notice(live->session, GPUTOP_TOPIC_RUN,
				      "Process %d damaged the memory that it shares with gputop; "
				      "nothing more is read from it.",
				      feed->pid);
		feed->decoder->close(feed->state);
		feed->state = NULL;
		return !closed;
	}
	if (feed->decoder->drained)
		feed->decoder->drained(feed->state, channel, lost_bytes);
	*fill = fmax(*fill, (double)(channel->ring.position - before) / channel->layout.ring_bytes);
	return !closed;
}

static void
close_feed(struct feeds *feeds, struct feed *feed)
{
	feeds->closed[feeds->closed_count++ % SOMAXCONN] = feed->channel.inode;
	if (feed->state)
		feed->decoder->close(feed->state);
	gputop_channel_release(&feed->channel);
	free(feed);
}

/* Returns the fullest ring's fill. */
static double
drain_all(struct feeds *feeds, bool is_last)
{
	bool check_liveness = gputop_now_ns() - feeds->checked_ns > LIVENESS_INTERVAL_NS;
	size_t kept = 0;
	pid_t alive = 0;
	double fill = 0;

	feeds->live->drained_ns = gputop_now_ns();
	if (check_liveness)
		feeds->checked_ns = gputop_now_ns();
	for (size_t i = 0; i < feeds->count; i++) {
		struct feed *feed = feeds->items[i];
		/* Asked before the read, so that a dead program's last records are in it. */
		bool is_dead = check_liveness && feed->pid > 0 && feed->pid != alive &&
			       !gputop_process_is_alive(feed->pid);

		if (!is_dead)
			alive = feed->pid;

		bool is_open = drain(feeds->live, feed, &fill);
		/* A launched program's status says more. */
		if (is_open && is_dead && !feeds->live->program &&
		    feed->decoder == &gputop_frame_feed_decoder)
			gputop_session_notice(feeds->live->session, GPUTOP_TOPIC_RUN,
					      "pid %d ended without closing its context: it may "
					      "have crashed, or been killed.",
					      feed->pid);
		if (is_open && !is_dead && !is_last)
			feeds->items[kept++] = feed;
		else
			close_feed(feeds, feed);
	}
	feeds->count = kept;
	return fill;
}

static void
on_poll(uv_timer_t *timer)
{
	struct feeds *feeds = timer->data;
	double last_ms = (double)uv_timer_get_repeat(timer);
	/* Aim to find a ring a sixteenth full: the rest is room for our own stalls. */
	double next_ms = fmin(last_ms * 2, last_ms / 16 / fmax(drain_all(feeds, false), 1e-9));
	uint64_t interval_ms = (uint64_t)fmin(fmax(next_ms, MIN_POLL_MS), MAX_POLL_MS);

	if (feeds->count)
		uv_timer_start(timer, on_poll, interval_ms, interval_ms);
	else
		uv_timer_stop(timer);
}

static const struct gputop_decoder *
find_decoder(const struct feeds *feeds, const struct gputop_channel *channel)
{
	for (size_t i = 0; i < feeds->count; i++) {
		const struct gputop_channel *known = &feeds->items[i]->channel;

		if (known->inode == channel->inode && known->device == channel->device)
			return NULL;
	}
	for (size_t i = 0; i < feeds->closed_count && i < SOMAXCONN; i++) {
		if (feeds->closed[i] == channel->inode)
			return NULL;
	}
	for (size_t i = 0; i < GPUTOP_COUNT(decoders); i++) {
		if (decoders[i]->kind == channel->layout.kind)
			return decoders[i];
	}
	return NULL;
}

static int
open_channel(struct feeds *feeds, struct gputop_channel *channel, int fd, pid_t pid)
{
	struct gputop_live *live = feeds->live;
	int result = feeds->count < GPUTOP_MAX_FEEDS ? gputop_channel_open(channel, fd) : -EMFILE;

	if (result == -EMFILE)
		gputop_session_notice(
			live->session, GPUTOP_TOPIC_RUN,
			"Over %d contexts and threads are alive at once; the later ones "
			"are left out.",
			GPUTOP_MAX_FEEDS);
	else if (result == -EPROTONOSUPPORT)
		gputop_session_notice(
			live->session, GPUTOP_TOPIC_RUN,
			"Process %d runs the probe of another gputop version. Restart it "
			"with the variables from this one's `gputop env`.",
			pid);
	else if (result < 0 && result != -EPROTO)
		gputop_session_notice(live->session, GPUTOP_TOPIC_RUN,
				      "Cannot read a program's data: %s.", strerror(-result));
	return result;
}

void
gputop_feeds_add(struct gputop_live *live, int fd, pid_t pid)
{
	struct feeds *feeds = gputop_live_service_state(live, &gputop_feeds_service);
	struct feed *feed = gputop_alloc(1, sizeof(*feed));

	feed->pid = pid;
	if (open_channel(feeds, &feed->channel, fd, pid) == 0)
		feed->decoder = find_decoder(feeds, &feed->channel);
	feed->state = feed->decoder ? feed->decoder->open(live, &feed->channel, pid) : NULL;
	if (!feed->state) {
		gputop_channel_release(&feed->channel);
		free(feed);
		return;
	}

	/* Short-lived contexts can come faster than we poll, and are often over already. */
	if (!drain(live, feed, &(double){ 0 })) {
		close_feed(feeds, feed);
		return;
	}
	*GPUTOP_APPEND(feeds->items, feeds->count) = feed;
	if (!uv_is_active((uv_handle_t *)&feeds->timer) ||
	    uv_timer_get_repeat(&feeds->timer) > MIN_POLL_MS)
		uv_timer_start(&feeds->timer, on_poll, MIN_POLL_MS, MIN_POLL_MS);
}

static int
open_feeds(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct feeds *feeds = state;

	(void)error;
	uv_timer_init(&live->loop, &feeds->timer);
	feeds->timer.data = feeds;
	feeds->live = live;
	return 0;
}

static void
finish_feeds(void *state, struct gputop_live *live)
{
	struct feeds *feeds = state;

	(void)live;
	uv_timer_stop(&feeds->timer);
	drain_all(feeds, true);
}

static int
close_feeds(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct feeds *feeds = state;

	(void)error;
	finish_feeds(feeds, live);
	free(feeds->items);
	return 0;
}

const struct gputop_service gputop_feeds_service = {
	.state_bytes = sizeof(struct feeds),
	.open = open_feeds,
	.finish = finish_feeds,
	.close = close_feeds,
};
