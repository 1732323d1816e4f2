/* gputop's end of a running gputop-sampler. If that fails, the session's devices say why. */
#pragma once

#include "launcher/options.h"
#include "model/device/feed.h"

#include <sys/types.h>

struct gputop_sampler {
	struct gputop_devices *devices;
	struct gputop_feed *feed;
	pid_t pid;
	int fd; /* -1 if it did not start */
	bool failed;
	bool keep_awake;
	int64_t rounds_asked;
	struct gputop_properties selected; /* the set last asked for, by device */
	struct gputop_words counters;      /* those of -c */
};

/* Does not wait for it. */
void gputop_sampler_start(struct gputop_sampler *sampler, struct gputop_devices *devices);
void gputop_sampler_stop(struct gputop_sampler *sampler);

/* Asks for a round, which waits up to `wait_ms` for slow sources. */
void gputop_sampler_ask(struct gputop_sampler *sampler, int64_t wait_ms);

/* Is a round still to come? */
bool gputop_sampler_owes(const struct gputop_sampler *sampler);

/* Reads what has arrived, without blocking. */
void gputop_sampler_read(struct gputop_sampler *sampler);

/* Asks for a round and waits for it. */
void gputop_sampler_take(struct gputop_sampler *sampler, int64_t wait_ms);

/* Does a device want another set than was last asked for? */
bool gputop_sampler_has_new_wishes(const struct gputop_sampler *sampler);
void gputop_sampler_send_wishes(struct gputop_sampler *sampler);

/* Leaves every other GPU alone. */
void gputop_sampler_keep_only(struct gputop_sampler *sampler, struct gputop_device *device);
