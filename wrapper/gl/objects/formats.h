/* The room that internal formats take. */
#pragma once

#include "query/gl/api.h"

struct gputop_gl_format {
	GLenum internal_format;
	const char *name;
	uint8_t block_bytes;
	uint8_t block_width, block_height; /* 0 unless it is compressed */
};

/* The first is for the formats that are not known. */
extern const struct gputop_gl_format gputop_gl_formats[];

/* Never NULL. `type` is that of the call's pixels, or 0: on OpenGL ES it sizes an unsized format.
 */
const struct gputop_gl_format *gputop_gl_format(GLenum internal_format, GLenum type);

/* Of one layer of one level. */
int64_t gputop_gl_format_bytes(const struct gputop_gl_format *format, uint32_t width,
			       uint32_t height);
