/* The few x86-64 instructions that stacks need. On other processors nothing is recognised. */
#pragma once

#include "query/cpu/module.h"

#ifdef __x86_64__
#define GPUTOP_IS_X86_64 true
#else
#define GPUTOP_IS_X86_64 false
#endif

/* Does a call end just before this shared address? */
bool gputop_follows_call(const struct gputop_module *module, uint64_t address);

/* The address of the pointer that that call went through, itself or by the PLT; else 0. */
uint64_t gputop_called_slot(const struct gputop_module *module, uint64_t return_address);

/* The bytes that the function at `start` has set aside for its variables by `reached`, at least. */
uint64_t gputop_least_frame_bytes(const struct gputop_module *module, uint64_t start,
				  uint64_t reached);
