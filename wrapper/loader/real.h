/* What the probe needs from the way in which it was loaded: as stand-in libraries, or preloaded. */
#pragma once

#include <limits.h>

/*
 * Returns the real function behind a GL, GLX or EGL name (the next hook in line, when preloaded
 * beside another), and never one of ours. It stays valid even if the program closes the library.
 *
 * NULL means that no library loaded so far has it, so ask again later instead of keeping that
 * answer. Any other answer proves no support: GLVND makes up a function for every "gl" name.
 *
 * Any thread may call this. It is slow, so keep the result, and look a name up only when it is
 * needed: one that no library exports goes to GetProcAddress, which can load a driver and clears
 * the thread's EGL error.
 */
void *gputop_loader_real(const char *name);

/* Gives the path of the gputop program in this probe's install. Returns 0 or a negative errno. */
int gputop_loader_program(char path[PATH_MAX]);
