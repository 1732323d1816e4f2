/* i915's ioctls for buffers, contexts and submission. */
#include "tests/sim/sim.h"

#include <i915_drm.h>
#include <stdlib.h>

/* Newer than the oldest libdrm that is supported. */
#define PERF_PROP_OA_ENGINE_CLASS 9
#define PERF_PROP_COUNT 11

static int
create_buffer(void *argument)
{
	struct drm_i915_gem_create *create = argument; /* the extended form starts the same way */

	create->size = (create->size + 4095) & ~UINT64_C(4095);
	return sim_buffer_create(create->size, NULL, &create->handle);
}

static int
borrow_buffer(void *argument)
{
	struct drm_i915_gem_userptr *user = argument;

	return sim_buffer_create(user->user_size, SIM_POINTER(user->user_ptr), &user->handle);
}

static int
get_map_offset(void *argument)
{
	struct drm_i915_gem_mmap_offset *map = argument;

	map->offset = sim_buffer_offset(map->handle);
	return sim_buffer_find(map->handle) ? 0 : -ENOENT;
}

static int
keep_buffer(void *argument)
{
	((struct drm_i915_gem_madvise *)argument)->retained = 1;
	return 0;
}

static int
is_buffer_busy(void *argument)
{
	struct drm_i915_gem_busy *query = argument;
	const struct sim_buffer *buffer = sim_buffer_find(query->handle);

	if (!buffer)
		return -ENOENT;
	query->busy = !sim_queue_is_done(buffer->last_batch);
	return 0;
}

static int
wait_for_buffer(void *argument)
{
	const struct drm_i915_gem_wait *wait = argument;
	const struct sim_buffer *buffer = sim_buffer_find(wait->bo_handle);
	int64_t deadline_ns;

	if (!buffer)
		return -ENOENT;
	if (wait->timeout_ns < 0 ||
	    __builtin_add_overflow(gputop_now_ns(), wait->timeout_ns, &deadline_ns))
		deadline_ns = INT64_MAX;
	return sim_queue_wait(buffer->last_batch, deadline_ns);
}

static int
create_context(void *argument)
{
	((struct drm_i915_gem_context_create *)argument)->ctx_id = sim_new_id();
	return 0;
}

static int
create_address_space(void *argument)
{
	((struct drm_i915_gem_vm_control *)argument)->vm_id = sim_new_id();
	return 0;
}

static int
get_slices(const struct drm_i915_gem_context_param *param)
{
	const struct sim_machine *machine = sim_machine();
	struct drm_i915_gem_context_param_sseu *slices = SIM_POINTER(param->value);

	if (param->size < sizeof(*slices))
		return param->size ? -EINVAL : 0;
	slices->slice_mask = 1;
	slices->subslice_mask = (UINT64_C(1) << machine->subslices) - 1;
	slices->min_eus_per_subslice = slices->max_eus_per_subslice =
		(uint16_t)machine->eus_per_subslice;
	return 0;
}

static int
get_context_param(void *argument)
{
	struct drm_i915_gem_context_param *param = argument;

	if (param->param == I915_CONTEXT_PARAM_GTT_SIZE)
		param->value = UINT64_C(1) << 48;
	else if (param->param == I915_CONTEXT_PARAM_VM)
		param->value = sim_new_id();
	else if (param->param == I915_CONTEXT_PARAM_SSEU)
		return get_slices(param);
	else
		param->value = 0;
	return 0;
}

static int
get_aperture(void *argument)
{
	struct drm_i915_gem_get_aperture *aperture = argument;

	aperture->aper_size = UINT64_C(4) << 30;
	aperture->aper_available_size = aperture->aper_size;
	return 0;
}

/* The timestamp is the one register that the kernel lets anybody read. */
static int
read_register(void *argument)
{
	((struct drm_i915_reg_read *)argument)->val = sim_ticks(sim_gpu_clock_ns());
	return 0;
}

static void
attach_fences(const struct drm_i915_gem_execbuffer2 *submission, uint64_t batch)
{
	const struct drm_i915_gem_exec_fence *fences = SIM_POINTER(submission->cliprects_ptr);

	if (!(submission->flags & I915_EXEC_FENCE_ARRAY))
		return;
	for (uint32_t i = 0; i < submission->num_cliprects; i++) {
		if (fences[i].flags & I915_EXEC_FENCE_SIGNAL)
			sim_sync_object_follow(fences[i].handle, batch);
	}
}

static int
submit(void *argument)
{
	const struct drm_i915_gem_execbuffer2 *submission = argument;
	const struct drm_i915_gem_exec_object2 *objects = SIM_POINTER(submission->buffers_ptr);
	size_t count = submission->buffer_count;

	if (count == 0)
		return -EINVAL;
	struct sim_batch *batch = calloc(1, sizeof(*batch) + count * sizeof(batch->bindings[0]));
	if (!batch)
		return -ENOMEM;

	for (size_t i = 0; i < count; i++) {
		batch->bindings[i].buffer = sim_buffer_find(objects[i].handle);
		batch->bindings[i].address = objects[i].offset;
		if (!batch->bindings[i].buffer) {
			free(batch);
			return -ENOENT;
		}
	}
	batch->binding_count = count;
	batch->start_address =
		objects[submission->flags & I915_EXEC_BATCH_FIRST ? 0 : count - 1].offset +
		submission->batch_start_offset;
	attach_fences(submission, sim_queue_submit(batch));
	return 0;
}

