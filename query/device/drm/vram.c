#include "query/device/drm/vram.h"

#include "query/device/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#ifdef HAVE_LIBDRM
#include <i915_drm.h>
#include <xf86drm.h>

#define MAX_REGIONS 16U

/* From xe_drm.h, which distributions older than the driver lack. */
#define XE_DEVICE_QUERY 0x00
#define XE_QUERY_MEM_REGIONS 1
#define XE_CLASS_VRAM 1

struct xe_query {
	uint64_t extensions;
	uint32_t query;
	uint32_t size;
	uint64_t data;
	uint64_t reserved[2];
};

struct xe_regions {
	uint32_t count;
	uint32_t pad;
	struct {
		uint16_t memory_class;
		uint16_t instance;
		uint32_t min_page_size;
		uint64_t total_size;
		uint64_t used;
		uint64_t unread[8];
	} items[MAX_REGIONS];
};

static int
query_xe(int fd, struct gputop_vram *vram)
{
	struct xe_query query = { .query = XE_QUERY_MEM_REGIONS };
	struct xe_regions regions = { 0 };
	/* The first call gives the size, which the second has to repeat exactly. */
	int result = drmCommandWriteRead(fd, XE_DEVICE_QUERY, &query, sizeof(query));

	if (result < 0 || query.size > sizeof(regions))
		return result < 0 ? result : -EOVERFLOW;
	query.data = (uintptr_t)&regions;
	result = drmCommandWriteRead(fd, XE_DEVICE_QUERY, &query, sizeof(query));
	for (uint32_t i = 0; i < regions.count && i < MAX_REGIONS; i++) {
		if (regions.items[i].memory_class != XE_CLASS_VRAM)
			continue;
		vram->total_bytes += (double)regions.items[i].total_size;
		vram->used_bytes += (double)regions.items[i].used;
	}
	return result;
}

static int
query_i915(int fd, struct gputop_vram *vram)
{
	union {
		struct drm_i915_query_memory_regions list;
		char bytes[sizeof(struct drm_i915_query_memory_regions) +
			   MAX_REGIONS * sizeof(struct drm_i915_memory_region_info)];
	} answer = { .bytes = { 0 } };
	struct drm_i915_query_item item = {
		.query_id = DRM_I915_QUERY_MEMORY_REGIONS,
		.length = sizeof(answer),
		.data_ptr = (uintptr_t)&answer,
	};
	struct drm_i915_query query = { .num_items = 1, .items_ptr = (uintptr_t)&item };

	if (drmIoctl(fd, DRM_IOCTL_I915_QUERY, &query) != 0)
		return -errno;
	for (uint32_t i = 0; i < answer.list.num_regions && i < MAX_REGIONS; i++) {
		const struct drm_i915_memory_region_info *region = &answer.list.regions[i];

		if (region->region.memory_class != I915_MEMORY_CLASS_DEVICE)
			continue;
		vram->total_bytes += (double)region->probed_size;
		if (region->unallocated_size <= region->probed_size)
			vram->used_bytes +=
				(double)(region->probed_size - region->unallocated_size);
	}
	return item.length < 0 ? item.length : 0;
}
#endif

int
gputop_vram_open(const struct gputop_gpu *gpu)
{
	char node[GPUTOP_PATH_BYTES];
	int fd;

	if (strcmp(gpu->driver, "i915") != 0 && strcmp(gpu->driver, "xe") != 0)
		return -ENOTTY;
	fd = open(GPUTOP_PRINT(node, "/dev/dri/renderD%d", gpu->render), O_RDWR | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int
gputop_vram_query(__attribute__((unused)) const struct gputop_gpu *gpu,
		  __attribute__((unused)) int fd, struct gputop_vram *vram)
{
	*vram = (struct gputop_vram){ 0 };
#ifdef HAVE_LIBDRM
	return strcmp(gpu->driver, "xe") == 0 ? query_xe(fd, vram) : query_i915(fd, vram);
#else
	return -ENOSYS;
#endif
}
