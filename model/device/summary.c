/* Means of the devices' readings and processes. */
#include "model/device/total.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

static struct gputop_reading_summary
summarize_total(const struct gputop_device_total *total)
{
	if (total->seconds <= 0)
		return (struct gputop_reading_summary){ NAN, NAN, NAN };
	return (struct gputop_reading_summary){ gputop_device_total_mean(total), total->min,
						total->max };
}

static void
add_process(struct gputop_device_summary *summary, const struct gputop_device_process *process,
	    const struct gputop_use_total *totals)
{
	if (totals->seconds <= 0)
		return;
	summary->processes[summary->process_count++] = (struct gputop_process_summary){
		.process = process,
		.busy_pct = gputop_device_total_mean(&totals->busy),
		.memory_bytes = gputop_device_total_mean(&totals->memory),
		.shared_bytes = gputop_device_total_mean(&totals->shared),
		.cpu_pct = gputop_device_total_mean(&totals->cpu),
		.host_bytes = gputop_device_total_mean(&totals->host),
	};
}

static void
summarize_run(struct gputop_device_summary *summary)
{
	const struct gputop_device *device = summary->device;

	for (uint32_t i = 0; i < device->reading_count; i++)
		summary->readings[i] = summarize_total(&device->readings[i].total);
	for (size_t i = 0; i < device->process_count; i++)
		add_process(summary, &device->processes[i], &device->processes[i].total);
}

static void
summarize_range(struct gputop_device_summary *summary, struct gputop_range range)
{
	const struct gputop_device *device = summary->device;
	struct gputop_device_total *readings =
		gputop_alloc(device->reading_count, sizeof(*readings));
	struct gputop_use_total *uses = gputop_alloc(device->process_count, sizeof(*uses));

	for (size_t at = gputop_device_search(device, range.begin_ns); at < device->samples.count;
	     at++) {
		const struct gputop_device_sample *sample = gputop_series_at(&device->samples, at);
		double seconds = gputop_device_sample_seconds(sample, range);

		if (sample->begin_ns >= range.end_ns)
			break;
		summary->state = sample->state;
		for (uint32_t i = 0; i < sample->value_count; i++)
			gputop_device_total_add(&readings[sample->values[i].reading],
						gputop_device_sample_level(device, sample, i),
						seconds);
		for (uint32_t i = 0; i < sample->use_count; i++) {
			const struct gputop_device_process *process =
				gputop_device_find_process(device, sample->uses[i].pid);

			if (process)
				gputop_device_use_add(&uses[process - device->processes],
						      &sample->uses[i], seconds);
		}
	}
	for (uint32_t i = 0; i < device->reading_count; i++)
		summary->readings[i] = summarize_total(&readings[i]);
	for (size_t i = 0; i < device->process_count; i++)
		add_process(summary, &device->processes[i], &uses[i]);
	free(readings);
	free(uses);
}

static void
summarize_latest(struct gputop_device_summary *summary)
{
	const struct gputop_device_sample *sample = gputop_device_latest(summary->device);

	summarize_range(summary, sample ? (struct gputop_range){ sample->begin_ns, sample->end_ns }
					: GPUTOP_ALL_TIME);
	for (uint32_t i = 0; i < summary->reading_count; i++) {
		double value = gputop_device_sample_value(sample, i);

		summary->readings[i] = (struct gputop_reading_summary){ value, value, value };
	}
}

static int
larger_first(double left, double right)
{
	left = isnan(left) ? -1 : left;
	right = isnan(right) ? -1 : right;
	return (left < right) - (left > right);
}

int
gputop_process_summary_compare(const void *a, const void *b)
{
	const struct gputop_process_summary *left = a, *right = b;
	int order = larger_first(left->busy_pct, right->busy_pct);

	if (order == 0)
		order = larger_first(left->memory_bytes, right->memory_bytes);
	return order ? order : larger_first(right->process->pid, left->process->pid);
}

static struct gputop_devices_summary *
summarize(const struct gputop_devices *devices, const struct gputop_range *range, bool latest)
{
	struct gputop_devices_summary *all = gputop_alloc(1, sizeof(*all));

	all->devices = devices;
	all->items = gputop_alloc(devices->count, sizeof(*all->items));
	all->count = devices->count;
	for (size_t i = 0; i < devices->count; i++) {
		const struct gputop_device *device = devices->items[i];
		struct gputop_device_summary *summary = &all->items[i];

		summary->device = device;
		summary->state = device->state;
		summary->reading_count = device->reading_count;
		summary->readings = gputop_alloc(device->reading_count, sizeof(*summary->readings));
		summary->processes =
			gputop_alloc(device->process_count, sizeof(*summary->processes));
		if (latest)
			summarize_latest(summary);
		else if (range)
			summarize_range(summary, *range);
		else
			summarize_run(summary);
		qsort(summary->processes, summary->process_count, sizeof(*summary->processes),
		      gputop_process_summary_compare);
	}
	return all;
}

struct gputop_devices_summary *
gputop_devices_summarize(const struct gputop_devices *devices, const struct gputop_range *range)
{
	return summarize(devices, range, false);
}

struct gputop_devices_summary *
gputop_devices_summarize_latest(const struct gputop_devices *devices)
{
	return summarize(devices, NULL, true);
}

void
gputop_devices_summary_free(struct gputop_devices_summary *summary)
{
	if (!summary)
		return;
	for (size_t i = 0; i < summary->count; i++) {
		free(summary->items[i].readings);
		free(summary->items[i].processes);
	}
	free(summary->items);
	free(summary);
}
