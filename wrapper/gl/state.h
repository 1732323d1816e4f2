/* GL state that the probe shares with the program, which must see it as if it were alone. */
#pragma once

#include "wrapper/gl/probe.h"

static inline bool
gputop_state_is_shared(GLenum name)
{
	switch (name) {
	case GL_SCISSOR_TEST:
	case GL_SCISSOR_BOX:
	case GL_CONTEXT_FLAGS:
	case GL_DEBUG_OUTPUT:
	case GL_DEBUG_LOGGED_MESSAGES:
	case GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH:
	case GPUTOP_GL_GPU_DISJOINT:
		return true;
	default:
		return false;
	}
}

/* Call before the program reads or sets shared state. */
void gputop_state_release(struct gputop_probe *probe, GLenum name);
/* Call after its glEnable or glDisable. */
void gputop_state_switched(struct gputop_probe *probe, GLenum name, bool is_on);

/* Did the program's read succeed, and give a single value that may need correcting? */
bool gputop_state_is_masked(const struct gputop_probe *probe, GLenum name);
/* Returns what the program should see when GL said `value`. */
GLint gputop_state_answer(struct gputop_probe *probe, GLenum name, GLint value);
