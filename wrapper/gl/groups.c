#include "wrapper/gl/groups.h"

#include "wrapper/gl/boundary.h"

void
gputop_groups_push(struct gputop_probe *probe, GLsizei length, const GLchar *name)
{
	if (probe->gl.blocked & GPUTOP_GL_IN_PRIMITIVE)
		return;
	if (!probe->targets.has_groups)
		gputop_targets_yield_to_groups(probe);
	if (gputop_passes_skip(&probe->passes))
		return;
	if (!name || length == 0 || !*name) {
		name = "(unnamed)";
		length = -1;
	}
	gputop_probe_end_run(probe);
	gputop_passes_push(&probe->passes,
			   gputop_group_name(&probe->group_names, &probe->writer.output, name,
					     length < 0 ? SIZE_MAX : (size_t)length,
					     probe->writer.record.frame));
	gputop_probe_unready(probe);
}

void
gputop_groups_pop(struct gputop_probe *probe)
{
	if (!probe->targets.has_groups || probe->gl.blocked & GPUTOP_GL_IN_PRIMITIVE ||
	    gputop_passes_end_skipped(&probe->passes) || probe->passes.depth == 0)
		return;

	uint32_t name = gputop_passes_innermost(&probe->passes);
	gputop_probe_end_run(probe);
	gputop_passes_pop(&probe->passes);
	gputop_probe_unready(probe);
	gputop_boundary_group_ended(probe, name);
}

void
gputop_groups_push_debug(struct gputop_probe *probe, GLenum source, GLsizei length,
			 const GLchar *name)
{
	if (!gputop_groups_can_push_debug(probe, source))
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

void
gputop_groups_mark(struct gputop_probe *probe, GLsizei length, const GLchar *text)
{
	if (text && length != 0)
		gputop_mark_write(&probe->marks, &probe->writer.output, text,
				  length < 0 ? SIZE_MAX : (size_t)length);
}
