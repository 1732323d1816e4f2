/* What a program's file says about whether gputop can see it. */
#pragma once

#include <stdbool.h>

struct gputop_executable {
	char *path;          /* NULL if it was not found */
	const char *sandbox; /* "Flatpak" and the like, or NULL */
	bool is_script;
	bool resets_libraries; /* a script that sets or clears the loader's variables */
	bool is_elf;
	bool is_static;
	bool is_privileged; /* setuid, setgid, or with file capabilities */
	bool is_32_bit;
	/* It links these, or names them for dlopen(). */
	bool names_gl;
	bool names_vulkan;
};

/* Looks `name` up as a shell would. It reads the file, and never runs it. */
struct gputop_executable gputop_executable_examine(const char *name);
