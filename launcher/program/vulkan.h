/* Switches the Vulkan layer on for the program. */
#pragma once

#include "launcher/program/environment.h"

/* `wrappers` is the folder that the layer is installed in. */
void gputop_vulkan_enable(struct gputop_environment *environment, const char *wrappers);

/* Returns why the Vulkan loader will pass the layer over in this environment, or NULL. */
const char *gputop_vulkan_obstacle(void);
