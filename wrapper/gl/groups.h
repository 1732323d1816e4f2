/* Passes that the program marks out itself. Each function follows the real call. */
#pragma once

#include "wrapper/gl/probe.h"

/* A negative `length` means that the name ends at a NUL. */
void gputop_groups_push(struct gputop_probe *probe, GLsizei length, const GLchar *name);
void gputop_groups_pop(struct gputop_probe *probe);

/* KHR_debug's groups, which can fail, and which scope the message filters. */
void gputop_groups_push_debug(struct gputop_probe *probe, GLenum source, GLsizei length,
			      const GLchar *name);
void gputop_groups_pop_debug(struct gputop_probe *probe);
