#include "wrapper/gl/state.h"

void
gputop_state_release(struct gputop_probe *probe, GLenum name)
{
	if (probe->scissor.is_imposed && (name == GL_SCISSOR_TEST || name == GL_SCISSOR_BOX))
		gputop_scissor_lift(probe);
}

void
gputop_state_switched(struct gputop_probe *probe, GLenum name, bool is_on)
{
	if (probe->gl.blocked)
		return;
	if (name == GL_SCISSOR_TEST)
		probe->scissor.is_enabled = is_on;
	else if (probe->messages)
		gputop_messages_switch(probe->messages, is_on);
}

bool
gputop_state_is_masked(const struct gputop_probe *probe, GLenum name)
{
	if (probe->gl.blocked & GPUTOP_GL_IN_PRIMITIVE)
		return false;

	switch (name) {
	case GPUTOP_GL_GPU_DISJOINT:
		return probe->gl.features & GPUTOP_GL_HAS_DISJOINT;
	case GL_CONTEXT_FLAGS:
		return probe->forced_debug && probe->gl.version >= (probe->gl.es ? 32 : 30);
	case GL_DEBUG_OUTPUT:
	case GL_DEBUG_LOGGED_MESSAGES:
	case GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH:
		return probe->messages;
	default:
		return false;
	}
}

GLint
gputop_state_answer(struct gputop_probe *probe, GLenum name, GLint value)
{
	if (!gputop_state_is_masked(probe, name))
		return value;
	if (name == GPUTOP_GL_GPU_DISJOINT)
		return gputop_timer_share_disjoint(&probe->timer, value);
	if (name == GL_CONTEXT_FLAGS)
		return value & ~GL_CONTEXT_FLAG_DEBUG_BIT;
	return gputop_messages_get_integer(probe->messages, name);
}
