#include "wrapper/gl/groups.h"

#include "wrapper/gl/boundary.h"

void
gputop_groups_push(struct gputop_probe *probe, GLsizei length, const GLchar *name)
{
	if (probe->gl.blocked & GPUTOP_GL_IN_PRIMITIVE)
		return;
	if (!probe->targets.has_groups)
		gputop_targets_yield_to_groups(probe);
	if (!name || length == 0 || !*name) {
		name = "(unnamed)";
		length = -1;
	}
	gputop_passes_push(&probe->passes,
			   gputop_output_name(&probe->writer.output, name,
					      length < 0 ? SIZE_MAX : (size_t)length));
	probe->is_ready = false;
}

void
gputop_groups_pop(struct gputop_probe *probe)
{
	if (!probe->targets.has_groups || probe->passes.depth == 0 ||
	    probe->gl.blocked & GPUTOP_GL_IN_PRIMITIVE)
		return;

	uint32_t name = gputop_passes_innermost(&probe->passes);
	gputop_passes_pop(&probe->passes);
	probe->is_ready = false;
	gputop_boundary_group_ended(probe, name);
}

void
gputop_groups_push_debug(struct gputop_probe *probe, GLenum source, GLsizei length,
			 const GLchar *name)
{
	/* The stack's first place is taken by the default group. */
	if ((source != GL_DEBUG_SOURCE_APPLICATION && source != GL_DEBUG_SOURCE_THIRD_PARTY) ||
	    probe->debug_depth + 1 >= probe->max_debug_depth)
		return;
	probe->debug_depth++;
	gputop_groups_push(probe, length, name);
}

void
gputop_groups_pop_debug(struct gputop_probe *probe)
{
	if (probe->debug_depth == 0)
		return;
	probe->debug_depth--;
	if (probe->messages)
		gputop_messages_leave_group(probe->messages, probe->debug_depth);
	gputop_groups_pop(probe);
}
