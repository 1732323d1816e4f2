/* One device: its readings, processes and samples. */
#include "model/device/devices.h"
#include "model/text.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const gputop_device_state_names[GPUTOP_DEVICE_STATE_COUNT] = {
	[GPUTOP_DEVICE_ACTIVE] = "active",
	[GPUTOP_DEVICE_ASLEEP] = "asleep",
	[GPUTOP_DEVICE_LOST] = "lost",
};

const char *const gputop_reading_kind_names[GPUTOP_READING_KIND_COUNT] = {
	[GPUTOP_READING_BUSY] = "busy",
	[GPUTOP_READING_FREQUENCY] = "frequency",
	[GPUTOP_READING_TEMPERATURE] = "temperature",
	[GPUTOP_READING_POWER] = "power",
	[GPUTOP_READING_MEMORY_TOTAL] = "memory_total",
	[GPUTOP_READING_MEMORY_USED] = "memory_used",
	[GPUTOP_READING_FAN] = "fan",
	[GPUTOP_READING_THROTTLE] = "throttle",
	[GPUTOP_READING_SUPPLY] = "supply",
	[GPUTOP_READING_OTHER] = "other",
	[GPUTOP_READING_COUNTER] = "counter",
};

static const struct {
	const char *unit;
	const char *description;
} kinds[GPUTOP_READING_KIND_COUNT] = {
	[GPUTOP_READING_BUSY] = { "%", "Share of the time spent executing work" },
	[GPUTOP_READING_FREQUENCY] = { "MHz", "Actual clock" },
	[GPUTOP_READING_TEMPERATURE] = { "C", "Temperature" },
	[GPUTOP_READING_POWER] = { "W", "Power drawn" },
	[GPUTOP_READING_MEMORY_TOTAL] = { "B", "Size of the device's memory" },
	[GPUTOP_READING_MEMORY_USED] = { "B", "Device memory in use" },
	[GPUTOP_READING_FAN] = { "rpm", "Fan speed" },
	[GPUTOP_READING_THROTTLE] = { "%", "Share of the time that this held the clock down" },
	[GPUTOP_READING_SUPPLY] = { "", "Power supply" },
	[GPUTOP_READING_OTHER] = { "", "" },
	[GPUTOP_READING_COUNTER] = { "", "" },
};

const char *
gputop_device_name(const struct gputop_device *device)
{
	return gputop_properties_get(&device->info, GPUTOP_DEVICE_NAME, device->key);
}

void
gputop_device_set_text(struct gputop_device *device, char **text, const char *value)
{
	char *clean;

	if (strcmp(*text, value) == 0)
		return;
	clean = gputop_text_clean(value, GPUTOP_DEVICE_TEXT_BYTES);
	device->changed |= strcmp(*text, clean) != 0;
	free(*text);
	*text = clean;
}

void
gputop_device_want_set(struct gputop_device *device, const char *name)
{
	gputop_device_set_text(device, &device->wanted_set, name);
}

uint32_t
gputop_device_find_reading(const struct gputop_device *device, const char *name)
{
	return gputop_index_find(&device->reading_index, name, strlen(name));
}

static char *
reading_name(enum gputop_reading_kind kind, const char *label)
{
	if (!*label)
		return gputop_strdup(gputop_reading_kind_names[kind]);
	if (kind == GPUTOP_READING_COUNTER)
		return gputop_strdup(label);
	return gputop_format("%s.%s", gputop_reading_kind_names[kind], label);
}

uint32_t
gputop_device_add_reading(struct gputop_device *device, enum gputop_reading_kind kind,
			  const char *label)
{
	char *clean = gputop_text_clean(label, GPUTOP_DEVICE_TEXT_BYTES);
	char *name = reading_name(kind, clean);
	uint32_t index = gputop_device_find_reading(device, name);

	if (index == GPUTOP_NONE && device->reading_count < GPUTOP_MAX_DEVICE_READINGS) {
		index = gputop_index_add(&device->reading_index, name, strlen(name));
		*GPUTOP_APPEND(device->readings,
			       device->reading_count) = (struct gputop_device_reading){
			.kind = kind,
			.label = gputop_strdup(clean),
			.counter =
				gputop_counter_make(name, kinds[kind].unit, kinds[kind].description,
						    "", GPUTOP_AGGREGATE_MEAN,
						    strcmp(kinds[kind].unit, "%") == 0 ? 100 : NAN),
			.problem = gputop_strdup(""),
			.current = true,
		};
		device->changed = true;
	}
	free(name);
	free(clean);
	return index != GPUTOP_NONE && device->readings[index].kind == kind ? index : GPUTOP_NONE;
}

