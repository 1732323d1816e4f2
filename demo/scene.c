#include "demo/scene.h"

#include <stddef.h>

#define SHADOW_SIZE 128
#define OBJECTS 3

struct scene {
	int width, height;
	bool has_groups;
	GLuint terrain, object, vignette;
	GLuint shadow_target, shadow_texture;
};

const char scene_fullscreen_vertices[] = "at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;"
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

GLuint
scene_build_program(const char *vertex_body, const char *fragment_body)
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

GLuint
scene_make_target(int width, int height, GLuint *texture)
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

struct scene *
scene_new(const struct window *window)
{
	static struct scene scene;
	GLuint vertex_array;

	if (epoxy_gl_version() < 30)
		fail("needs OpenGL 3.0 or OpenGL ES 3.0");
	scene.width = window->width;
	scene.height = window->height;
	scene.has_groups = epoxy_has_gl_extension("GL_KHR_debug");
	scene.terrain = scene_build_program(scene_fullscreen_vertices, terrain_fragments);
	scene.object = scene_build_program(object_vertices, object_fragments);
	scene.vignette = scene_build_program(scene_fullscreen_vertices, vignette_fragments);
	scene.shadow_target = scene_make_target(SHADOW_SIZE, SHADOW_SIZE, &scene.shadow_texture);
	glGenVertexArrays(1, &vertex_array);
	glBindVertexArray(vertex_array);
	glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
	glEnable(GL_BLEND);
	return &scene;
}

static void
begin_pass(const struct scene *scene, const char *name)
{
	if (scene->has_groups)
		glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
}

static void
end_pass(const struct scene *scene)
{
	if (scene->has_groups)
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

void
scene_draw(const struct scene *scene, double seconds, void (*in_scene)(void), void (*in_post)(void))
{
	begin_pass(scene, "shadows");
	glBindTexture(GL_TEXTURE_2D, 0);
	glBindFramebuffer(GL_FRAMEBUFFER, scene->shadow_target);
	glViewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
	glClear(GL_COLOR_BUFFER_BIT);
	draw_triangles(scene->object, OBJECTS, seconds);
	end_pass(scene);

	begin_pass(scene, "scene");
	in_scene();
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	glViewport(0, 0, scene->width, scene->height);
	glBindTexture(GL_TEXTURE_2D, scene->shadow_texture);
	begin_pass(scene, "terrain");
	draw_triangles(scene->terrain, 1, seconds);
	end_pass(scene);
	begin_pass(scene, "objects");
	draw_triangles(scene->object, OBJECTS, seconds);
	end_pass(scene);
	end_pass(scene);

	begin_pass(scene, "post");
	draw_triangles(scene->vignette, 1, seconds);
	in_post();
	end_pass(scene);
}
