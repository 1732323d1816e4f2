/* From shared addresses (see modules.h) to sites. */
#pragma once

#include "query/cpu/modules.h"

/* Returns the site of a shared address, with its line if asked; NULL for any other address. */
struct gputop_cpu_site *gputop_modules_site(struct gputop_modules *modules, uint64_t address,
					    bool with_line);

/* The site for code in the file at `path` of which nothing more is known. */
struct gputop_cpu_site *gputop_modules_unnamed_site(struct gputop_modules *modules,
						    const char *path);

/*
 * The GL or Vulkan function that the call before `return_address` went to, or NULL. Dispatch stubs
 * jump on into the driver and leave no frame, so only the caller's code tells.
 */
const char *gputop_modules_called_api(struct gputop_modules *modules, uint64_t return_address);
