/* The i915 perf interface. */
#include "query/device/intel/oa/driver.h"

#include <errno.h>
#include <i915_drm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Newer than the oldest libdrm that is supported. */
#define PERF_PROP_OA_ENGINE_CLASS 9
#define PERF_PROP_OA_ENGINE_INSTANCE 10

#define REVISION_WITH_SSEU 4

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

/*
 * Unless it is told which slices to keep on, i915 runs every program on half of Ice Lake's
 * subslices while a stream is open: see get_default_sseu_config() in i915_perf.c. Later chips
 * refuse to be told.
 */
static bool
find_all_slices(int device, const struct gputop_oa_set *set,
		struct drm_i915_gem_context_param_sseu *slices)
{
	int revision = 0;

	return set->format->i915_id == I915_OA_FORMAT_A32u40_A4u32_B8_C8 &&
	       call(device, DRM_IOCTL_I915_GETPARAM,
		    &(struct drm_i915_getparam){ I915_PARAM_PERF_REVISION, &revision }) == 0 &&
	       revision >= REVISION_WITH_SSEU &&
	       call(device, DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM,
		    &(struct drm_i915_gem_context_param){ .size = sizeof(*slices),
							  .param = I915_CONTEXT_PARAM_SSEU,
							  .value = (uintptr_t)slices }) == 0;
}

static int
open_stream(int device, const struct gputop_oa_set *set, uint64_t config, uint64_t exponent)
{
	struct drm_i915_gem_context_param_sseu slices = { 0 };
	struct perf_property {
		uint64_t id, value;
	} properties[7] = {
		{ DRM_I915_PERF_PROP_SAMPLE_OA, 1 },
		{ DRM_I915_PERF_PROP_OA_METRICS_SET, config },
		{ DRM_I915_PERF_PROP_OA_FORMAT, set->format->i915_id },
		{ DRM_I915_PERF_PROP_OA_EXPONENT, exponent },
	};
	uint32_t count = 4;

	/* Older kernels refuse these two, which only the media unit needs. */
	if (set->format->is_media) {
		properties[count++] = (struct perf_property){ PERF_PROP_OA_ENGINE_CLASS,
							      I915_ENGINE_CLASS_VIDEO };
		properties[count++] = (struct perf_property){ PERF_PROP_OA_ENGINE_INSTANCE, 0 };
	}
	if (find_all_slices(device, set, &slices))
		properties[count++] = (struct perf_property){ DRM_I915_PERF_PROP_GLOBAL_SSEU,
							      (uintptr_t)&slices };
	return call(device, DRM_IOCTL_I915_PERF_OPEN,
		    &(struct drm_i915_perf_open_param){ .flags = I915_PERF_FLAG_FD_CLOEXEC |
								 I915_PERF_FLAG_FD_NONBLOCK,
							.num_properties = count,
							.properties_ptr = (uintptr_t)properties });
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
