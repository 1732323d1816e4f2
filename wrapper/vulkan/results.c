#include "wrapper/core/list.h"
#include "wrapper/core/statistics.h"
#include "wrapper/vulkan/device.h"

#define MAX_SPAN_NS (60 * GPUTOP_NS_PER_S)
/* Command buffers are recorded a few frames before they run. */
#define COUNTERS_PATIENCE_FRAMES 8U

_Static_assert(GPUTOP_STATISTIC_COUNT == GPUTOP_VK_STATISTICS, "the same statistics as GL's");

/* For each of gputop_statistics, its bit of VkQueryPipelineStatisticFlagBits. */
static const uint8_t statistic_bits[] = { 0, 1, 2, 8, 9, 3, 4, 5, 6, 7, 10 };

static bool *
has_left_out(struct gputop_vk_results *results, uint64_t frame)
{
	return &results->has_left_out[frame % GPUTOP_COUNT(results->has_left_out)];
}

void
gputop_vk_results_leave_out(struct gputop_vk_device *device)
{
	*has_left_out(&device->results, device->writer.record.frame + 1) = true;
	if (!device->results.is_lost)
		gputop_output_notice(&device->writer.output, GPUTOP_TOPIC_GPU_TIME,
				     "Over %u submissions were waiting for the GPU, so some frames "
				     "have no GPU time. gputop never waits for it.",
				     GPUTOP_VK_MAX_BATCHES);
}

void
gputop_vk_results_note_loss(struct gputop_vk_device *device)
{
	device->results.is_lost = true;
	gputop_output_notice(&device->writer.output, GPUTOP_TOPIC_GPU_TIME,
			     "The Vulkan device was lost, so GPU time stops there.");
}

/* Returns false if the timestamps make no sense. */
static bool
find_span(struct gputop_vk_queue *queue, const struct gputop_vk_batch *batch,
	  struct gputop_vk_span *span)
{
	struct gputop_vk_clock *clock = &queue->device->clock;
	int64_t length_ns = gputop_vk_clock_between_ns(clock, batch->begin_ticks, batch->end_ticks,
						       queue->bits);

	if (length_ns < 0 || length_ns > MAX_SPAN_NS) {
		gputop_output_notice(
			&queue->device->writer.output, GPUTOP_TOPIC_GPU_TIME,
			"The Vulkan driver gave timestamps that make no sense, so some "
			"frames have no GPU time.");
		return false;
	}
	span->queue = queue;
	span->begin_ns = gputop_vk_clock_device_ns(clock, batch->begin_ticks, queue->bits,
						   batch->submitted_ns);
	span->end_ns = span->begin_ns + length_ns;
	span->shown_ns =
		clock->monotonic.is_set
			? gputop_gpu_clock_convert(&clock->monotonic, (uint64_t)span->begin_ns,
						   batch->submitted_ns)
			: GPUTOP_UNKNOWN;
	return true;
}

static void
add_batch(struct gputop_vk_queue *queue, const struct gputop_vk_batch *batch)
{
	struct gputop_vk_results *results = &queue->device->results;
	struct gputop_vk_span span;
	bool has_span = batch->is_timed && find_span(queue, batch, &span);

	if (has_span)
		gputop_vk_spans_add(&results->spans, span);
	results->is_spoiled |= batch->is_spoiled || (batch->is_timed && !has_span);
	results->has_untimed_queue |= !queue->bits && !batch->is_label;
	results->lacks_counters |= batch->trace.lacks_counters;
	results->has_counters |= batch->has_counters;
	for (uint32_t i = 0; batch->has_counters && i < GPUTOP_VK_STATISTICS; i++)
		results->counters[i] += batch->counters[i];
	gputop_vk_passes_add(queue, batch, has_span ? &span : NULL);
}

/* Returns whether the queue has nothing more for `frame`. */
static bool
add_batches(struct gputop_vk_queue *queue, uint64_t frame, bool gives_up)
{
	for (struct gputop_vk_batch *batch; (batch = queue->unadded) && batch->frame <= frame;) {
		if (batch == queue->unread) {
			if (!gives_up || batch->number > queue->handed_over)
				return false;
			gputop_vk_queue_give_up(queue);
		}
		/* Its frame was given up while another thread was submitting it. */
		if (batch->frame == frame)
			add_batch(queue, batch);
		queue->unadded = batch->next;
	}
	return true;
}

