/* The groups and markers that the program puts in itself. */
#pragma once

#include "wrapper/gl/probe.h"

/* A negative `length` means that the name ends at a NUL. */
void gputop_groups_push(struct gputop_probe *probe, GLsizei length, const GLchar *name);
void gputop_groups_pop(struct gputop_probe *probe);
void gputop_groups_mark(struct gputop_probe *probe, GLsizei length, const GLchar *text);

/* KHR_debug's groups, which can fail, and which scope the message filters. */
void gputop_groups_push_debug(struct gputop_probe *probe, GLenum source, GLsizei length,
			      const GLchar *name);
void gputop_groups_pop_debug(struct gputop_probe *probe);

static inline bool
gputop_groups_can_push_debug(const struct gputop_probe *probe, GLenum source)
{
	/* The stack's first place is taken by the default group. */
	return (source == GL_DEBUG_SOURCE_APPLICATION || source == GL_DEBUG_SOURCE_THIRD_PARTY) &&
	       probe->debug_depth + 1 < probe->max_debug_depth;
}

/* These do all that is needed for a group that is not timed, or else say no. */
static inline bool
gputop_groups_push_quickly(struct gputop_probe *probe)
{
	return probe->targets.has_groups && gputop_passes_skip(&probe->passes);
}

static inline bool
gputop_groups_pop_quickly(struct gputop_probe *probe)
{
	return probe->targets.has_groups && gputop_passes_end_skipped(&probe->passes);
}

static inline bool
gputop_groups_push_debug_quickly(struct gputop_probe *probe, GLenum source)
{
	if (!gputop_groups_can_push_debug(probe, source) || !gputop_groups_push_quickly(probe))
		return false;
	probe->debug_depth++;
	return true;
}

static inline bool
gputop_groups_pop_debug_quickly(struct gputop_probe *probe)
{
	if (probe->debug_depth == 0 || probe->messages ||
	    !gputop_passes_end_skipped(&probe->passes))
		return false;
	probe->debug_depth--;
	return true;
}