static int
add_oa_config(void *argument)
{
	const struct drm_i915_perf_oa_config *config = argument;

	return sim_oa_add_config(config->uuid,
				 config->n_mux_regs + config->n_boolean_regs + config->n_flex_regs);
}

static int
open_oa_stream(void *argument)
{
	static const uint64_t format_ids[] = {
		[SIM_OA_A45] = 5, [SIM_OA_A32U40] = 10, [SIM_OA_A24U40] = 12, [SIM_OA_MPEC] = 14
	};
	const struct drm_i915_perf_open_param *open = argument;
	const uint64_t *pairs = SIM_POINTER(open->properties_ptr);
	uint64_t values[PERF_PROP_COUNT] = { 0 };

	for (size_t i = 0; i < open->num_properties; i++) {
		if (pairs[2 * i] == 0 || pairs[2 * i] >= PERF_PROP_COUNT)
			return -EINVAL;
		values[pairs[2 * i]] = pairs[2 * i + 1];
	}

	const struct drm_i915_gem_context_param_sseu *slices =
		SIM_POINTER(values[DRM_I915_PERF_PROP_GLOBAL_SSEU]);
	int version = sim_machine()->version;
	if (slices && version >= 1255)
		return -ENODEV;
	if (slices &&
	    !(slices->slice_mask && slices->subslice_mask && slices->max_eus_per_subslice))
		return -EINVAL;

	bool media = values[PERF_PROP_OA_ENGINE_CLASS] == I915_ENGINE_CLASS_VIDEO;
	struct sim_oa_request request = {
		.format = media ? SIM_OA_MPEC : sim_machine()->oa_format,
		.config = values[DRM_I915_PERF_PROP_OA_METRICS_SET],
		.exponent = values[DRM_I915_PERF_PROP_OA_EXPONENT],
		.per_context = values[DRM_I915_PERF_PROP_CTX_HANDLE],
		.on_half_the_subslices = version == 1100 && !slices, /* get_default_sseu_config() */
	};
	if (!values[DRM_I915_PERF_PROP_SAMPLE_OA] || (media && version < 1270) ||
	    values[DRM_I915_PERF_PROP_OA_FORMAT] != format_ids[request.format])
		return -EINVAL;
	return sim_oa_open(&request);
}

/* Mesa removes a configuration that does not exist to learn whether it could add one. */
static int
remove_oa_config(__attribute__((unused)) void *argument)
{
	return sim_oa_is_allowed() ? -ENOENT : -EACCES;
}

const struct sim_ioctl sim_i915_ioctls[] = {
	{ DRM_IOCTL_I915_GETPARAM, sim_i915_get_param },
	{ DRM_IOCTL_I915_QUERY, sim_i915_query },
	{ DRM_IOCTL_I915_REG_READ, read_register },
	{ DRM_IOCTL_I915_GET_RESET_STATS },
	{ DRM_IOCTL_I915_GEM_GET_APERTURE, get_aperture },
	{ DRM_IOCTL_I915_GEM_CREATE, create_buffer },
	{ DRM_IOCTL_I915_GEM_CREATE_EXT, create_buffer },
	{ DRM_IOCTL_I915_GEM_USERPTR, borrow_buffer },
	{ DRM_IOCTL_I915_GEM_MMAP_OFFSET, get_map_offset },
	{ DRM_IOCTL_I915_GEM_MADVISE, keep_buffer },
	{ DRM_IOCTL_I915_GEM_BUSY, is_buffer_busy },
	{ DRM_IOCTL_I915_GEM_WAIT, wait_for_buffer },
	{ DRM_IOCTL_I915_GEM_SET_DOMAIN },
	{ DRM_IOCTL_I915_GEM_SET_CACHING },
	{ DRM_IOCTL_I915_GEM_SET_TILING },
	{ DRM_IOCTL_I915_GEM_GET_TILING },
	{ DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT, create_context },
	{ DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM, get_context_param },
	{ DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM },
	{ DRM_IOCTL_I915_GEM_CONTEXT_DESTROY },
	{ DRM_IOCTL_I915_GEM_VM_CREATE, create_address_space },
	{ DRM_IOCTL_I915_GEM_VM_DESTROY },
	{ DRM_IOCTL_I915_GEM_EXECBUFFER2, submit },
	{ DRM_IOCTL_I915_PERF_ADD_CONFIG, add_oa_config },
	{ DRM_IOCTL_I915_PERF_REMOVE_CONFIG, remove_oa_config },
	{ DRM_IOCTL_I915_PERF_OPEN, open_oa_stream },
	{ 0 },
};
