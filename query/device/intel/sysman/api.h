/* The Level Zero loader, opened at run time. */
#pragma once

#include "query/device/backend.h"

#include <level_zero/zes_api.h>

#define GPUTOP_ZE_FUNCTIONS(X)                                                                     \
	X(zesDeviceGetProperties)                                                                  \
	X(zesDevicePciGetProperties)                                                               \
	X(zesDeviceProcessesGetState)                                                              \
	X(zesEngineGetProperties)                                                                  \
	X(zesEngineGetActivity)                                                                    \
	X(zesFanGetProperties)                                                                     \
	X(zesFanGetState)                                                                          \
	X(zesFrequencyGetProperties)                                                               \
	X(zesFrequencyGetState)                                                                    \
	X(zesMemoryGetProperties)                                                                  \
	X(zesMemoryGetState)                                                                       \
	X(zesMemoryGetBandwidth)                                                                   \
	X(zesPowerGetProperties)                                                                   \
	X(zesPowerGetEnergyCounter)                                                                \
	X(zesPowerGetLimits)                                                                       \
	X(zesPsuGetProperties)                                                                     \
	X(zesPsuGetState)                                                                          \
	X(zesTemperatureGetProperties)                                                             \
	X(zesTemperatureGetState)

#define GPUTOP_ZE_DECLARE(name) __typeof__(name) *(name);

/* All of these are in Level Zero 1.0, so none is NULL once the loader has started. */
extern struct gputop_ze {
	GPUTOP_ZE_FUNCTIONS(GPUTOP_ZE_DECLARE)
	bool has_own_start; /* zesInit worked; otherwise the handles are those of the core API */
} gputop_ze;

#define GPUTOP_ZE_MAX_HANDLES 256U

struct gputop_ze_handles {
	uint32_t count;
	void *items[GPUTOP_ZE_MAX_HANDLES];
};

/* Starts Sysman, in whichever way the loader and the driver allow, and lists its devices. */
int gputop_ze_start(struct gputop_ze_handles *devices, struct gputop_problem *problem);

/* Adds what `function`, such as "zesDeviceEnumFans", lists under `parent` to `handles`. */
ze_result_t gputop_ze_list(const char *function, void *parent, struct gputop_ze_handles *handles);

/* Says why a call failed, and what to do about it. NULL for success. */
const char *gputop_ze_explain(ze_result_t result);
