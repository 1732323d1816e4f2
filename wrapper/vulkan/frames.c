#include "wrapper/core/settings.h"
#include "wrapper/core/statistics.h"
#include "wrapper/vulkan/device.h"

#include <string.h>
#include <strings.h>

#define LABEL_PREFIX "group:"
#define COUNTER_SET "pipeline"
/* Long enough for most programs to load. */
#define FRAMELESS_PATIENCE_NS (5 * GPUTOP_NS_PER_S)

static const char *const boundary_options[] = {
	[GPUTOP_VK_AT_PRESENT] = "swap",
	[GPUTOP_VK_AT_WAIT] = "finish",
	[GPUTOP_VK_AT_SUBMIT] = "flush",
};

static const struct {
	const char *name;
	int8_t swap_interval;
} present_modes[] = {
	[VK_PRESENT_MODE_IMMEDIATE_KHR] = { "immediate", 0 },
	[VK_PRESENT_MODE_MAILBOX_KHR] = { "mailbox", 0 },
	[VK_PRESENT_MODE_FIFO_KHR] = { "fifo", 1 },
	[VK_PRESENT_MODE_FIFO_RELAXED_KHR] = { "fifo_relaxed", -1 },
};

static atomic_bool process_has_presented;

/* Returns the option as it is taken. */
static const char *
choose_boundary(struct gputop_vk_device *device, const char *option)
{
	struct gputop_vk_frames *frames = &device->frames;
	struct gputop_output *output = &device->writer.output;

	if (strncmp(option, LABEL_PREFIX, strlen(LABEL_PREFIX)) == 0) {
		frames->boundary = GPUTOP_VK_AT_LABEL;
		frames->label = (uint16_t)gputop_output_name(output, option + strlen(LABEL_PREFIX),
							     SIZE_MAX);
		return option;
	}
	for (size_t i = 0; i < GPUTOP_COUNT(boundary_options); i++) {
		if (strcmp(option, boundary_options[i]) == 0) {
			frames->boundary = (enum gputop_vk_boundary)i;
			return option;
		}
	}
	if (*option && strcmp(option, "auto") != 0)
		gputop_output_notice(
			output, GPUTOP_TOPIC_RUN,
			"Vulkan takes --frame %s as auto. It can be auto, swap, finish, "
			"flush or group:NAME.",
			option);
	frames->is_auto = true;
	frames->boundary = device->has_swapchains ? GPUTOP_VK_AT_PRESENT : GPUTOP_VK_AT_WAIT;
	return boundary_options[frames->boundary];
}

static void
describe_counters(struct gputop_output *output)
{
	union gputop_record_buffer record;

	record.header = (struct gputop_record){ GPUTOP_RECORD_COUNTER_SET, sizeof(record.text), 0 };
	gputop_record_append(&record, COUNTER_SET, SIZE_MAX);
	gputop_record_append(&record, "Vulkan pipeline statistics", SIZE_MAX);
	gputop_output_describe(output, gputop_record_finish(&record));
	gputop_output_info(output, GPUTOP_INFO_AUTO_COUNTER_SET, COUNTER_SET);

	for (uint32_t i = 0; i < GPUTOP_STATISTIC_COUNT; i++) {
		record.counter = (struct gputop_counter_record){
			{ GPUTOP_RECORD_COUNTER, sizeof(record.counter), 0 },
			.index = i,
			.aggregate = GPUTOP_AGGREGATE_SUM,
		};
		gputop_record_append(&record, gputop_statistics[i].name, SIZE_MAX);
		gputop_record_append(&record, "", SIZE_MAX);
		gputop_record_append(&record, gputop_statistics[i].description, SIZE_MAX);
		gputop_output_describe(output, gputop_record_finish(&record));
	}
}

static int32_t
choose_counter_set(struct gputop_vk_device *device, const char *name)
{
	if (!*name)
		return GPUTOP_NO_COUNTER_SET;
	if (device->has_statistics &&
	    (strcasecmp(name, "auto") == 0 || strcasestr(COUNTER_SET, name)))
		return 0;
	gputop_output_notice(&device->writer.output, GPUTOP_TOPIC_COUNTERS, "%s",
			     device->has_statistics
				     ? "Vulkan has only one counter set: --counters pipeline."
				     : "This Vulkan device has no per-frame counters. They need a "
				       "driver other than lavapipe, with a pipelineStatisticsQuery "
				       "feature that gputop can enable.");
	return GPUTOP_NO_COUNTER_SET;
}

static void
apply_controls(struct gputop_vk_device *device)
{
	const struct gputop_channel_header *header = device->writer.output.channel.header;
	int32_t counter_set = atomic_load_explicit(&header->counter_set, memory_order_relaxed);

	if (counter_set == GPUTOP_CONTROL_UNSET)
		counter_set = device->frames.default_counter_set;
	atomic_store_explicit(&device->wants_counters, counter_set == 0 && device->has_statistics,
			      memory_order_relaxed);
}

void
gputop_vk_frames_start(struct gputop_vk_device *device)
{
	const struct gputop_settings *settings = gputop_settings();
	struct gputop_output *output = &device->writer.output;

	gputop_output_info(output, GPUTOP_INFO_BOUNDARY, choose_boundary(device, settings->frame));
	if (device->has_statistics)
		describe_counters(output);
	device->frames.default_counter_set = choose_counter_set(device, settings->counters);
	apply_controls(device);
	gputop_vk_sampling_start(device);
	gputop_vk_clock_calibrate(&device->clock, &device->api);
}