static __attribute__((noinline)) void
publish_lanes(struct gputop_vk_device *device, uint64_t frame)
{
	const struct gputop_vk_spans *spans = &device->results.spans;
	struct gputop_list list;

	gputop_list_begin(&list, &device->writer.output, GPUTOP_RECORD_SPANS, frame);
	for (const struct gputop_vk_span *span = spans->all; span < spans->all + spans->count;
	     span++) {
		struct gputop_vk_queue *queue = span->queue;
		const struct gputop_span_entry entry = {
			.name = gputop_vk_queue_name(queue),
			.queue = queue->lane,
			.begin_ns = span->shown_ns,
			.gpu_ns = span->end_ns - span->begin_ns,
		};

		gputop_list_add(&list, &entry, sizeof(entry));
	}
	gputop_list_end(&list);
}

static __attribute__((noinline)) void
publish_counters(struct gputop_vk_device *device, uint64_t frame, bool is_whole)
{
	struct gputop_vk_results *results = &device->results;
	union gputop_record_buffer record;

	if (results->has_counters && is_whole) {
		record.counters = (struct gputop_counters_record){
			{ GPUTOP_RECORD_COUNTERS,
			  sizeof(record.counters) + GPUTOP_STATISTIC_COUNT * sizeof(double),
			  GPUTOP_STATISTIC_COUNT },
			.frame = frame,
		};
		for (uint32_t i = 0; i < GPUTOP_STATISTIC_COUNT; i++)
			record.counters.values[i] = (double)results->counters[statistic_bits[i]];
		gputop_output_write(&device->writer.output, &record.header);
	}
	results->frames_without_counters = is_whole ? 0 : results->frames_without_counters + 1;
	if (results->frames_without_counters == COUNTERS_PATIENCE_FRAMES)
		gputop_output_notice(
			&device->writer.output, GPUTOP_TOPIC_COUNTERS,
			"Some frames have no counters. Those cannot cover mesh draws, multiview "
			"passes, the program's own statistics queries, simultaneous-use command "
			"buffers, or command buffers that were recorded before they were chosen.");
	memset(results->counters, 0, sizeof(results->counters));
}

static void
publish(struct gputop_vk_device *device, uint64_t frame)
{
	struct gputop_vk_results *results = &device->results;
	struct gputop_vk_spans *spans = &results->spans;
	bool is_whole = !*has_left_out(results, frame);

	results->is_spoiled |= !is_whole;
	gputop_vk_passes_publish(device, frame);
	if (results->has_counters ||
	    atomic_load_explicit(&device->wants_counters, memory_order_relaxed))
		publish_counters(device, frame, is_whole && !results->lacks_counters);
	if (device->queue_count > 1)
		publish_lanes(device, frame);
	gputop_vk_spans_total(spans);

	bool is_known = !results->is_spoiled && (spans->has_total || !results->has_untimed_queue);
	const struct gputop_gpu_record record = {
		{ GPUTOP_RECORD_GPU, sizeof(record), 0 },
		.frame = frame,
		.begin_ns = is_known && spans->has_total ? spans->total_shown_ns : GPUTOP_UNKNOWN,
		.gpu_ns = is_known ? spans->total_ns : GPUTOP_UNKNOWN,
	};
	gputop_output_write_sized(&device->writer.output, &record.header, sizeof(record));

	gputop_vk_spans_clear(spans);
	results->is_spoiled = results->has_untimed_queue = false;
	results->has_counters = results->lacks_counters = false;
	*has_left_out(results, frame) = false;
	results->settled_frame = frame;
}

static void
collect(struct gputop_vk_device *device, uint64_t may_wait)
{
	struct gputop_vk_results *results = &device->results;
	uint64_t last = device->writer.record.frame;

	for (struct gputop_vk_queue *queue = device->queues; queue; queue = queue->next) {
		if (queue->unread)
			gputop_vk_queue_read(queue);
	}
	/* The frame in progress is added to as well, so that a long one holds no batches back. */
	for (uint64_t frame = results->settled_frame + 1;; frame++) {
		bool gives_up = frame + may_wait <= last, is_complete = true;

		for (struct gputop_vk_queue *queue = device->queues; queue; queue = queue->next)
			is_complete &= add_batches(queue, frame, gives_up);
		if (frame > last || (!is_complete && !gives_up))
			return;
		results->is_spoiled |= !is_complete;
		if (gives_up && may_wait > 0 && results->is_spoiled)
			gputop_output_notice(
				&device->writer.output, GPUTOP_TOPIC_GPU_TIME,
				"The GPU fell more than %u frames behind, so some frames "
				"have no GPU time. gputop never waits for it.",
				GPUTOP_VK_MAX_WAITING_FRAMES);
		publish(device, frame);
	}
}

void
gputop_vk_results_collect(struct gputop_vk_device *device)
{
	collect(device, GPUTOP_VK_MAX_WAITING_FRAMES);
}

void
gputop_vk_results_conclude(struct gputop_vk_device *device)
{
	collect(device, 0);
}