/* Returns where the process is, or belongs. */
static size_t
process_position(const struct gputop_device *device, int32_t pid)
{
	size_t low = 0, high = device->process_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (device->processes[middle].pid < pid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct gputop_device_process *
gputop_device_find_process(const struct gputop_device *device, int32_t pid)
{
	size_t at = process_position(device, pid);

	if (at < device->process_count && device->processes[at].pid == pid)
		return &device->processes[at];
	return NULL;
}

/* Forgets the ended process that used the GPU least. Returns false if none has ended. */
static bool
forget_a_process(struct gputop_device *device)
{
	const struct gputop_device_sample *latest = gputop_device_latest(device);
	struct gputop_device_process *least = NULL;

	for (size_t i = 0; latest && i < device->process_count; i++) {
		struct gputop_device_process *process = &device->processes[i];

		if (process->seen_ns < latest->end_ns &&
		    (!least || process->total.busy.sum < least->total.busy.sum))
			least = process;
	}
	if (!least)
		return false;
	free(least->command);
	free(least->user);
	free(least->engines);
	device->process_count--;
	memmove(least, least + 1,
		(device->process_count - (size_t)(least - device->processes)) * sizeof(*least));
	return true;
}

struct gputop_device_process *
gputop_device_add_process(struct gputop_device *device, int32_t pid)
{
	struct gputop_device_process *process = gputop_device_find_process(device, pid);
	size_t at;

	if (process)
		return process;
	if (device->process_count == GPUTOP_MAX_DEVICE_PROCESSES && !forget_a_process(device))
		return NULL;
	at = process_position(device, pid);
	device->processes = gputop_grow(device->processes, device->process_count, sizeof(*process));
	process = &device->processes[at];
	memmove(process + 1, process, (device->process_count++ - at) * sizeof(*process));
	*process = (struct gputop_device_process){
		.pid = pid,
		.command = gputop_strdup(""),
		.user = gputop_strdup(""),
		.engines = gputop_strdup(""),
		.seen_ns = INT64_MAX, /* not ended: its first sample is still to come */
	};
	device->changed = true;
	return process;
}

const struct gputop_device_sample *
gputop_device_latest(const struct gputop_device *device)
{
	if (device->samples.count == 0)
		return NULL;
	return gputop_series_at(&device->samples, device->samples.count - 1);
}

size_t
gputop_device_search(const struct gputop_device *device, int64_t time_ns)
{
	return gputop_series_search(&device->samples, offsetof(struct gputop_device_sample, end_ns),
				    time_ns);
}

static int
compare_values(const void *a, const void *b)
{
	const struct gputop_device_value *left = a, *right = b;

	return (left->reading > right->reading) - (left->reading < right->reading);
}

double
gputop_device_sample_value(const struct gputop_device_sample *sample, uint32_t reading)
{
	const struct gputop_device_value key = { .reading = reading }, *found;

	if (!sample)
		return NAN;
	found = bsearch(&key, sample->values, sample->value_count, sizeof(key), compare_values);
	return found ? found->value : NAN;
}

void
gputop_device_add_sample(struct gputop_device *device, const struct gputop_device_sample *sample)
{
	const struct gputop_device_sample *latest = gputop_device_latest(device);
	struct gputop_device_sample *copy;

	if (sample->begin_ns < 0 || sample->end_ns <= sample->begin_ns ||
	    (latest && sample->end_ns <= latest->end_ns))
		return;
	copy = gputop_series_append(&device->samples);
	*copy = (struct gputop_device_sample){
		.begin_ns = sample->begin_ns,
		.end_ns = sample->end_ns,
		.state = sample->state,
		.values = gputop_alloc(sample->value_count, sizeof(*copy->values)),
		.uses = gputop_alloc(sample->use_count, sizeof(*copy->uses)),
	};
	for (uint32_t i = 0; i < sample->value_count; i++)
		if (isfinite(sample->values[i].value) &&
		    sample->values[i].reading < device->reading_count)
			copy->values[copy->value_count++] = sample->values[i];
	qsort(copy->values, copy->value_count, sizeof(*copy->values), compare_values);
	for (uint32_t i = 0; i < sample->use_count; i++) {
		struct gputop_device_process *process =
			gputop_device_find_process(device, sample->uses[i].pid);

		if (!process)
			continue;
		process->seen_ns = sample->end_ns;
		copy->uses[copy->use_count++] = sample->uses[i];
	}
	device->changed |= device->state != sample->state;
	device->state = sample->state;
}
