/* What else of gputop's is in the process, and beside the layer's file. */
#pragma once

#include <stdint.h>

/* Returns how many contexts the GL probe has seen, or -1 if it is not loaded. */
int gputop_vk_gl_context_count(void);

/* A device's number among the process's contexts. */
uint32_t gputop_vk_new_context_number(void);
