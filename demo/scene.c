/* The demo's scene, and its loads, in GL. */
#include "demo/scene.h"

#include "util/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SHADOW_SIZE 128
#define IMAGE_SIZE 1024
#define OBJECTS 3

static struct {
	int width, height;
	bool has_groups;
	GLuint terrain, object, vignette;
	GLuint shadow_target, shadow_texture;
} scene;

static unsigned char pixels[IMAGE_SIZE * IMAGE_SIZE * 4];
static GLuint image_target, image_texture, burner;
static double ms_per_step;

/* Covers the viewport with one triangle, from the vertex numbers alone. */
static const char fullscreen_vertices[] = "at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;"
					  "gl_Position = vec4(at * 2.0 - 1.0, 0.0, 1.0);";

/* `values` holds the time, and the object's number. */
static const char object_vertices[] =
	"float turn = values.x * (1.0 + values.y * 0.4) + float(gl_VertexID) * 2.0944;"
	"float orbit = values.x * 0.5 + values.y * 2.0944;"
	"at = vec2(gl_VertexID, values.y) * 0.5;"
	"gl_Position = vec4(0.45 * vec2(cos(orbit), sin(orbit)) +"
	"                   0.25 * vec2(cos(turn), sin(turn)), 0.0, 1.0);";

static const char object_fragments[] =
	"colour = vec4(0.95 - at.y * 0.6, 0.4 + at.x * 0.5, 0.2 + at.y * 0.7, 1.0);";

static const char terrain_fragments[] =
	"float tile = mod(floor(at.x * 12.0) + floor(at.y * 9.0), 2.0);"
	"float light = 1.0 - 0.6 * texture(image, at + vec2(-0.02, 0.03)).a;"
	"colour = vec4(vec3(0.16, 0.24, 0.32) * (1.0 + 0.3 * tile) * light, 1.0);";

static const char vignette_fragments[] = "colour = vec4(0.0, 0.0, 0.0, dot(at - 0.5, at - 0.5));";

static void
attach_shader(GLuint program, GLenum type, const char *body)
{
	const char *source[] = {
		epoxy_is_desktop_gl() ? "#version 130\n"
				      : "#version 300 es\nprecision highp float;",
		"uniform vec2 values;",
		type == GL_VERTEX_SHADER ? "out vec2 at;"
					 : "in vec2 at; out vec4 colour; uniform sampler2D image;",
		"void main() {",
		body,
		"}",
	};
	GLuint shader = glCreateShader(type);

	glShaderSource(shader, sizeof(source) / sizeof(*source), source, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
	glDeleteShader(shader);
}

/* The fragment shader has `at` and sets `colour`. */
static GLuint
build_program(const char *vertex_body, const char *fragment_body)
{
	GLuint program = glCreateProgram();
	GLint linked = 0;

	attach_shader(program, GL_VERTEX_SHADER, vertex_body);
	attach_shader(program, GL_FRAGMENT_SHADER, fragment_body);
	glLinkProgram(program);
	glGetProgramiv(program, GL_LINK_STATUS, &linked);
	if (!linked)
		fail("the driver rejected a shader");
	return program;
}

/* Returns a framebuffer with one texture, and leaves both bound. */
static GLuint
make_target(int width, int height, GLuint *texture)
{
	GLuint target;

	glGenTextures(1, texture);
	glBindTexture(GL_TEXTURE_2D, *texture);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
	glGenFramebuffers(1, &target);
	glBindFramebuffer(GL_FRAMEBUFFER, target);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, *texture, 0);
	return target;
}

static struct window
open_scene(const struct scene_options *options)
{
	int size = options->size;
	struct window window = options->offscreen
				       ? window_open_egl(size, size, options->gles ? 3 : 0)
				       : window_open_glx(size, size, true, options->vsync);
	GLuint vertex_array;

	if (epoxy_gl_version() < 30)
		fail("needs OpenGL 3.0 or OpenGL ES 3.0");
	scene.width = window.width;
	scene.height = window.height;
	scene.has_groups = epoxy_has_gl_extension("GL_KHR_debug");
	scene.terrain = build_program(fullscreen_vertices, terrain_fragments);
	scene.object = build_program(object_vertices, object_fragments);
	scene.vignette = build_program(fullscreen_vertices, vignette_fragments);
	scene.shadow_target = make_target(SHADOW_SIZE, SHADOW_SIZE, &scene.shadow_texture);
	glGenVertexArrays(1, &vertex_array);
	glBindVertexArray(vertex_array);
	glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
	glEnable(GL_BLEND);
	return window;
}

