/* The GPUs that the kernel lists. Nothing here wakes one. */
#pragma once

#include "query/device/backend.h"

/* Fills in all but `leave_alone`, in order of key. Returns how many there are. */
size_t gputop_gpus_find(const char *sysroot, struct gputop_gpu gpus[GPUTOP_MAX_DEVICES]);

/* Reports a GPU's name, addresses and driver, as facts about the report's current device. */
void gputop_gpu_describe(const struct gputop_gpu *gpu, const char *sysroot,
			 struct gputop_report *report);
