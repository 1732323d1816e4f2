/* The Vulkan section of `gputop doctor`. */
#pragma once

void gputop_doctor_vulkan(void);
