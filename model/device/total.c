#include "model/device/total.h"

#include "util/clock.h"

#include <math.h>

double
gputop_device_sample_seconds(const struct gputop_device_sample *sample, struct gputop_range range)
{
	int64_t begin_ns = sample->begin_ns > range.begin_ns ? sample->begin_ns : range.begin_ns;
	int64_t end_ns = sample->end_ns < range.end_ns ? sample->end_ns : range.end_ns;

	return end_ns > begin_ns ? (double)(end_ns - begin_ns) / GPUTOP_NS_PER_S : 0;
}

/*
 * An OA total ends at the unit's last report, and leaves out lost ones, so it covers GpuTime and
 * not quite the interval. GpuTime's own rate is what shows the difference.
 */
static double
covered_seconds(const struct gputop_device *device, const struct gputop_device_sample *sample,
		uint32_t reading)
{
	uint32_t clock = gputop_device_find_reading(device, "GpuTime");
	double covered_ns = clock == reading ? NAN : gputop_device_sample_value(sample, clock);

	return covered_ns > 0 ? covered_ns / GPUTOP_NS_PER_S
			      : gputop_device_sample_seconds(sample, GPUTOP_ALL_TIME);
}

double
gputop_device_value_level(const struct gputop_device *device,
			  const struct gputop_device_sample *sample,
			  struct gputop_device_value value)
{
	if (device->readings[value.reading].counter.aggregate == GPUTOP_AGGREGATE_SUM)
		return value.value / covered_seconds(device, sample, value.reading);
	return value.value;
}

double
gputop_device_sample_level(const struct gputop_device *device,
			   const struct gputop_device_sample *sample, uint32_t index)
{
	return gputop_device_value_level(device, sample, sample->values[index]);
}

void
gputop_device_total_add(struct gputop_device_total *total, double value, double seconds)
{
	if (!isfinite(value) || seconds <= 0)
		return;
	total->min = total->seconds > 0 ? fmin(total->min, value) : value;
	total->max = total->seconds > 0 ? fmax(total->max, value) : value;
	total->sum += value * seconds;
	total->seconds += seconds;
}

double
gputop_device_total_mean(const struct gputop_device_total *total)
{
	if (total->seconds <= 0)
		return NAN;
	/* Rounding must not turn a steady 55 into 54.99999999999999. */
	return fmin(fmax(total->sum / total->seconds, total->min), total->max);
}

void
gputop_device_use_add(struct gputop_use_total *total, const struct gputop_device_use *use,
		      double seconds)
{
	total->seconds += seconds;
	gputop_device_total_add(&total->busy, use->busy_pct, seconds);
	gputop_device_total_add(&total->memory, use->memory_bytes, seconds);
	gputop_device_total_add(&total->shared, use->shared_bytes, seconds);
	gputop_device_total_add(&total->cpu, use->cpu_pct, seconds);
	gputop_device_total_add(&total->host, use->host_bytes, seconds);
}
