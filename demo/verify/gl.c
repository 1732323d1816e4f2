#include "demo/verify/api.h"
#include "demo/window.h"

#define BURN(start)                                                                                \
	"uniform int steps;\n"                                                                     \
	"vec2 burn(vec2 z) {\n"                                                                    \
	"	z += " start ";\n"                                                                 \
	"	for (int i = 0; i < steps; i++) z = sin(z.yx * 1.7 + z);\n"                              \
	"	return z;\n"                                                                             \
	"}\n"
#define FRAGMENT(start)                                                                            \
	"#version 120\n" BURN(                                                                     \
		start) "void main() { gl_FragColor = vec4(burn(gl_FragCoord.xy), 0.5, 0.01); }"

static const char vertex[] = "#version 120\nvoid main() { gl_Position = gl_Vertex; }";
static const char computer[] =
	"#version 430\nlayout(local_size_x = 8, local_size_y = 8) in;\n"
	"layout(std430, binding = 0) buffer Result { vec2 result; };\n" BURN(
		"0.0") "void main() { vec2 z = burn(vec2(gl_GlobalInvocationID.xy)); if (z.x == "
		       "0.123) result = z; }";

static struct window window;
static GLuint light, heavy, burner;
static bool has_groups;

static void
attach(GLuint program, GLenum stage, const char *source)
{
	GLuint shader = glCreateShader(stage);

	glShaderSource(shader, 1, &source, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
}

static GLuint
build(GLenum stage, const char *source)
{
	GLuint program = glCreateProgram();
	GLint is_linked = 0;

	if (stage == GL_FRAGMENT_SHADER)
		attach(program, GL_VERTEX_SHADER, vertex);
	attach(program, stage, source);
	glLinkProgram(program);
	glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
	if (!is_linked)
		fail("the driver cannot build the test's shader");
	return program;
}

static void
make_buffer(GLenum target, GLsizeiptr bytes, const void *data)
{
	GLuint buffer;

	glGenBuffers(1, &buffer);
	glBindBuffer(target, buffer);
	glBufferData(target, bytes, data, GL_STATIC_DRAW);
	if (target == GL_SHADER_STORAGE_BUFFER)
		glBindBufferBase(target, 0, buffer);
}

static void
open_gl(void)
{
	static const float corners[] = { -1, -1, 3, -1, -1, 3 };

	window = window_open_egl(TARGET_SIZE, TARGET_SIZE, 0);
	if (epoxy_gl_version() < 21)
		fail("the driver has no OpenGL 2.1");
	has_groups = epoxy_has_gl_extension("GL_KHR_debug");
	light = build(GL_FRAGMENT_SHADER, FRAGMENT("0.1"));
	heavy = build(GL_FRAGMENT_SHADER, FRAGMENT("0.2"));
	make_buffer(GL_ARRAY_BUFFER, sizeof(corners), corners);
	glVertexPointer(2, GL_FLOAT, 0, NULL);
	glEnableClientState(GL_VERTEX_ARRAY);
	/* A GPU may skip pixels that a later opaque draw hides. */
	glEnable(GL_BLEND);
	glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
}

static void
use(GLuint program, int steps)
{
	glUseProgram(program);
	glUniform1i(glGetUniformLocation(program, "steps"), steps);
}

static void
draw_pass(const char *name, GLuint program, int steps, int draws)
{
	if (has_groups)
		glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
	use(program, steps);
	while (draws--)
		glDrawArrays(GL_TRIANGLES, 0, 3);
	if (has_groups)
		glPopDebugGroup();
}

static void
draw(struct effort effort)
{
	glViewport(0, 0, effort.side, effort.side);
	draw_pass("light", light, effort.steps, effort.repeats);
	draw_pass("heavy", heavy, effort.steps, HEAVY_TIMES * effort.repeats);
	window.swap();
}

static void
compute(struct effort effort)
{
	if (epoxy_gl_version() < 43)
		fail("compute shaders need OpenGL 4.3");
	if (!burner) {
		burner = build(GL_COMPUTE_SHADER, computer);
		make_buffer(GL_SHADER_STORAGE_BUFFER, 2 * sizeof(float), NULL);
	}
	use(burner, effort.steps);
	for (int i = 0; i < effort.repeats; i++)
		glDispatchCompute(effort.side / GROUP_SIZE, effort.side / GROUP_SIZE, 1);
	window.swap();
}

/* Drivers commit memory only when the GPU uses it, so each texture is cleared. */
static void
allocate(size_t bytes)
{
	enum {
		SIDE = 2048,
		TEXTURE_BYTES = SIDE * SIDE * 4
	};
	GLuint framebuffer, texture;

	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	for (size_t taken = 0; taken < bytes; taken += TEXTURE_BYTES) {
		glGenTextures(1, &texture);
		glBindTexture(GL_TEXTURE_2D, texture);
		glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
		glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
			     NULL);
		glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture,
				       0);
		glClear(GL_COLOR_BUFFER_BIT);
	}
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

const struct load_api gl_loads = { open_gl, draw, compute, allocate };
