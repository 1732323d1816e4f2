/* A context and something to draw on, for the test programs. Any failure ends the program. */
#pragma once

#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <epoxy/glx.h>
#include <stdbool.h>
#include <stdint.h>

enum api {
	API_GLX,
	API_EGL,  /* desktop GL on a pbuffer; needs no display */
	API_GLES, /* likewise */
};

struct surface_options {
	enum api api;
	int size;
	bool core;
	bool debug;
	bool no_error;
	bool surfaceless; /* EGL only: draw to a framebuffer object */
};

struct surface {
	struct surface_options options;
	Display *x;
	GLXFBConfig glx_config;
	Window window;
	GLXContext glx_context;
	EGLDisplay egl;
	EGLConfig egl_config;
	EGLSurface egl_surface;
	EGLContext egl_context;
};

_Noreturn void die(const char *why);
enum api parse_api(const char *name);
int parse_count(const char *text);

/* Leaves the context current, with a program and vertices bound so that draw() works. */
struct surface surface_open(struct surface_options options);
/* Returns the same context on a new window or pbuffer, which is not made current. */
struct surface surface_add_drawable(const struct surface *surface, int size);
void surface_bind(const struct surface *surface);
void surface_unbind(const struct surface *surface);
void surface_swap(const struct surface *surface);
void surface_destroy_context(const struct surface *surface);

/* One draw call. The first triangle covers a corner, and the rest are empty. */
void draw(int vertices);
/* Compiles a shader; `body` goes after the #version line that suits the context. */
GLuint compile_shader(GLenum type, const char *body);
/* Returns a bound framebuffer object with one texture. */
GLuint make_framebuffer(int width, int height, GLenum format);

void sleep_ms(double ms);
/* Burns this much of the thread's CPU time. */
void spin_ms(double ms);
