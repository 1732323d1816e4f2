#include "query/vulkan/clock.h"

#include "util/clock.h"

#define FIRST_INTERVAL_NS GPUTOP_NS_PER_S
#define INTERVAL_NS (10 * GPUTOP_NS_PER_S)

int64_t
gputop_vk_clock_device_ns(struct gputop_vk_clock *clock, uint64_t ticks, uint32_t bits,
			  int64_t near_ns)
{
	if (clock->has_reference) {
		uint64_t expected = clock->reference_ticks +
				    (uint64_t)(int64_t)((double)(near_ns - clock->reference_ns) /
							clock->tick_ns);

		ticks = expected +
			(uint64_t)((int64_t)((ticks - expected) << (64 - bits)) >> (64 - bits));
	} else {
		clock->origin_ticks = ticks;
		clock->has_reference = true;
	}
	clock->reference_ticks = ticks;
	clock->reference_ns = near_ns;

	double time_ns = (double)(int64_t)(ticks - clock->origin_ticks) * clock->tick_ns;
	return time_ns < -1e18 || time_ns > 1e18 ? 0 : (int64_t)time_ns;
}

void
gputop_vk_clock_calibrate(struct gputop_vk_clock *clock, const struct gputop_vk_api *api)
{
	static const VkCalibratedTimestampInfoEXT device_time = {
		GPUTOP_VK_TYPE(CALIBRATED_TIMESTAMP_INFO_EXT),
		.timeDomain = VK_TIME_DOMAIN_DEVICE_EXT,
	};
	int64_t before_ns = gputop_now_ns();
	uint64_t ticks, deviation;

	clock->next_calibration_ns =
		before_ns + (clock->monotonic.is_set ? INTERVAL_NS : FIRST_INTERVAL_NS);
	if (!api->GetCalibratedTimestamps || clock->bits == 0 ||
	    api->GetCalibratedTimestamps(api->device, 1, &device_time, &ticks, &deviation) !=
		    VK_SUCCESS)
		return;

	int64_t error_ns = (gputop_now_ns() - before_ns) / 2;
	int64_t time_ns = gputop_vk_clock_device_ns(clock, ticks, clock->bits, before_ns);
	clock->monotonic.bits = 64;
	gputop_gpu_clock_add_reading(
		&clock->monotonic,
		(struct gputop_clock_reading){ (uint64_t)time_ns, before_ns + error_ns, error_ns });
}
