#include "wrapper/gl/bytes.h"

#define GLES_HALF_FLOAT 0x8D61
/* Every implementation has at least this many levels of a 2D texture. */
#define SAFE_LEVELS 11

static int
component_count(GLenum format)
{
	switch (format) {
	case GL_RGBA:
	case GL_BGRA:
	case GL_RGBA_INTEGER:
	case GL_BGRA_INTEGER:
	case GL_ABGR_EXT:
	case GL_SRGB_ALPHA:
		return 4;
	case GL_RGB:
	case GL_BGR:
	case GL_RGB_INTEGER:
	case GL_BGR_INTEGER:
	case GL_SRGB:
		return 3;
	case GL_RG:
	case GL_RG_INTEGER:
	case GL_LUMINANCE_ALPHA:
		return 2;
	default:
		return 1;
	}
}

/* Returns 0 for a type that it does not know. */
static int
pixel_bytes(GLenum format, GLenum type)
{
	switch (type) {
	case GL_BYTE:
	case GL_UNSIGNED_BYTE:
		return component_count(format);
	case GL_SHORT:
	case GL_UNSIGNED_SHORT:
	case GL_HALF_FLOAT:
	case GLES_HALF_FLOAT:
		return 2 * component_count(format);
	case GL_INT:
	case GL_UNSIGNED_INT:
	case GL_FLOAT:
		return 4 * component_count(format);
	case GL_UNSIGNED_BYTE_3_3_2:
	case GL_UNSIGNED_BYTE_2_3_3_REV:
		return 1;
	case GL_UNSIGNED_SHORT_5_6_5:
	case GL_UNSIGNED_SHORT_5_6_5_REV:
	case GL_UNSIGNED_SHORT_4_4_4_4:
	case GL_UNSIGNED_SHORT_4_4_4_4_REV:
	case GL_UNSIGNED_SHORT_5_5_5_1:
	case GL_UNSIGNED_SHORT_1_5_5_5_REV:
		return 2;
	case GL_UNSIGNED_INT_8_8_8_8:
	case GL_UNSIGNED_INT_8_8_8_8_REV:
	case GL_UNSIGNED_INT_10_10_10_2:
	case GL_UNSIGNED_INT_2_10_10_10_REV:
	case GL_UNSIGNED_INT_10F_11F_11F_REV:
	case GL_UNSIGNED_INT_5_9_9_9_REV:
	case GL_UNSIGNED_INT_24_8:
		return 4;
	case GL_FLOAT_32_UNSIGNED_INT_24_8_REV:
		return 8;
	default:
		return 0;
	}
}

int64_t
gputop_image_bytes(GLenum format, GLenum type, GLsizei width, GLsizei height, GLsizei depth)
{
	int64_t bytes = (int64_t)pixel_bytes(format, type) * depth;

	if (width < 0 || height < 0 || depth < 0 || (bytes == 0 && depth > 0) ||
	    __builtin_mul_overflow(bytes, (int64_t)width * height, &bytes))
		return GPUTOP_UNKNOWN;
	return bytes;
}

int64_t
gputop_bound_buffer_bytes(const struct gputop_gl *gl, GLenum target)
{
	GLint size = -1;

	if (gl->GetBufferParameteriv)
		gl->GetBufferParameteriv(target, GL_BUFFER_SIZE, &size);
	return size < 0 ? GPUTOP_UNKNOWN : size;
}

int64_t
gputop_named_buffer_bytes(const struct gputop_gl *gl, GLuint buffer)
{
	GLint size = -1;

	if (gl->features & GPUTOP_GL_HAS_DIRECT_ACCESS)
		gl->GetNamedBufferParameteriv(buffer, GL_BUFFER_SIZE, &size);
	return size < 0 ? GPUTOP_UNKNOWN : size;
}

int64_t
gputop_bound_texture_bytes(const struct gputop_gl *gl, GLenum target, GLint level, GLenum format,
			   GLenum type)
{
	GLint width = -1, height = -1;

	/* The program's own call may have failed, and ours must not. */
	if (gl->GetTexLevelParameteriv && !gl->blocked && target == GL_TEXTURE_2D && level >= 0 &&
	    level < SAFE_LEVELS) {
		gl->GetTexLevelParameteriv(target, level, GL_TEXTURE_WIDTH, &width);
		gl->GetTexLevelParameteriv(target, level, GL_TEXTURE_HEIGHT, &height);
	}
	return gputop_image_bytes(format, type, width, height, 1);
}

int64_t
gputop_vertex_total(const GLsizei *counts, GLsizei draws)
{
	int64_t total = 0;

	for (GLsizei i = 0; counts && i < draws; i++)
		total += counts[i];
	return total;
}
