/*
 * The program's glDebugMessageControl settings for one type of message. The driver has to let all
 * of those through to us, so we do that filtering in its place.
 */
#pragma once

#include "wrapper/gl/khronos.h"

#define GPUTOP_MAX_FILTER_RULES 1024U

struct gputop_filter_rule {
	GLenum source;   /* or GL_DONT_CARE */
	GLenum severity; /* likewise */
	GLuint id;
	bool has_id;
	bool is_enabled;
	int depth; /* of the debug group that it ends with */
};

/* Zeroed but for `type`, it has GL's defaults. */
struct gputop_message_filter {
	GLenum type;
	uint32_t count;
	struct gputop_filter_rule rules[GPUTOP_MAX_FILTER_RULES];
};

/* Follows a glDebugMessageControl call, unless that fails. */
void gputop_message_filter_control(struct gputop_message_filter *filter,
				   struct gputop_filter_rule rule, GLenum type, GLsizei count,
				   const GLuint *ids);
void gputop_message_filter_leave_group(struct gputop_message_filter *filter, int depth);
bool gputop_message_filter_allows(const struct gputop_message_filter *filter, GLenum source,
				  GLuint id, GLenum severity);
