/* Whose code a stack frame is: the names by which the unwinder and the model both tell. */
#pragma once

#include <stdbool.h>

enum gputop_code_owner {
	GPUTOP_CODE_PROGRAM, /* with every library that is none of the below */
	GPUTOP_CODE_SYSTEM,  /* the kernel, and the C and C++ libraries */
	GPUTOP_CODE_DISPLAY, /* the client libraries of X11 and Wayland */
	GPUTOP_CODE_DRIVER,  /* GL and Vulkan: loaders, drivers and their compilers */
	GPUTOP_CODE_PROBE,   /* gputop's own, between the program and the driver */
};

enum gputop_code_owner gputop_code_owner(const char *module_path);

/* A frame in one of these is inside a GL or Vulkan call, or on one of the driver's threads. */
static inline bool
gputop_code_is_graphics(enum gputop_code_owner owner)
{
	return owner == GPUTOP_CODE_DRIVER || owner == GPUTOP_CODE_PROBE;
}

/* Is it named like a function of GL, GLX, EGL or Vulkan? */
bool gputop_code_is_api_function(const char *name);

/* "[libfoo.so]", for all of a module's code; to be freed. */
char *gputop_cpu_module_label(const char *module_path);

/* Is this function one of those, or "MODULE+0xSTART"? */
bool gputop_cpu_is_unnamed(const char *function);
