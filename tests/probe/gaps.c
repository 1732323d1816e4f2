/*
 * gaps API none|flush|finish|readpixels|fence: two heavy draws a frame, with that call and then
 * 10 ms of CPU work between them. For each frame it prints the work's true time, from a query
 * around each draw, and then the time that one span around both would give.
 */
#include "tests/probe/surface.h"

#include <stdio.h>
#include <string.h>

#define FRAMES 60
#define SIZE 512

static void
use_heavy_program(void)
{
	static const char vertex[] = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1,"
				     " gl_VertexID == 2 ? 3 : -1, 0, 1); }";
	static const char fragment[] =
		"out vec4 color; void main() { color = gl_FragCoord;"
		" for (int i = 0; i < 200; i++) color = sin(color + float(i)); }";
	GLuint program = glCreateProgram();

	glAttachShader(program, compile_shader(GL_VERTEX_SHADER, vertex));
	glAttachShader(program, compile_shader(GL_FRAGMENT_SHADER, fragment));
	glLinkProgram(program);
	glUseProgram(program);
}

static void
interrupt(const char *how)
{
	GLubyte pixel[4];

	if (strcmp(how, "flush") == 0) {
		glFlush();
	} else if (strcmp(how, "finish") == 0) {
		glFinish();
	} else if (strcmp(how, "readpixels") == 0) {
		glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
	} else if (strcmp(how, "fence") == 0) {
		GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);

		glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_C(10000000000));
		glDeleteSync(fence);
	}
}

static void
timed_draw(GLuint query)
{
	glBeginQuery(GL_TIME_ELAPSED, query);
	draw(3);
	glEndQuery(GL_TIME_ELAPSED);
}

int
main(int argc, char **argv)
{
	GLuint queries[FRAMES][4];

	if (argc != 3)
		die("usage: gaps API none|flush|finish|readpixels|fence");

	struct surface surface = surface_open((struct surface_options){ parse_api(argv[1]), SIZE });
	printf("renderer: %s\n", glGetString(GL_RENDERER));
	use_heavy_program();
	glGenQueries(4 * FRAMES, &queries[0][0]);

	for (int frame = 0; frame < FRAMES; frame++) {
		glQueryCounter(queries[frame][2], GL_TIMESTAMP);
		timed_draw(queries[frame][0]);
		interrupt(argv[2]);
		spin_ms(10);
		timed_draw(queries[frame][1]);
		glQueryCounter(queries[frame][3], GL_TIMESTAMP);
		surface_swap(&surface);
	}
	for (int frame = 0; frame < FRAMES; frame++) {
		GLuint64 ns[4];

		for (int i = 0; i < 4; i++)
			glGetQueryObjectui64v(queries[frame][i], GL_QUERY_RESULT, &ns[i]);
		printf("%.6f %.6f\n", (double)(ns[0] + ns[1]) / 1e6, (double)(ns[3] - ns[2]) / 1e6);
	}
	return 0;
}
