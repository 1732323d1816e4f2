/* Named ways for a program to behave. `scenarios [--api API] [--core] NAME...` plays them. */
#pragma once

#include "tests/probe/surface.h"

struct scenario {
	const char *name;
	/* Gets an open, current surface, which is released and destroyed afterwards. */
	void (*play)(struct surface *surface);
	bool needs_desktop;
	bool needs_compatibility;
	bool needs_egl;
	bool debug;
	bool no_error;
	bool destroys_context;
};

/* Each list ends with an empty entry. */
extern const struct scenario hazards[], debug_hazards[], lifecycles[], scenes[], workloads[],
	crowds[];

/* Clears, draws `vertices` and swaps, `count` times. */
void play_frames(const struct surface *surface, int count, int vertices);

/* Prints what a program can see of the state that a profiler might disturb. */
void observe(const struct surface *surface);
/* Prints every debug message from now on, with `tag` in front. */
void print_messages(const char *tag);
/* Returns a linked compute program that does nothing. */
GLuint make_compute_program(void);
/* Either stage can be NULL. */
GLuint link_labelled(const char *label, bool is_separable, const char *vertex,
		     const char *fragment);
