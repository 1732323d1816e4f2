/* NVIDIA's GPUs, through the management library that comes with their driver. */
#pragma once

#include "query/device/backend.h"

extern const struct gputop_backend gputop_nvml_backend;
