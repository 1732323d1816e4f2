/* Turns what gputop-sampler sends into devices and samples. It trusts none of it. */
#pragma once

#include "model/device/devices.h"

struct gputop_feed;

struct gputop_feed *gputop_feed_new(struct gputop_devices *devices);
void gputop_feed_free(struct gputop_feed *feed);

/*
 * Takes the next bytes of the stream, cut anywhere. Each round that they complete adds a sample to
 * every device, and counts in devices->rounds. Returns 0, or -EPROTO if they make no sense.
 */
int gputop_feed_take(struct gputop_feed *feed, const void *bytes, size_t size);

/* Nothing more will come. Every reading goes missing, for this reason. */
void gputop_feed_abandon(struct gputop_feed *feed, const char *why, int64_t time_ns);

/* As gputop_devices_keep_only(), and ignores the other devices from now on. */
void gputop_feed_keep_only(struct gputop_feed *feed, struct gputop_device *device);

/* Keeps only these counters of `set`. The names are not copied. */
void gputop_feed_keep_counters(struct gputop_feed *feed, const char *set, char *const *names,
			       size_t count);
