#include "query/device/backends.h"

#include "query/device/drm/drm.h"
#include "query/device/intel/intel.h"
#include "query/device/nvml/nvml.h"

const struct gputop_backend *const gputop_backends[] = {
	&gputop_sysfs_backend, &gputop_fdinfo_backend, &gputop_level_zero_backend,
	&gputop_oa_backend,    &gputop_nvml_backend,   NULL,
};
