#include "wrapper/core/list.h"
#include "wrapper/core/program.h"
#include "wrapper/vulkan/device.h"

#include <stdio.h>

#define ROW(name, call_class) { "vk" #name, GPUTOP_CALL_##call_class },
static const struct {
	const char *name;
	enum gputop_call_class call_class;
} functions[] = {
	GPUTOP_VK_TIMED(
		ROW)[GPUTOP_VK_READ_BY_FENCE] = { "vkCmdCopyImageToBuffer and vkWaitForFences",
						  GPUTOP_CALL_READBACK },
	[GPUTOP_VK_READ_BY_IDLE] = { "vkCmdCopyImageToBuffer and vkQueueWaitIdle",
				     GPUTOP_CALL_READBACK },
};

static struct gputop_call_entry *
find_total(struct gputop_vk_calls *calls, enum gputop_vk_timed function, uint32_t tid)
{
	/* Room is kept for each function's first entry, which takes the threads that do not fit. */
	bool is_full = calls->count >= GPUTOP_VK_MAX_FRAME_CALLS - GPUTOP_VK_TIMED_COUNT;
	struct gputop_call_entry *total = calls->totals + calls->count, *other = NULL;

	while (total-- > calls->totals) {
		if (total->name != function)
			continue;
		if (total->tid == tid)
			return total;
		other = total;
	}
	if (is_full && other)
		return other;
	total = &calls->totals[calls->count++];
	*total = (struct gputop_call_entry){ .name = (uint16_t)function, .tid = tid };
	return total;
}

static __attribute__((cold, noinline)) void
keep_object(struct gputop_vk_calls *calls, const struct gputop_vk_call *call)
{
	struct gputop_vk_call_object *object = &calls->objects[call->function];

	if (calls->with_object & 1U << call->function &&
	    object->call_ns > call->end_ns - call->begin_ns)
		return;
	calls->with_object |= 1U << call->function;
	object->call_ns = call->end_ns - call->begin_ns;
	object->handle = call->handle;
	snprintf(object->text, sizeof(object->text), "%s", call->object);
}

void
gputop_vk_calls_add(struct gputop_vk_device *device, const struct gputop_vk_call *call)
{
	struct gputop_call_entry *total =
		find_total(&device->calls, call->function, gputop_thread_id());
	int64_t call_ns = call->end_ns - call->begin_ns;

	device->sampling.timed_calls++;
	total->count += total->count < UINT32_MAX;
	total->total_ns += call_ns;
	if (call->bytes < 0 || total->bytes < 0 ||
	    __builtin_add_overflow(total->bytes, call->bytes, &total->bytes))
		total->bytes = GPUTOP_UNKNOWN;
	if (call_ns >= total->longest_ns) {
		total->longest_begin_ns = call->begin_ns;
		total->longest_ns = call_ns;
	}
	if (call->object)
		keep_object(&device->calls, call);
}

void
gputop_vk_calls_record(struct gputop_vk_device *device, const struct gputop_vk_call *call)
{
	gputop_vk_lock(device);
	gputop_vk_calls_add(device, call);
	gputop_vk_unlock(device);
}

int
gputop_vk_calls_finish(struct gputop_vk_device *device, struct gputop_vk_call *call, int result)
{
	gputop_vk_call_end(call);
	gputop_vk_calls_record(device, call);
	return result;
}

void
gputop_vk_calls_rename(struct gputop_vk_calls *calls, uint64_t handle, const char *object)
{
	for (uint32_t left = calls->with_object; left; left &= left - 1) {
		struct gputop_vk_call_object *kept = &calls->objects[__builtin_ctz(left)];

		if (kept->handle == handle)
			snprintf(kept->text, sizeof(kept->text), "%s", object);
	}
}

static inline uint16_t
name_of(struct gputop_vk_device *device, unsigned function)
{
	struct gputop_vk_calls *calls = &device->calls;

	if (__builtin_expect(!(calls->named & 1U << function), 0)) {
		const char *name = functions[function].name;

		calls->names[function] = (uint16_t)gputop_output_fixed_name(&device->writer.output,
									    name, strlen(name));
		calls->named |= 1U << function;
	}
	return calls->names[function];
}

static __attribute__((cold, noinline)) void
publish_object(struct gputop_vk_device *device, unsigned function)
{
	const struct gputop_call_object_record start = {
		{ GPUTOP_RECORD_CALL_OBJECT, sizeof(start), name_of(device, function) },
		device->writer.record.frame,
	};
	union gputop_record_buffer record;

	memcpy(&record, &start, sizeof(start));
	gputop_record_append(&record, device->calls.objects[function].text,
			     GPUTOP_OBJECT_TEXT_BYTES);
	gputop_output_write(&device->writer.output, gputop_record_finish(&record));
}

void
gputop_vk_calls_publish(struct gputop_vk_device *device)
{
	const struct gputop_frame_record *frame = &device->writer.record;
	struct gputop_vk_calls *calls = &device->calls;
	struct gputop_list list;

	gputop_list_begin(&list, &device->writer.output, GPUTOP_RECORD_CALLS, frame->frame);
	for (uint32_t i = 0; i < calls->count; i++) {
		struct gputop_call_entry *total = &calls->totals[i];

		total->call_class = (uint16_t)functions[total->name].call_class;
		total->name = name_of(device, total->name);
		if (total->tid == frame->header.value)
			total->tid = 0;
		gputop_list_add(&list, total, sizeof(*total));
	}
	gputop_list_end(&list);
	calls->count = 0;

	for (; calls->with_object; calls->with_object &= calls->with_object - 1)
		publish_object(device, (unsigned)__builtin_ctz(calls->with_object));
}
