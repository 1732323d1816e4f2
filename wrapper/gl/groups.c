#include "wrapper/gl/groups.h"

#include "wrapper/gl/boundary.h"

void
gputop_groups_push(struct gputop_probe *probe, GLsizei length, const GLchar *name)
{
	gputop_groups_catch_up(probe);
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
	gputop_probe_next_run(probe);
	gputop_probe_begin_pass(probe, probe->passes.depth,
				gputop_group_name(&probe->group_names, &probe->writer.output, name,
						  length < 0 ? SIZE_MAX : (size_t)length,
						  probe->writer.record.frame));
	gputop_probe_unready(probe);
}

void
gputop_groups_pop(struct gputop_probe *probe)
{
	gputop_groups_catch_up(probe);
	if (!probe->targets.has_groups || probe->gl.blocked & GPUTOP_GL_IN_PRIMITIVE ||
	    gputop_passes_end_skipped(&probe->passes) || probe->passes.depth == 0)
		return;

	uint32_t depth = probe->passes.depth - 1, name = probe->passes.open[depth].name;
	gputop_probe_next_run(probe);
	gputop_probe_end_pass(probe, depth);
	gputop_probe_unready(probe);
	gputop_boundary_group_ended(probe, name);
}

static int
debug_room(const struct gputop_probe *probe)
{
	/* The stack's first place is taken by the default group. */
	return probe->max_debug_depth - 1 - probe->debug_depth;
}

static void
allow_quick_groups(struct gputop_probe *probe)
{
	if (!probe->targets.has_groups || probe->passes.skipped > 0 || probe->messages ||
	    debug_room(probe) <= 0 || !probe->borrower)
		return;
	gputop_current.max_open_groups = debug_room(probe);
	gputop_current.skipped_groups = gputop_slice_lend(probe->passes.slice);
}

void
gputop_groups_push_debug(struct gputop_probe *probe, GLenum source, GLsizei length,
			 const GLchar *name)
{
	gputop_groups_catch_up(probe);
	if (!gputop_groups_may_come_from(source) || debug_room(probe) <= 0)
		return;
	probe->debug_depth++;
	gputop_groups_push(probe, length, name);
	allow_quick_groups(probe);
}

void
gputop_groups_pop_debug(struct gputop_probe *probe)
{
	gputop_groups_catch_up(probe);
	if (probe->debug_depth == 0)
		return;
	probe->debug_depth--;
	if (probe->messages)
		gputop_messages_leave_group(probe->messages, probe->debug_depth);
	gputop_groups_pop(probe);
	allow_quick_groups(probe);
}

void
gputop_groups_mark(struct gputop_probe *probe, GLsizei length, const GLchar *text)
{
	if (text && length != 0)
		gputop_mark_write(&probe->marks, &probe->writer.output, text,
				  length < 0 ? SIZE_MAX : (size_t)length);
}
