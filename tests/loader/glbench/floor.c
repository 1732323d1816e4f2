#include "tests/loader/glbench/floor.h"

#include "tests/loader/glbench/target.h"

#include <stdbool.h>

#define SLOTS 1024

static GLuint queries[SLOTS][2];
static long issued, collected;

static bool
is_full(void)
{
	return issued - collected == SLOTS;
}

void
floor_start(void)
{
	glGenQueries(2 * SLOTS, &queries[0][0]);
}

void
floor_begin_frame(void)
{
	if (!is_full())
		glQueryCounter(queries[issued % SLOTS][0], GL_TIMESTAMP);
}

void
floor_end_frame(void)
{
	if (!is_full())
		glQueryCounter(queries[issued++ % SLOTS][1], GL_TIMESTAMP);
}

void
floor_collect(void)
{
	for (; collected < issued; collected++) {
		const GLuint *pair = queries[collected % SLOTS];
		GLuint ready = GL_TRUE;
		GLuint64 time_ns;

		for (int i = 1; i >= 0 && ready; i--)
			glGetQueryObjectuiv(pair[i], GL_QUERY_RESULT_AVAILABLE, &ready);
		if (!ready)
			return;
		glGetQueryObjectui64v(pair[0], GL_QUERY_RESULT, &time_ns);
		glGetQueryObjectui64v(pair[1], GL_QUERY_RESULT, &time_ns);
	}
}
