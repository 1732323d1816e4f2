/* A report's `gpu_memory`. */
#pragma once

#include "model/memory/summary.h"

#include <jansson.h>

json_t *gputop_json_memory(const struct gputop_memory_summary *summary);
