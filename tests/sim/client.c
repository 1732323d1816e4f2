/*
 * A surfaceless GL program that asks Mesa for its own measurements, with no help from gputop.
 * It prints "name<TAB>value" lines. Each frame is two draws of 100 triangles.
 *
 *   client timer          one frame's time and vertices, and how many frames late they came
 *   client counters SET   one frame's counters from GL_INTEL_performance_query
 *   client hold SET       the same, and then keeps the OA unit until its input ends
 *   client frames COUNT   frames that end with glFinish
 *   client buffers        shared memory in use after many large buffers have come and gone
 */
#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void
start(void)
{
	EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	GLuint framebuffer;
	GLuint color;

	eglInitialize(display, NULL, NULL);
	eglBindAPI(EGL_OPENGL_API);
	if (!eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, NULL)))
		exit(EXIT_FAILURE);
	printf("renderer\t%s\n", glGetString(GL_RENDERER));

	glGenRenderbuffers(1, &color);
	glBindRenderbuffer(GL_RENDERBUFFER, color);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 64, 64);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
}

static void
draw_frame(void)
{
	static const GLfloat vertices[300][2];

	glClear(GL_COLOR_BUFFER_BIT);
	glEnableClientState(GL_VERTEX_ARRAY);
	glVertexPointer(2, GL_FLOAT, 0, vertices);
	glDrawArrays(GL_TRIANGLES, 0, 300);
	glDrawArrays(GL_TRIANGLES, 0, 300);
}

static void
measure_time(void)
{
	static const GLenum targets[] = { GL_TIME_ELAPSED, GL_VERTICES_SUBMITTED_ARB,
					  GL_PRIMITIVES_SUBMITTED_ARB };
	static const char *const names[] = { "time_ns", "vertices", "primitives" };
	GLuint queries[3];
	GLuint ready = 0;
	int late = 0;

	draw_frame(); /* so that nothing is compiled while the result is on its way */
	glGenQueries(3, queries);
	for (int i = 0; i < 3; i++)
		glBeginQuery(targets[i], queries[i]);
	draw_frame();
	for (int i = 0; i < 3; i++)
		glEndQuery(targets[i]);
	for (;; late++) {
		glFlush();
		glGetQueryObjectuiv(queries[0], GL_QUERY_RESULT_AVAILABLE, &ready);
		if (ready)
			break;
		draw_frame();
	}
	printf("frames_late\t%d\n", late);
	for (int i = 0; i < 3; i++) {
		GLuint value;

		glGetQueryObjectuiv(queries[i], GL_QUERY_RESULT, &value);
		printf("%s\t%u\n", names[i], value);
	}
}

static void
print_counter(GLuint set, GLuint counter, const char *data)
{
	char name[256];
	GLuint offset;
	GLuint size;
	GLuint type;
	union {
		uint64_t integer;
		float real;
	} value = { 0 };

	glGetPerfCounterInfoINTEL(set, counter, sizeof(name), name, 0, NULL, &offset, &size, NULL,
				  &type, NULL);
	memcpy(&value, data + offset, size);
	printf("%s\t%.9g\n", name,
	       type == GL_PERFQUERY_COUNTER_DATA_FLOAT_INTEL ? value.real : (double)value.integer);
}

static void
measure_counters(char *name)
{
	char data[4096];
	GLuint set = 0;
	GLuint query = 0;
	GLuint count = 0;
	GLuint written = 0;

	glGetPerfQueryIdByNameINTEL(name, &set);
	glGetPerfQueryInfoINTEL(set, 0, NULL, NULL, &count, NULL, NULL);
	glCreatePerfQueryINTEL(set, &query);
	glBeginPerfQueryINTEL(query);
	draw_frame();
	glEndPerfQueryINTEL(query);
	glGetPerfQueryDataINTEL(query, GL_PERFQUERY_WAIT_INTEL, sizeof(data), data, &written);
	for (GLuint counter = 1; written && counter <= count; counter++)
		print_counter(set, counter, data);
	printf("error\t%u\n", glGetError());
	fflush(stdout);
}

static void
churn_buffers(void)
{
	enum {
		BUFFER_BYTES = 80 << 20
	}; /* too large for Mesa to cache */
	char line[256];

	for (int i = 0; i < 6; i++) {
		GLuint buffer;

		glGenBuffers(1, &buffer);
		glBindBuffer(GL_ARRAY_BUFFER, buffer);
		glBufferData(GL_ARRAY_BUFFER, BUFFER_BYTES, NULL, GL_STREAM_DRAW);
		memset(glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY), 1, 4096);
		glDeleteBuffers(1, &buffer);
	}
	FILE *maps = fopen("/proc/self/maps", "r");
	size_t total = 0;
	while (fgets(line, sizeof(line), maps)) {
		char *end;
		size_t from = strtoul(line, &end, 16);

		if (strstr(line, " rw-s "))
			total += strtoul(end + 1, NULL, 16) - from;
	}
	fclose(maps);
	printf("shared_mib\t%zu\n", total >> 20);
}

int
main(int argc, char **argv)
{
	const char *command = argc > 1 ? argv[1] : "";

	start();
	if (strcmp(command, "timer") == 0) {
		measure_time();
	} else if (strcmp(command, "buffers") == 0) {
		churn_buffers();
	} else if (argc == 3 && strcmp(command, "frames") == 0) {
		for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
			draw_frame();
			glFinish();
		}
	} else if (argc == 3) {
		measure_counters(argv[2]);
		while (strcmp(command, "hold") == 0 && getchar() != EOF)
			continue;
	}
	return 0;
}
