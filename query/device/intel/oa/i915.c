/* The i915 perf interface. */
#include "query/device/intel/oa/driver.h"
#include "util/clock.h"

#include <errno.h>
#include <i915_drm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Newer than the oldest libdrm that is supported. */
#define PERF_PROP_OA_ENGINE_CLASS 9
#define PERF_PROP_OA_ENGINE_INSTANCE 10

static int
call(int device, unsigned long request, void *argument)
{
	int result = (int)TEMP_FAILURE_RETRY(ioctl(device, request, argument));

	return result < 0 ? -errno : result;
}

static int
add_config(int device, const struct gputop_oa_set *set)
{
	const struct gputop_oa_registers *registers = set->registers;
	struct drm_i915_perf_oa_config config = {
		.n_mux_regs = registers[GPUTOP_OA_MUX].count,
		.n_boolean_regs = registers[GPUTOP_OA_BOOLEAN].count,
		.n_flex_regs = registers[GPUTOP_OA_FLEX].count,
		.mux_regs_ptr = (uintptr_t)registers[GPUTOP_OA_MUX].pairs,
		.boolean_regs_ptr = (uintptr_t)registers[GPUTOP_OA_BOOLEAN].pairs,
		.flex_regs_ptr = (uintptr_t)registers[GPUTOP_OA_FLEX].pairs,
	};

	memcpy(config.uuid, set->uuid, sizeof(config.uuid));
	return call(device, DRM_IOCTL_I915_PERF_ADD_CONFIG, &config);
}

static int
open_stream(int device, const struct gputop_oa_set *set, uint64_t config, uint64_t exponent)
{
	/* Older kernels refuse the last two, which only the media unit needs. */
	const uint64_t properties[][2] = {
		{ DRM_I915_PERF_PROP_SAMPLE_OA, 1 },
		{ DRM_I915_PERF_PROP_OA_METRICS_SET, config },
		{ DRM_I915_PERF_PROP_OA_FORMAT, set->format->i915_id },
		{ DRM_I915_PERF_PROP_OA_EXPONENT, exponent },
		{ PERF_PROP_OA_ENGINE_CLASS, I915_ENGINE_CLASS_VIDEO },
		{ PERF_PROP_OA_ENGINE_INSTANCE, 0 },
	};
	struct drm_i915_perf_open_param request = {
		.flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK,
		.num_properties = GPUTOP_COUNT(properties) - (set->format->is_media ? 0 : 2),
		.properties_ptr = (uintptr_t)properties,
	};

	return call(device, DRM_IOCTL_I915_PERF_OPEN, &request);
}

static int
read_stream(int stream, struct gputop_oa_decoder *decoder)
{
	uint8_t bytes[GPUTOP_OA_READ_BYTES];
	ssize_t size = TEMP_FAILURE_RETRY(read(stream, bytes, sizeof(bytes)));

	if (size <= 0)
		return size < 0 ? -errno : -EAGAIN;
	return gputop_oa_decode_records(decoder, bytes, (size_t)size);
}

const struct gputop_oa_driver gputop_oa_i915 = {
	.name = "i915",
	.library = "libi915_perf.so.1.5",
	.package = "intel-gpu-tools 1.27 or later",
	.for_fd_symbol = "intel_perf_for_fd",
	.free_symbol = "intel_perf_free",
	.sysctl = "dev.i915.perf_stream_paranoid",
	.add_config = add_config,
	.open_stream = open_stream,
	.read_stream = read_stream,
};