static void
begin_pass(const char *name)
{
	if (scene.has_groups)
		glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
}

static void
end_pass(void)
{
	if (scene.has_groups)
		glPopDebugGroup();
}

static void
draw_triangles(GLuint program, int count, double seconds)
{
	glUseProgram(program);
	for (int i = 0; i < count; i++) {
		glUniform2f(glGetUniformLocation(program, "values"), (float)seconds, (float)i);
		glDrawArrays(GL_TRIANGLES, 0, 3);
	}
}

static void
draw_scene(double seconds, void (*in_scene)(void), void (*in_post)(void))
{
	begin_pass("shadows");
	glBindTexture(GL_TEXTURE_2D, 0);
	glBindFramebuffer(GL_FRAMEBUFFER, scene.shadow_target);
	glViewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
	glClear(GL_COLOR_BUFFER_BIT);
	draw_triangles(scene.object, OBJECTS, seconds);
	end_pass();

	begin_pass("scene");
	in_scene();
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	glViewport(0, 0, scene.width, scene.height);
	glBindTexture(GL_TEXTURE_2D, scene.shadow_texture);
	begin_pass("terrain");
	draw_triangles(scene.terrain, 1, seconds);
	end_pass();
	begin_pass("objects");
	draw_triangles(scene.object, OBJECTS, seconds);
	end_pass();
	end_pass();

	begin_pass("post");
	draw_triangles(scene.vignette, 1, seconds);
	in_post();
	end_pass();
}

static void
build_shaders(double ms)
{
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;) {
		char body[16384];
		/* The time makes each one new to the driver's cache. */
		int length = sprintf(body, "colour = vec4(at, %.6f, 1.0);", fmod(now_ms(), 1e4));

		for (int i = 0; i < 100; i++)
			length += sprintf(body + length,
					  "colour = sin(colour.yzwx * %d.5 + colour);", i);
		glDeleteProgram(build_program(fullscreen_vertices, body));
	}
}

static void
prepare_image(const struct window *window)
{
	(void)window;
	if (image_target)
		return;
	memset(pixels, 0x80, sizeof(pixels));
	image_target = make_target(IMAGE_SIZE, IMAGE_SIZE, &image_texture);
	glClear(GL_COLOR_BUFFER_BIT);
}

static void
upload_textures(double ms)
{
	glBindTexture(GL_TEXTURE_2D, image_texture);
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;)
		glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, IMAGE_SIZE, IMAGE_SIZE, GL_RGBA,
				GL_UNSIGNED_BYTE, pixels);
}

static void
read_pixels_back(double ms)
{
	glBindFramebuffer(GL_FRAMEBUFFER, image_target);
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;)
		glReadPixels(0, 0, IMAGE_SIZE, IMAGE_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static void
draw_steps(double steps)
{
	int draws = (int)ceil(steps / LOAD_MAX_SHADER_STEPS);

	glUseProgram(burner);
	glUniform2f(glGetUniformLocation(burner, "values"), (float)ceil(steps / draws), 0);
	while (draws--)
		glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void
draw_steps_and_wait(double steps)
{
	draw_steps(steps);

	GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
	glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 10 * GPUTOP_NS_PER_S);
	glDeleteSync(fence);
}

static void
prepare_burner(const struct window *window)
{
	if (burner)
		return;
	burner = build_program(fullscreen_vertices,
			       "vec2 z = at;"
			       "for (float i = 0.0; i < values.x; i++) z = sin(z.yx * 1.7 + z);"
			       "colour = vec4(z, 0.5, 0.004);");
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	glViewport(0, 0, window->width, window->height);
	ms_per_step = load_time_step(draw_steps_and_wait);
}

static void
shade_pixels(double ms)
{
	draw_steps(ms / ms_per_step);
}

static void
shade_and_wait(double ms)
{
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;)
		draw_steps_and_wait(ms / 4 / ms_per_step);
}

const struct scene gl_scene = {
	.open = open_scene,
	.draw = draw_scene,
	.work = {
		[LOAD_SHADER] = { NULL, build_shaders },
		[LOAD_UPLOAD] = { prepare_image, upload_textures },
		[LOAD_READBACK] = { prepare_image, read_pixels_back },
		[LOAD_SYNC] = { prepare_burner, shade_and_wait },
		[LOAD_GPU] = { prepare_burner, shade_pixels },
	},
};
