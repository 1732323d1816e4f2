#include "query/device/intel/oa/metrics.h"

#include "query/device/intel/oa/igt.h"
#include "query/device/intel/oa/inspect.h"
#include "util/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_COUNTERS 1024

/* By intel_perf_logical_counter_unit_t. The others are ratios, with no unit. */
static const struct counter_unit {
	const char *name;
	bool is_amount;
} units[] = {
	[0] = { "B", true },      [1] = { "Hz", false },     [2] = { "ns", true },
	[3] = { "us", true },     [4 ... 6] = { "", true },  /* pixels, texels, threads */
	[7] = { "%", false },     [8 ... 11] = { "", true }, /* messages, number, cycles, events */
	[17] = { "GB/s", false },
};

struct reader {
	struct gputop_oa_metrics *metrics;
	struct gputop_image image;
	bool is_xe;
	bool new_counters;
};

static bool
copy_counter(const struct reader *reader, uintptr_t counters, size_t index,
	     struct igt_new_counter *counter)
{
	struct igt_old_counter old;

	if (reader->new_counters)
		return gputop_copy_if_mapped(counter, counters + index * sizeof(*counter),
					     sizeof(*counter));
	if (!gputop_copy_if_mapped(&old, counters + index * sizeof(old), sizeof(old)))
		return false;
	*counter = (struct igt_new_counter){ .head = old.head, .tail = old.tail };
	return true;
}

static bool
is_sound_counter(const struct gputop_image *image, const struct igt_new_counter *counter,
		 const void *set)
{
	const struct igt_counter_tail *tail = &counter->tail;

	return counter->head.set == set && gputop_image_has_text(image, counter->head.name) &&
	       gputop_image_has_text(image, counter->head.symbol) &&
	       gputop_image_has_text(image, counter->head.description) &&
	       tail->storage <= IGT_BOOL32 && gputop_image_has_code(image, tail->read) &&
	       (!tail->maximum || gputop_image_has_code(image, tail->maximum)) &&
	       (!counter->is_available || gputop_image_has_code(image, counter->is_available));
}

static struct gputop_oa_counter
convert_counter(const struct igt_new_counter *counter)
{
	const struct igt_counter_tail *tail = &counter->tail;
	struct counter_unit unit =
		tail->unit < GPUTOP_COUNT(units) ? units[tail->unit] : (struct counter_unit){ 0 };
	bool is_float = tail->storage == IGT_DOUBLE || tail->storage == IGT_FLOAT;

	return (struct gputop_oa_counter){
		.symbol = counter->head.symbol,
		.name = counter->head.name,
		.description = counter->head.description,
		.unit = unit.name ? unit.name : "",
		.is_amount = unit.is_amount && !is_float,
		.is_float = is_float,
		.read = tail->read,
		.maximum = tail->maximum,
	};
}

static int
read_counters(const struct reader *reader, struct gputop_oa_set *set,
	      const struct igt_set_head *head)
{
	set->counters = calloc((size_t)head->counter_count + 1, sizeof(*set->counters));
	if (!set->counters)
		return -ENOMEM;
	for (int i = 0; i < head->counter_count; i++) {
		struct igt_new_counter counter;

		if (!copy_counter(reader, (uintptr_t)head->counters, i, &counter) ||
		    !is_sound_counter(&reader->image, &counter, set->library_set))
			return -EPROTO;
		if (!counter.is_available || counter.is_available(reader->metrics->library_device))
			set->counters[set->counter_count++] = convert_counter(&counter);
	}
	return 0;
}

static bool
is_sound_set(const struct gputop_image *image, const struct igt_set_head *head)
{
	return gputop_image_has_text(image, head->name) &&
	       gputop_image_has_text(image, head->symbol) &&
	       gputop_image_has_text(image, head->uuid) &&
	       strlen(head->uuid) == GPUTOP_OA_UUID_LENGTH && head->counter_count >= 0 &&
	       head->counter_count <= MAX_COUNTERS;
}

/* Register lists are constants in some versions, and on the heap in others. */
static bool
take_registers(struct gputop_oa_registers *registers, const struct igt_registers *from)
{
	uintptr_t first = (uintptr_t)from->pairs;
	uint64_t pair;

	*registers = (struct gputop_oa_registers){ from->pairs, from->count };
	return from->count == 0 ||
	       (from->count <= UINT16_MAX && gputop_copy_if_mapped(&pair, first, sizeof(pair)) &&
		gputop_copy_if_mapped(&pair, first + (from->count - 1) * sizeof(pair),
				      sizeof(pair)));
}

