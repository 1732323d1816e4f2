/* Every back end that was built. */
#pragma once

#include "query/device/backend.h"

/* Ends with NULL. */
extern const struct gputop_backend *const gputop_backends[];
