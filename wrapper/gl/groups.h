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
	probe->debug_depth += probe->quick_groups;
	probe->passes.skipped += (uint32_t)probe->quick_groups;
	probe->passes.slice->left += probe->quick_skips;
	probe->quick_groups = probe->max_quick_groups = probe->quick_skips = 0;
}

/* These do all that is needed for a group that is not timed, or else say no. */
static inline bool
gputop_groups_push_quickly(struct gputop_probe *probe)
{
	return probe->targets.has_groups && probe->max_quick_groups == 0 &&
	       gputop_passes_skip(&probe->passes);
}

static inline bool
gputop_groups_pop_quickly(struct gputop_probe *probe)
{
	return probe->targets.has_groups && gputop_passes_end_skipped(&probe->passes);
}

static inline bool
gputop_groups_push_debug_quickly(struct gputop_probe *probe, GLenum source)
{
	if (GPUTOP_RARELY(!gputop_groups_may_come_from(source)) ||
	    GPUTOP_RARELY(probe->quick_groups >= probe->max_quick_groups) ||
	    (probe->quick_groups == 0 && GPUTOP_RARELY(probe->quick_skips <= 0)))
		return false;
	probe->quick_skips -= probe->quick_groups++ == 0;
	return true;
}

static inline bool
gputop_groups_pop_debug_quickly(struct gputop_probe *probe)
{
	if (GPUTOP_RARELY(probe->quick_groups == 0))
		return false;
	probe->quick_groups--;
	return true;
}
