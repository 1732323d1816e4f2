#include "model/device/strain.h"

#include "model/device/total.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

#define THROTTLED_PCT 25
/* A GPU under load sits at its power limit by design. */
#define ALWAYS_PCT 80
#define SLOWER_CLOCK 0.9
/* Drivers begin to evict before the last byte is taken. */
#define FULL_SHARE 0.95
#define MIB (1 << 20)

static struct gputop_device_total
total_in(const struct gputop_device *device, uint32_t reading, struct gputop_range range)
{
	struct gputop_device_total total = { 0 };

	for (size_t i = gputop_device_search(device, range.begin_ns); i < device->samples.count;
	     i++) {
		const struct gputop_device_sample *sample = gputop_series_at(&device->samples, i);

		if (sample->begin_ns >= range.end_ns)
			break;
		gputop_device_total_add(&total, gputop_device_sample_value(sample, reading),
					gputop_device_sample_seconds(sample, range));
	}
	return total;
}

/* Takes over both texts. Either may be NULL. */
static char *
join(char *first, const char *between, char *second)
{
	if (!first || !second)
		return first ? first : second;

	char *both = gputop_format("%s%s%s", first, between, second);
	free(first);
	free(second);
	return both;
}

static bool
held_clock_down(const struct gputop_device *device, uint32_t reading, struct gputop_range range,
		bool is_slower)
{
	const struct gputop_device_total *run = &device->readings[reading].total;
	struct gputop_device_total here = total_in(device, reading, range);

	if (!(gputop_device_total_mean(&here) >= THROTTLED_PCT))
		return false;
	return is_slower || here.seconds >= run->seconds / 2 ||
	       gputop_device_total_mean(run) < ALWAYS_PCT;
}

static char *
describe_throttling(const struct gputop_device *device, struct gputop_range range)
{
	struct gputop_device_total clock = total_in(device, GPUTOP_READING_FREQUENCY, range);
	double mhz = gputop_device_total_mean(&clock);
	double usual_mhz =
		gputop_device_total_mean(&device->readings[GPUTOP_READING_FREQUENCY].total);
	bool is_slower = mhz < SLOWER_CLOCK * usual_mhz;
	char *reasons = NULL;

	for (uint32_t i = GPUTOP_MAIN_READINGS; i < device->reading_count; i++)
		if (device->readings[i].kind == GPUTOP_READING_THROTTLE &&
		    held_clock_down(device, i, range, is_slower))
			reasons = join(reasons, ", ", gputop_strdup(device->readings[i].label));
	if (!reasons)
		return NULL;

	char *text = gputop_format("the GPU was throttled (%s)", reasons);
	free(reasons);
	return join(text, ", ",
		    is_slower ? gputop_format("at %.0f MHz instead of %.0f", mhz, usual_mhz)
			      : NULL);
}

static char *
describe_memory(const struct gputop_device *device, struct gputop_range range)
{
	struct gputop_device_total used = total_in(device, GPUTOP_READING_MEMORY_USED, range);
	struct gputop_device_total size = total_in(device, GPUTOP_READING_MEMORY_TOTAL, range);
	double bytes = gputop_device_total_mean(&used);

	if (!(size.max > 0 && bytes >= FULL_SHARE * size.max))
		return NULL;
	return gputop_format("the GPU's memory was full (%.0f of %.0f MiB)", bytes / MIB,
			     size.max / MIB);
}

char *
gputop_devices_describe_strain(const struct gputop_devices *devices,
			       const struct gputop_context *context, struct gputop_range range)
{
	const struct gputop_device *device = gputop_devices_match(devices, context);

	if (!device)
		return NULL;
	return join(describe_throttling(device, range), " and ", describe_memory(device, range));
}
