#include "tests/probe/scenario.h"

#include "util/clock.h"

#include <stdio.h>
#include <string.h>

void
play_frames(const struct surface *surface, int count, int vertices)
{
	for (int frame = 0; frame < count; frame++) {
		glClear(GL_COLOR_BUFFER_BIT);
		draw(vertices);
		surface_swap(surface);
	}
}

static void
print_integers(const char *label, GLenum name, int count)
{
	GLint values[4] = { -1, -1, -1, -1 };

	glGetIntegerv(name, values);
	printf(" %s", label);
	for (int i = 0; i < count; i++)
		printf(":%d", values[i]);
}

static void
print_pixels(const struct surface *surface)
{
	static GLubyte pixels[64 * 64 * 4];
	unsigned sum = 0;

	memset(pixels, 0, sizeof(pixels));
	glClear(GL_COLOR_BUFFER_BIT);
	draw(3);
	glReadPixels(0, 0, surface->options.size, surface->options.size, GL_RGBA, GL_UNSIGNED_BYTE,
		     pixels);
	for (size_t i = 0; i < sizeof(pixels); i++)
		sum = sum * 31 + pixels[i];
	printf(" pixels:%x", sum);
}

void
observe(const struct surface *surface)
{
	printf("errors:%x", glGetError());
	printf(":%x", glGetError());
	print_integers("scissor", GL_SCISSOR_TEST, 1);
	print_integers("box", GL_SCISSOR_BOX, 4);
	print_integers("renderbuffer", GL_RENDERBUFFER_BINDING, 1);
	print_integers("texture", GL_TEXTURE_BINDING_2D, 1);
	print_integers("program", GL_CURRENT_PROGRAM, 1);
	print_integers("pipeline", GL_PROGRAM_PIPELINE_BINDING, 1);
	print_integers("framebuffer", GL_DRAW_FRAMEBUFFER_BINDING, 1);
	print_integers("array", GL_VERTEX_ARRAY_BINDING, 1);
	print_integers("buffer", GL_ARRAY_BUFFER_BINDING, 1);
	print_integers("flags", GL_CONTEXT_FLAGS, 1);
	/* With the output off, what reaches the log is up to the driver. */
	if (glIsEnabled(GL_DEBUG_OUTPUT))
		print_integers("logged", GL_DEBUG_LOGGED_MESSAGES, 1);
	printf(" output:%d", glIsEnabled(GL_DEBUG_OUTPUT));
	if (epoxy_is_desktop_gl()) {
		GLint query = -1;

		print_integers("query_buffer", GL_QUERY_BUFFER_BINDING, 1);
		glGetQueryiv(GL_VERTICES_SUBMITTED, GL_CURRENT_QUERY, &query);
		printf(" has_query:%d", query != 0);
	}
	if (!surface->x)
		printf(" egl:%x", eglGetError());
	print_pixels(surface);
	printf("\n");
}

static void GLAPIENTRY
print_message(GLenum source, GLenum type, GLuint id, GLenum severity,
	      __attribute__((unused)) GLsizei length, const GLchar *text, const void *tag)
{
	/* A driver numbers its messages in order of first use, and some of them hold timings. */
	if (source == GL_DEBUG_SOURCE_APPLICATION)
		printf("%s: %x %u %x %s\n", (const char *)tag, type, id, severity, text);
	else if (type == GL_DEBUG_TYPE_ERROR)
		printf("%s: %s\n", (const char *)tag, text);
}

void
print_messages(const char *tag)
{
	glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
	glDebugMessageCallback(print_message, tag);
}

GLuint
make_compute_program(void)
{
	GLuint program = glCreateProgram();

	glAttachShader(program, compile_shader(GL_COMPUTE_SHADER,
					       "layout(local_size_x = 1) in; void main() {}"));
	glLinkProgram(program);
	return program;
}

static void
play(const struct scenario *scenario, struct surface_options options)
{
	if ((scenario->needs_desktop && options.api == API_GLES) ||
	    (scenario->needs_compatibility && (options.core || options.api == API_GLES)) ||
	    (scenario->needs_egl && options.api == API_GLX))
		return;
	options.debug = scenario->debug;
	options.no_error = scenario->no_error;

	struct surface surface = surface_open(options);
	printf("== %s on %s\n", scenario->name, glGetString(GL_RENDERER));
	scenario->play(&surface);
	surface_unbind(&surface);
	if (!scenario->destroys_context)
		surface_destroy_context(&surface);
}

/* "hazards" stands for all of them. */
static void
play_named(const char *name, struct surface_options options)
{
	const struct scenario *const lists[] = { hazards, debug_hazards, lifecycles,
						 scenes,  workloads,     crowds };
	bool found = false;

	for (size_t i = 0; i < GPUTOP_COUNT(lists); i++) {
		bool is_hazard = lists[i] == hazards || lists[i] == debug_hazards;

		for (const struct scenario *next = lists[i]; next->name; next++) {
			if (strcmp(name, next->name) != 0 &&
			    !(is_hazard && strcmp(name, "hazards") == 0))
				continue;
			play(next, options);
			found = true;
		}
	}
	if (!found)
		die("no such scenario");
}

int
main(int argc, char **argv)
{
	struct surface_options options = { .api = API_EGL, .size = 64 };

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "--api") == 0 && i + 1 < argc)
			options.api = parse_api(argv[++i]);
		else if (strcmp(argv[i], "--core") == 0)
			options.core = true;
		else
			play_named(argv[i], options);
	}
	return 0;
}