static void
explain_no_frames(struct gputop_vk_device *device)
{
	if (device->writer.record.frame > 0 || !device->frames.has_had_work ||
	    device->frames.is_muted || process_has_presented)
		return;
	gputop_output_notice(
		&device->writer.output, GPUTOP_TOPIC_RUN,
		"A Vulkan device has had work, but has not reached the end of a frame. "
		"If it never presents, give --frame finish (each wait for the GPU), "
		"--frame flush (each submission) or --frame group:NAME (a debug label).");
}

void
gputop_vk_frames_check_in(struct gputop_vk_device *device, int64_t now_ns)
{
	const struct gputop_channel_header *header = device->writer.output.channel.header;

	if (header->experiments > 0 || gputop_settings()->experiments)
		gputop_output_notice(&device->writer.output, GPUTOP_TOPIC_EXPERIMENTS,
				     "The experiments work on OpenGL only, not on Vulkan.");
	gputop_frame_writer_check_in(&device->writer, now_ns);
	if (now_ns - device->writer.created_ns > FRAMELESS_PATIENCE_NS)
		explain_no_frames(device);
	if (now_ns >= device->clock.next_calibration_ns && !device->results.is_lost)
		gputop_vk_clock_calibrate(&device->clock, &device->api);

	gputop_vk_ledger_lock(device);
	gputop_ledger_check_in();
	gputop_ledger_unlock();
}

struct gputop_vk_swap
gputop_vk_frames_begin_swap(struct gputop_vk_device *device)
{
	const struct gputop_frame_record *record = &device->writer.record;

	gputop_frame_writer_set_thread(&device->writer);
	gputop_frame_writer_begin_swap(&device->writer);
	return (struct gputop_vk_swap){ record->swap_begin_ns, record->cpu_before_swap_ns };
}

static void
describe_swapchain(struct gputop_vk_device *device, const struct gputop_vk_swapchain *swapchain)
{
	struct gputop_frame_record *record = &device->writer.record;
	struct gputop_vk_frames *frames = &device->frames;

	record->drawable = swapchain ? swapchain->window : 0;
	record->width = swapchain ? swapchain->width : 0;
	record->height = swapchain ? swapchain->height : 0;
	record->swap_interval = 0;
	if (!swapchain)
		return;

	bool is_known = (uint32_t)swapchain->mode < GPUTOP_COUNT(present_modes);
	record->swap_interval = is_known ? present_modes[swapchain->mode].swap_interval
					 : GPUTOP_SWAP_INTERVAL_UNKNOWN;
	if (frames->has_present_mode && frames->present_mode == swapchain->mode)
		return;
	/* Two windows with different modes would otherwise fill the catalog. */
	if (frames->has_present_mode && frames->mode_window != swapchain->window)
		return;
	frames->has_present_mode = true;
	frames->present_mode = swapchain->mode;
	frames->mode_window = swapchain->window;
	gputop_output_info(&device->writer.output, GPUTOP_INFO_PRESENT_MODE,
			   is_known ? present_modes[swapchain->mode].name : "other");
}

static __attribute__((cold)) void
meet_first_frame(struct gputop_vk_device *device)
{
	struct gputop_vk_frames *frames = &device->frames;

	if (frames->boundary == GPUTOP_VK_AT_PRESENT)
		process_has_presented = true;
	else if (frames->is_auto && !process_has_presented)
		gputop_output_notice(
			&device->writer.output, GPUTOP_TOPIC_RUN,
			"The program cannot present, so its frames end at each wait for "
			"the GPU (--frame finish). Give --frame to choose something else.");
}

void
gputop_vk_frames_end(struct gputop_vk_device *device, const struct gputop_vk_swap *swap,
		     int64_t end_ns, const struct gputop_vk_swapchain *swapchain)
{
	struct gputop_frame_writer *writer = &device->writer;
	struct gputop_frame_record *record = &writer->record;
	struct gputop_vk_frames *frames = &device->frames;
	int64_t previous_ns = record->swap_end_ns;

	if (frames->is_muted)
		return;
	if (record->frame == 0)
		meet_first_frame(device);

	/* Another thread may have ended a frame since this call began. */
	gputop_frame_writer_set_thread(writer);
	record->swap_begin_ns = swap->begin_ns > previous_ns ? swap->begin_ns : previous_ns;
	record->cpu_before_swap_ns =
		swap->begin_ns >= previous_ns ? swap->cpu_before_ns : GPUTOP_UNKNOWN;
	gputop_frame_writer_end_swap(writer, end_ns > previous_ns ? end_ns : previous_ns);

	record->draws = frames->draws;
	record->dispatches = frames->dispatches;
	record->flags = GPUTOP_FRAME_AWAITS_GPU;
	if (frames->is_auto && !swapchain && process_has_presented)
		record->flags |= GPUTOP_FRAME_IS_WORK;
	describe_swapchain(device, swapchain);
	gputop_vk_calls_publish(device);
	gputop_frame_writer_publish(writer);
	atomic_store_explicit(&frames->count, (uint32_t)record->frame, memory_order_relaxed);

	frames->draws = frames->dispatches = 0;
	frames->has_work = false;
	gputop_vk_results_collect(device);
	apply_controls(device);
	gputop_vk_sampling_end_frame(device, end_ns);
	if (end_ns >= writer->next_check_in_ns)
		gputop_vk_frames_check_in(device, end_ns);
}

void
gputop_vk_frames_conclude(struct gputop_vk_device *device)
{
	gputop_vk_results_conclude(device);
	explain_no_frames(device);
}
