/* Stands in for the back ends that this build leaves out, so that users learn why. */
#include "query/device/intel/intel.h"

#include <errno.h>

#define ABSENT_BACKEND(symbol, title, package)                                                     \
	static int symbol##_refuse(__attribute__((unused)) const struct gputop_machine *machine,   \
				   __attribute__((unused)) void **state,                           \
				   struct gputop_problem *problem)                                 \
	{                                                                                          \
		return gputop_problem_set(problem, -ENOTSUP,                                       \
					  "This gputop was built without " title                   \
					  ". Install " package " and build it again.");            \
	}                                                                                          \
	const struct gputop_backend symbol = {                                                     \
		.name = (title),                                                                   \
		.vendor_id = GPUTOP_VENDOR_INTEL,                                                  \
		.open = symbol##_refuse,                                                           \
	}

#ifndef HAVE_LEVEL_ZERO
ABSENT_BACKEND(gputop_level_zero_backend, "Level Zero", "libze-dev");
#endif

#ifndef HAVE_INTEL_OA
ABSENT_BACKEND(gputop_oa_backend, "Intel OA", "libdrm-dev");
#endif
