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
gputop_groups_may_come_from(GLenum source)
{
	return source == GL_DEBUG_SOURCE_APPLICATION || source == GL_DEBUG_SOURCE_THIRD_PARTY;
}

/* Call before using `debug_depth`, or ending or beginning a pass, if there may be groups. */
static inline void
gputop_groups_catch_up(struct gputop_probe *probe)
{
	struct gputop_current *current = &gputop_current;

	probe->debug_depth += current->open_groups;
	probe->passes.skipped += (uint32_t)current->open_groups;
	probe->passes.slice->left += current->skipped_groups;
	current->open_groups = current->max_open_groups = current->skipped_groups = 0;
}

/* These do all that is needed for a group that is not timed, or else say no. */
static inline bool
gputop_groups_push_quickly(void)
{
	struct gputop_probe *probe = gputop_current.probe;

	return probe && probe->targets.has_groups && gputop_current.max_open_groups == 0 &&
	       gputop_passes_skip(&probe->passes);
}

static inline bool
gputop_groups_pop_quickly(void)
{
	struct gputop_probe *probe = gputop_current.probe;

	return probe && probe->targets.has_groups && gputop_passes_end_skipped(&probe->passes);
}

static inline bool
gputop_groups_push_debug_quickly(GLenum source)
{
	if (GPUTOP_RARELY(!gputop_groups_may_come_from(source)))
		return false;
	if (GPUTOP_RARELY(gputop_current.open_groups > 0)
		    ? gputop_current.open_groups == gputop_current.max_open_groups
		    : !gputop_spend(&gputop_current.skipped_groups))
		return false;
	gputop_current.open_groups++;
	return true;
}

static inline bool
gputop_groups_pop_debug_quickly(void)
{
	return gputop_spend(&gputop_current.open_groups);
}
