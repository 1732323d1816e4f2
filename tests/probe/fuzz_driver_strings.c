/* A driver's version on the first line, and its extensions on the rest. */
#include "query/gl/api.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *version, *extensions;

static const GLubyte *
get_string(GLenum name)
{
	return (const GLubyte *)(name == GL_VERSION ? version : extensions);
}

static const GLubyte *
get_extension(__attribute__((unused)) GLenum name, GLuint index)
{
	return index == 0 ? (const GLubyte *)extensions : NULL;
}

static void
get_integer(__attribute__((unused)) GLenum name, GLint *value)
{
	*value = 2;
}

static void *
resolve(const char *name)
{
	if (strcmp(name, "glGetString") == 0)
		return (void *)get_string;
	if (strcmp(name, "glGetStringi") == 0)
		return (void *)get_extension;
	return strcmp(name, "glGetIntegerv") == 0 ? (void *)get_integer : (void *)abort;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data;
	const char *newline = memchr(text, '\n', size);
	struct gputop_gl gl = { 0 };

	version = strndup(text, newline ? (size_t)(newline - text) : size);
	extensions = newline ? strndup(newline + 1, size - (size_t)(newline + 1 - text)) : NULL;
	if (!gputop_gl_load(&gl, resolve) || gl.version < 0 || gl.version > 99)
		abort();
	free(version);
	free(extensions);
	return 0;
}
