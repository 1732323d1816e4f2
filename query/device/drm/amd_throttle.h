/* amdgpu's throttle reasons, from its binary gpu_metrics file. */
#pragma once

#include "query/device/backend.h"

#define GPUTOP_AMD_RESIDENCIES 7U

/* Zeroed at first. */
struct gputop_amd_throttle {
	bool has_residencies;
	uint32_t residencies[GPUTOP_AMD_RESIDENCIES];
};

/* Reports nothing if the file is missing, or is of a version that has no reasons. */
void gputop_amd_throttle_report(struct gputop_amd_throttle *throttle, const struct gputop_gpu *gpu,
				struct gputop_report *report);