static const struct gputop_oa_format *
find_format(bool is_xe, const struct igt_set_head *head)
{
	for (size_t i = 0; head->format && i < gputop_oa_format_count; i++) {
		const struct gputop_oa_format *format = &gputop_oa_formats[i];

		if ((is_xe ? format->xe_library_id : format->i915_id) == head->format)
			return format;
	}
	return NULL;
}

/* Reads the set that `*link` is part of, and moves on to the next. */
static int
read_set(const struct reader *reader, const struct igt_link **link, struct gputop_oa_set *set)
{
	size_t tail_offset = reader->is_xe ? offsetof(struct igt_xe_set, tail)
					   : offsetof(struct igt_i915_set, tail);
	uintptr_t tail_address = (uintptr_t)*link - offsetof(struct igt_set_tail, link);
	struct igt_set_head head;
	struct igt_set_tail tail;

	set->library_set = (const void *)(tail_address - tail_offset);
	if (!gputop_copy_if_mapped(&head, tail_address - tail_offset, sizeof(head)) ||
	    !gputop_copy_if_mapped(&tail, tail_address, sizeof(tail)) ||
	    !is_sound_set(&reader->image, &head) ||
	    !take_registers(&set->registers[GPUTOP_OA_MUX], &tail.mux) ||
	    !take_registers(&set->registers[GPUTOP_OA_BOOLEAN], &tail.boolean) ||
	    !take_registers(&set->registers[GPUTOP_OA_FLEX], &tail.flex))
		return -EPROTO;
	set->symbol = head.symbol;
	set->name = head.name;
	set->uuid = head.uuid;
	set->format = find_format(reader->is_xe, &head);
	*link = tail.link.next;
	return set->format ? read_counters(reader, set, &head) : 0;
}

static void
forget_sets(struct gputop_oa_metrics *metrics)
{
	while (metrics->set_count > 0)
		free(metrics->sets[--metrics->set_count].counters);
}

static int
read_sets(const struct reader *reader, const struct igt_link *link)
{
	struct gputop_oa_metrics *metrics = reader->metrics;
	const struct igt_link *end = &((const struct igt_device *)metrics->library_device)->sets;

	for (size_t seen = 0; link != end; seen++) {
		struct gputop_oa_set set = { 0 };
		int status =
			seen < GPUTOP_MAX_DEVICE_SETS ? read_set(reader, &link, &set) : -EPROTO;

		if (status < 0) {
			free(set.counters);
			forget_sets(metrics);
			return status;
		}
		if (set.format)
			metrics->sets[metrics->set_count++] = set;
	}
	return 0;
}

int
gputop_oa_metrics_read(struct gputop_oa_metrics *metrics, bool is_xe, uint32_t device_id)
{
	struct reader reader = { .metrics = metrics, .is_xe = is_xe, .new_counters = true };
	struct igt_device device;

	if (!gputop_copy_if_mapped(&device, (uintptr_t)metrics->library_device, sizeof(device)) ||
	    device.info.device_id != device_id || device.info.timestamp_hz < 1000000 ||
	    device.info.timestamp_hz > GPUTOP_NS_PER_S || device.info.timestamp_shift > 0 ||
	    device.info.timestamp_shift < -1)
		return -EPROTO;
	metrics->timestamp_hz = device.info.timestamp_hz;
	metrics->sets = calloc(GPUTOP_MAX_DEVICE_SETS, sizeof(*metrics->sets));
	if (!metrics->sets)
		return -ENOMEM;

	gputop_image_find(&reader.image, metrics->free_device);
	int status = read_sets(&reader, device.sets.next);
	if (status == -EPROTO) {
		reader.new_counters = false;
		status = read_sets(&reader, device.sets.next);
	}
	return status;
}

void
gputop_oa_metrics_free(struct gputop_oa_metrics *metrics)
{
	forget_sets(metrics);
	free(metrics->sets);
	if (metrics->library_device)
		metrics->free_device(metrics->library_device);
}

double
gputop_oa_evaluate(const struct gputop_oa_metrics *metrics, const struct gputop_oa_set *set,
		   const struct gputop_oa_counter *counter, void *equation,
		   struct gputop_oa_deltas *deltas)
{
	double (*as_float)(const void *, const void *, uint64_t *) = equation;
	uint64_t (*as_integer)(const void *, const void *, uint64_t *) = equation;

	if (counter->is_float)
		return as_float(metrics->library_device, set->library_set, deltas->values);
	return (double)as_integer(metrics->library_device, set->library_set, deltas->values);
}
