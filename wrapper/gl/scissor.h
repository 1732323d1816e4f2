/*
 * The 1x1 scissor experiment. It is imposed just before work, and lifted before any call that
 * reads or changes the scissor, so that GL itself keeps the program's state.
 */
#pragma once

#include "wrapper/gl/khronos.h"

struct gputop_probe;

struct gputop_scissor {
	bool is_imposed;
	bool is_known; /* the rest, which is the program's state, need not be asked for */
	bool is_enabled;
	GLint box[4];
};

void gputop_scissor_impose(struct gputop_probe *probe);
void gputop_scissor_lift(struct gputop_probe *probe);
/* Lifts it before a call whose effect we do not follow. */
void gputop_scissor_forget(struct gputop_probe *probe);
void gputop_scissor_set_box(struct gputop_probe *probe, GLint x, GLint y, GLsizei width,
			    GLsizei height);
