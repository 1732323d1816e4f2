#include "query/device/intel/sysman/api.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#define LOADER "libze_loader.so.1"

struct gputop_ze gputop_ze;

static void *loader;

const char *
gputop_ze_explain(ze_result_t result)
{
	switch (result) {
	case ZE_RESULT_SUCCESS:
		return NULL;
	case ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS:
		return "Level Zero lacks permission to read this. " GPUTOP_PRIVILEGE_REMEDY;
	case ZE_RESULT_ERROR_UNSUPPORTED_FEATURE:
	case ZE_RESULT_ERROR_NOT_AVAILABLE:
	case ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE:
		return "Level Zero does not provide this for this GPU. "
		       "A newer kernel or Level Zero driver may.";
	case ZE_RESULT_ERROR_DEVICE_IN_LOW_POWER_STATE:
		return "The GPU is in a low-power state. This is read again when it wakes.";
	case ZE_RESULT_ERROR_DEVICE_LOST:
	case ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET:
		return "Level Zero has lost the GPU. See the kernel's log.";
	default:
		return "The Level Zero driver failed to read this. A newer one may succeed.";
	}
}

static ze_result_t
call_lister(void *function, void *parent, uint32_t *count, void **items)
{
	if (!parent)
		return ((ze_result_t(*)(uint32_t *, void **))function)(count, items);
	return ((ze_result_t(*)(void *, uint32_t *, void **))function)(parent, count, items);
}

ze_result_t
gputop_ze_list(const char *function, void *parent, struct gputop_ze_handles *handles)
{
	void *lister = dlsym(loader, function);
	uint32_t count = 0;

	if (!lister)
		return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
	ze_result_t result = call_lister(lister, parent, &count, NULL);
	uint32_t room = MIN(count, GPUTOP_ZE_MAX_HANDLES - handles->count);
	if (result != ZE_RESULT_SUCCESS || room == 0)
		return result;

	/* The count can change between the two calls, in either direction. */
	count = room;
	result = call_lister(lister, parent, &count, handles->items + handles->count);
	if (result == ZE_RESULT_SUCCESS)
		handles->count += MIN(count, room);
	return result;
}

/* Returns an error only if there is no device at all, so one broken driver hides no other. */
static ze_result_t
find_devices(const char *drivers_name, const char *devices_name, struct gputop_ze_handles *devices)
{
	struct gputop_ze_handles drivers = { 0 };
	ze_result_t result = gputop_ze_list(drivers_name, NULL, &drivers);

	for (uint32_t i = 0; i < drivers.count; i++)
		result = gputop_ze_list(devices_name, drivers.items[i], devices);
	return devices->count > 0 ? ZE_RESULT_SUCCESS : result;
}

static ze_result_t
call_init(const char *name, uint32_t flags)
{
	ze_result_t (*init)(uint32_t) = dlsym(loader, name);

	return init ? init(flags) : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

/* A process must not use both ways, so the old one is tried only if zesInit itself fails. */
static ze_result_t
initialize(struct gputop_ze_handles *devices)
{
	gputop_ze.has_own_start = call_init("zesInit", 0) == ZE_RESULT_SUCCESS;
	if (gputop_ze.has_own_start)
		return find_devices("zesDriverGet", "zesDeviceGet", devices);

	setenv("ZES_ENABLE_SYSMAN", "1", 1);
	ze_result_t result = call_init("zeInit", ZE_INIT_FLAG_GPU_ONLY);
	return result == ZE_RESULT_SUCCESS ? find_devices("zeDriverGet", "zeDeviceGet", devices)
					   : result;
}

static int
load(struct gputop_problem *problem)
{
	loader = dlopen(LOADER, RTLD_NOW | RTLD_LOCAL);
	if (!loader)
		return gputop_problem_set(problem, -ENOENT,
					  "The Level Zero loader is missing (%s). Install libze1.",
					  dlerror());
#define RESOLVE(name)                                                                              \
	gputop_ze.name = dlsym(loader, #name);                                                     \
	if (!gputop_ze.name)                                                                       \
		return gputop_problem_set(problem, -ENOTSUP, "%s lacks %s. Reinstall libze1.",     \
					  LOADER, #name);
	GPUTOP_ZE_FUNCTIONS(RESOLVE)
	return 0;
}

int
gputop_ze_start(struct gputop_ze_handles *devices, struct gputop_problem *problem)
{
	/* If the user has set this, it would ask for the old way as well. */
	unsetenv("ZES_ENABLE_SYSMAN");
	int status = load(problem);
	if (status < 0)
		return status;

	ze_result_t result = initialize(devices);
	if (devices->count > 0)
		return 0;
	if (result == ZE_RESULT_SUCCESS || result == ZE_RESULT_ERROR_UNINITIALIZED)
		return gputop_problem_set(
			problem, -ENODEV,
			"No Level Zero driver found a GPU. Install Intel's (libze-intel-gpu1, or "
			"intel-opencl-icd on Debian 12), and join the render group.");
	return gputop_problem_set(problem, -EIO,
				  "Its driver did not start (error %#x). A newer one may.",
				  (unsigned)result);
}
